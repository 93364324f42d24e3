"""`blinktrace serve`: the HTTP service and the built page."""

from pathlib import Path
from typing import Annotated

import typer


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on; 0.0.0.0 opens it to others.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="0 takes a free one.", show_default="8000")] = None,
    checkpoint: Annotated[Path | None, typer.Option(help="A model to serve instead of the shipped one.")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Videos analysed at once; each needs about 1 GB.", show_default="1")
    ] = None,
) -> None:
    """Run the HTTP API, and the page if it is built."""
    from blinktrace_api.server import run
    from blinktrace_api.settings import Settings
    from blinktrace_cli.settings import read_settings

    run(read_settings(Settings, host=host, port=port, checkpoint=checkpoint, workers=workers))
