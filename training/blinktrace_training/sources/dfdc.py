"""DFDC: training parts with a `metadata.json` each, and perhaps the official validation and test folders."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from blinktrace_training.items import SPLITS, Split
from blinktrace_training.sources.documents import read_json
from blinktrace_training.sources.listing import REAL_METHOD, SPLIT_NAMES, Cast, Listing, Source
from blinktrace_training.sources.manifest import label_of
from blinktrace_training.sources.sheet import read_sheet

_PARTS_TO_SPLIT_BY = 5


class _Record(BaseModel):
    label: Literal["REAL", "FAKE"] | None = None  # in the training parts
    is_fake: bool | None = None  # in the validation and test folders
    original: str | None = None

    @model_validator(mode="after")
    def _labelled(self) -> Self:
        if self.label is None and self.is_fake is None:
            raise ValueError("no label")
        return self


def matches(root: Path) -> bool:
    return bool(_folders(root))


def read(root: Path) -> Source:
    folders = {folder: _split(folder, root) for folder in _folders(root)}
    parts = [folder for folder, split in folders.items() if split == "train"]
    # DFDC does not name its actors, but an actor's videos mostly lie in one part.
    by_part = len(parts) >= _PARTS_TO_SPLIT_BY
    unfilled = tuple(split for split in SPLITS if split == "train" or split not in folders.values())
    listings = []
    for folder, split in folders.items():
        for name, record in _records(folder).items():
            label = int(record.label == "FAKE" or bool(record.is_fake))
            scene = f"dfdc:{Path(record.original or name).stem}"
            cast = Cast((f"dfdc:{folder.name}",) if by_part and split == "train" else (scene,), scene)
            splits = unfilled if split == "train" else (split,)
            listings.append(Listing(folder / name, label, "dfdc", "dfdc" if label else REAL_METHOD, cast, "", splits))
    if by_part or not parts or unfilled == ("train",):
        return Source(listings)
    note = (
        f"DFDC does not name its actors. With fewer than {_PARTS_TO_SPLIT_BY} parts, a fake stays with its original, "
        "but an actor may lie in several splits."
    )
    return Source(listings, [note])


def _folders(root: Path) -> list[Path]:
    described = [path.parent for depth in ("", "*/", "*/*/") for path in root.glob(f"{depth}metadata.json")]
    listed = [path.parent for path in root.glob("*/labels.csv") if path.parent.name.lower() in SPLIT_NAMES]
    return sorted({*described, *listed})


def _split(folder: Path, root: Path) -> Split:
    names = [name.lower() for name in folder.relative_to(root.parent).parts]
    return next((SPLIT_NAMES[name] for name in reversed(names) if name in SPLIT_NAMES), "train")


def _records(folder: Path) -> dict[str, _Record]:
    if (folder / "labels.csv").exists():
        rows = read_sheet(folder / "labels.csv", required=("label",))
        return {row.file.name: _Record(is_fake=bool(label_of(row))) for row in rows}
    return read_json(folder / "metadata.json", dict[str, _Record], "DFDC's metadata")
