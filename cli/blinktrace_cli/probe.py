"""`blinktrace probe`: what each branch of a detector knows."""

from pathlib import Path
from typing import Annotated

import typer

from blinktrace_cli import measuring, terminal


def probe(
    checkpoint: Annotated[Path, typer.Argument(help="Of a detector with branches, such as three_branch or viper.")],
    data: measuring.Data,
    out: Annotated[Path, typer.Option(help="The folder for the tables.")],
    split: measuring.SplitName = "test",
    windows: Annotated[int, typer.Option(min=1, metavar="N", help="Windows to read from each video.")] = 4,
    limit: Annotated[int | None, typer.Option(min=2, metavar="N", help="Use only a sample of each split.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the samples and the forests.")] = 0,
) -> None:
    """Fit probes on each combination of a detector's branches, and sweep the threshold."""
    from blinktrace_training.probes import probe

    summary, *_ = probe(data, checkpoint, out, split=split, windows=windows, limit=limit, seed=seed, watcher=terminal)
    print(terminal.printable(summary.caption))
    measuring.show(summary)
    terminal.note(f"The tables are in {out / 'results.md'}.")
