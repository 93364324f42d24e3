"""Builds the page, and serves it apart from the API so that it can say when that is loading or down."""

import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from launcher.processes import ROOT, SetupError, run, say
from launcher.stamps import Stamp

FRONTEND = ROOT / "frontend"
BUILT = ROOT / "api/blinktrace_api/page"
INDEX = BUILT / "index.html"
_API_PORT_TAG = '<meta name="api-port" content="{}" />'


class NoNodeError(SetupError):
    """The page cannot be built here, though nothing is wrong with it."""


def _find_npm() -> str:
    node, npm = shutil.which("node"), shutil.which("npm")
    needed = "The page needs Node.js 20.19, or 22.12 or newer, with npm (https://nodejs.org)"
    if not (node and npm):
        raise NoNodeError(f"{needed}, and none was found.")
    name = subprocess.run([node, "--version"], capture_output=True, text=True, check=False).stdout.strip()
    version = tuple(int(part) for part in name.removeprefix("v").split(".") if part.isdigit())
    if not ((20, 19) <= version < (21,) or version >= (22, 12)):
        raise NoNodeError(f"{needed}, and this is {name or 'one that does not run'}.")
    return npm


def install_page_tools() -> None:
    stamp = Stamp(FRONTEND / "node_modules/lock.stamp", [FRONTEND / "package-lock.json"])
    if not stamp.current:
        npm = _find_npm()
        say("Installing the page's packages")
        run(
            [npm, "ci", "--include=dev", "--loglevel=error"],
            cwd=FRONTEND,
            otherwise="Could not install the page's packages. Check the network and run this again.",
        )
        stamp.write()


def build_page() -> None:
    """Needs no Node when the page is current."""
    sources = [*FRONTEND.glob("*"), *FRONTEND.glob("src/**/*"), *FRONTEND.glob("public/**/*")]
    stamp = Stamp(BUILT / "sources.stamp", (file for file in sources if file.is_file() and file.name[0] != "."))
    if not stamp.current:
        install_page_tools()
        npm = _find_npm()
        say("Building the page")
        run(
            [npm, "run", "--silent", "build", "--", "--logLevel=warn"],
            cwd=FRONTEND,
            otherwise="The page did not build.",
        )
        stamp.write()


@contextmanager
def serving_page(port: int, api_port: int) -> Iterator[None]:
    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments, directory=BUILT)

        def do_GET(self) -> None:
            if urlsplit(self.path).path not in ("/", "/index.html"):
                super().do_GET()
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            html = INDEX.read_text(encoding="utf-8")
            self.wfile.write(html.replace(_API_PORT_TAG.format(""), _API_PORT_TAG.format(api_port)).encode())

        def log_message(self, format: str, *arguments: Any) -> None:
            """The terminal is left to the API's log."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
