"""`blinktrace ablate`: what each part of LRCN-ViT is worth."""

from pathlib import Path
from typing import Annotated

import typer

from blinktrace_cli import measuring
from blinktrace_cli.terminal import note
from blinktrace_cli.train import Data, Device, Overrides, RecipeName, Workers, watching


def ablate(
    data: Data,
    out: Annotated[Path, typer.Option(help="Where the runs and the table go. The same command resumes.")],
    recipe: RecipeName = "ablation",
    overrides: Overrides = None,
    variant: Annotated[list[str] | None, typer.Option(help="Only this one, beside `full`. Repeatable.")] = None,
    split: measuring.SplitName = "test",
    pool: measuring.Pools = None,
    device: Device = None,
    workers: Workers = None,
) -> None:
    """Train LRCN-ViT nine ways at an equal budget, and tabulate the AUC of each."""
    from blinktrace_training import ablation, loop
    from blinktrace_training.recipe import Recipe, load_recipe

    def train(title: str, settings: Recipe, folder: Path, init: Path | None) -> None:
        note(f"Training {title}")
        with watching() as watcher:
            loop.train(settings, data, folder, init=init, device=device, workers=workers, watcher=watcher)

    settings = load_recipe(recipe, overrides or [])
    measuring.show(ablation.ablate(settings, data, out, train, names=variant or (), split=split, pools=pool or ()))
    note(f"The table is in {out / 'ablations.md'} and ablations.tex.")
