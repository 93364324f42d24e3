"""`blinktrace train`: from prepared data to a checkpoint that `serve` loads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from blinktrace_cli.terminal import note, progress_bar

if TYPE_CHECKING:
    from blinktrace_training.loop import Watcher

Data = Annotated[Path, typer.Option(help="A folder made by `blinktrace prepare`.")]
RecipeName = Annotated[str, typer.Option("--recipe", help="A built-in recipe's name, or a YAML file.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", help="Change a setting, as in phases.main.epochs=2.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or mps. By default the best there is.")]
Workers = Annotated[int | None, typer.Option(min=0, help="Processes that make batches. By default 0 on a CPU.")]


def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The run's folder. The same command resumes it.")],
    recipe: RecipeName = "default",
    overrides: Overrides = None,
    init: Annotated[Path | None, typer.Option(help="A checkpoint to fine-tune, or the word `shipped`.")] = None,
    device: Device = None,
    workers: Workers = None,
    wandb: Annotated[str | None, typer.Option(help="Also send the curves to this Weights & Biases project.")] = None,
) -> None:
    """Train a detector, and fit its calibration and thresholds on the val split."""
    from blinktrace.weights import SHIPPED
    from blinktrace_training import loop
    from blinktrace_training.recipe import load_recipe

    settings = load_recipe(recipe, overrides or [])
    init = SHIPPED if init == Path("shipped") else init
    with watching(wandb, settings.model_dump(mode="json")) as watcher:
        folder = loop.train(settings, data, out, init=init, device=device, workers=workers, watcher=watcher)
    note(f"The checkpoint to serve is {folder.best}")


@contextmanager
def watching(wandb_project: str | None = None, config: dict[str, Any] | None = None) -> Iterator["Watcher"]:
    from blinktrace_training.loop import Watcher
    from blinktrace_training.tracking import wandb_log

    with progress_bar("Starting") as bar, wandb_log(wandb_project, config) as log:

        def on_epoch(row: dict[str, Any]) -> None:
            note("  ".join(f"{key} {value}" for key, value in row.items()))
            log(row)

        yield Watcher(lambda phase, done, steps, loss: bar.update(done, steps, f"{phase}, loss {loss:.3f}"), on_epoch)
