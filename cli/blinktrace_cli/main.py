"""The `blinktrace` command. Subcommands import heavy libraries inside their bodies, so that `--help` is quick."""

from typing import Any

import typer
from typer.core import TyperGroup

from blinktrace.errors import BlinktraceError
from blinktrace_cli.ablate import ablate
from blinktrace_cli.analyze import analyze
from blinktrace_cli.compare import compare
from blinktrace_cli.evaluate import evaluate
from blinktrace_cli.prepare import prepare
from blinktrace_cli.probe import probe
from blinktrace_cli.serve import serve
from blinktrace_cli.terminal import complain
from blinktrace_cli.train import train


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BlinktraceError as error:
            complain(str(error))
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=_Commands,
    help="Tells whether the face in a video is a deepfake, and shows why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(analyze)
app.command()(serve)
app.command()(prepare)
app.command()(train)
app.command()(evaluate)
app.command()(ablate)
app.command()(compare)
app.command()(probe)
