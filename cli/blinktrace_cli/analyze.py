"""`blinktrace analyze`: verdicts for files and folders."""

from pathlib import Path
from typing import Annotated

import typer


def analyze(
    paths: Annotated[list[Path], typer.Argument(help="Videos, or folders to search for videos.", readable=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON a file.")] = False,
    csv: Annotated[Path | None, typer.Option(help="Write one row a file here. Run again to resume.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write a printable report for each video into this folder.")] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(envvar="BLINKTRACE_CHECKPOINT", help="A model to use instead of the shipped one.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Videos analysed at once on this machine.", show_default="one a core")
    ] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
) -> None:
    """Tell whether the faces in videos are deepfakes."""
    from blinktrace_cli.screening import Outputs, screen

    if not screen(paths, Outputs(as_json, csv, html), checkpoint, workers, ray):
        raise typer.Exit(1)
