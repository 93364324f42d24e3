"""`blinktrace prepare`: from labelled videos to a cache of aligned faces."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from blinktrace_cli import terminal


def prepare(
    sources: Annotated[
        list[str],
        typer.Argument(
            help="CSV manifests; folders with real/ and fake/; FaceForensics++, Celeb-DF v2 or DFDC folders; "
            "or hf:bitmind/FaceForensicsC23."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The cache's folder. Run again to resume.")],
    per_class: Annotated[
        int | None,
        typer.Option(min=1, help="Reals, and fakes, to take from each source.", show_default="all; 200 from the hub"),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(help="Take only this method's fakes. Repeatable.", show_default="all; Deepfakes from the hub"),
    ] = None,
    shares: Annotated[str, typer.Option(metavar="TRAIN/VAL/TEST", help="For files with no given split.")] = "70/15/15",
    seed: Annotated[int, typer.Option(help="For the split and the choice of videos.")] = 0,
    official_splits: Annotated[
        Path | None, typer.Option(help="A folder with FaceForensics++'s split files, or Celeb-DF's test list.")
    ] = None,
    resplit: Annotated[bool, typer.Option("--resplit", help="Ignore given splits, and split by people.")] = False,
    downloads: Annotated[
        Path | None, typer.Option(help="Where the hub's videos are kept.", show_default="OUT-videos")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Files cropped at once on this machine.", show_default="one a core")
    ] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Crop on this Ray cluster.")] = None,
) -> None:
    """Crop the faces of a labelled data set, and split it by people."""
    parts = _shares(shares)

    from blinktrace_training.items import SPLITS
    from blinktrace_training.prepare import prepare
    from blinktrace_training.sources.catalogue import Choice

    choice = Choice(dict(zip(SPLITS, parts, strict=True)), seed, per_class, method or (), official_splits, resplit)
    cache = prepare(sources, out, choice, downloads=downloads, workers=workers, ray_address=ray, watcher=terminal)

    items = [entry.item for entry in cache.entries]
    counts = Counter((item.split, item.label) for item in items)
    print(f"{'split':<6}{'real':>8}{'fake':>8}{'groups':>8}")
    for split in SPLITS:
        groups = len({item.group for item in items if item.split == split})
        print(f"{split:<6}{counts[split, 0]:>8}{counts[split, 1]:>8}{groups:>8}")
    stills = sum(item.is_still for item in items)
    print(terminal.printable(f"Prepared {len(items) - stills} videos and {stills} stills in {out}."))


def _shares(text: str) -> list[float]:
    if re.fullmatch(r"/".join([r"\d*\.?\d+"] * 3), text) and any(parts := [float(part) for part in text.split("/")]):
        return parts
    raise typer.BadParameter("write three numbers, such as 70/15/15.", param_hint="--shares")
