"""Serves the built page, or says how to build it."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles

_UNBUILT = """The blinktrace API is running; /docs describes it.

The page is not built. In the checkout, run `npm ci && npm run build` in frontend/, then restart the server.
"""


def add_page(app: FastAPI, directory: Path) -> None:
    """Adds a route for each top-level entry: a mount at / would hide the API's own 404 and 405 answers."""
    if not (directory / "index.html").is_file():
        app.add_route("/", lambda _: PlainTextResponse(_UNBUILT), include_in_schema=False)
        return
    files = StaticFiles(directory=directory)

    async def top_level_file(request: Request) -> Response:
        response = await files.get_response(request.url.path.rpartition("/")[2] or "index.html", request.scope)
        response.headers["Cache-Control"] = "no-cache"  # these names, unlike the assets', outlive a build
        return response

    app.add_route("/", top_level_file, include_in_schema=False)
    for entry in directory.iterdir():
        if entry.is_dir():
            app.mount(f"/{entry.name}", StaticFiles(directory=entry))
        else:
            app.add_route(f"/{entry.name}", top_level_file, include_in_schema=False)
