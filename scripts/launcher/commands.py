"""The two scripts, step by step."""

import argparse
import os
import socket
import sys
import time
from contextlib import ExitStack, closing
from http import HTTPStatus
from http.client import HTTPConnection

from launcher.environment import PYTHON, set_up_python
from launcher.page import INDEX, NoNodeError, build_page, install_page_tools, serving_page
from launcher.processes import ROOT, SetupError, plain_exits, running, say


def _answers(port: int) -> bool:
    """The API takes its port at once, and keeps a request waiting until its model is loaded."""
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == HTTPStatus.OK
        except OSError:
            return False


def _require_free(port: int, option: str) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise SetupError(
            f"Port {port} is in use or not allowed. Is blinktrace running already? Stop it, or pass {option}."
        ) from error


def start() -> None:
    parser = argparse.ArgumentParser(description="Set up what is missing, then serve the API and the page.")
    parser.add_argument("--port", type=int, default=8000, help="the API's port (default: %(default)s)")
    parser.add_argument("--page-port", type=int, default=5173, help="the page's port (default: %(default)s)")
    parser.add_argument("--checkpoint", help="a model to serve instead of the shipped one")
    options = parser.parse_args()

    with plain_exits(), ExitStack() as services:
        _require_free(options.port, "--port")
        _require_free(options.page_port, "--page-port")
        set_up_python()
        try:
            build_page()
        except SetupError as error:
            say(
                f"{error} " + ("Serving the page as it was last built." if INDEX.exists() else "Serving the API alone.")
            )

        addresses = f"  API   http://localhost:{options.port}/docs"
        if INDEX.exists():
            services.enter_context(serving_page(options.page_port, options.port))
            addresses = f"  Page  http://localhost:{options.page_port}\n{addresses}"
        origins = [f"http://{host}:{options.page_port}" for host in ("localhost", "127.0.0.1")]
        os.environ.setdefault("BLINKTRACE_CORS_ORIGINS", ",".join(origins))
        checkpoint = ["--checkpoint", options.checkpoint] if options.checkpoint else []
        serve = [PYTHON, "-m", "blinktrace_cli", "serve", "--port", str(options.port), *checkpoint]

        say("Loading the model")
        api = services.enter_context(running(serve))
        while api.poll() is None and not _answers(options.port):
            time.sleep(0.2)
        if api.poll() is None:
            say(f"\nblinktrace is ready. Ctrl-C stops it.\n{addresses}\n")
        sys.exit(api.wait())


def check() -> None:
    with plain_exits():
        set_up_python()
        try:
            install_page_tools()
            build_page()
        except NoNodeError as error:
            say(f"{error} Its tests cannot run.")
        with running([PYTHON, "-m", "pytest", *sys.argv[1:]], ROOT) as tests:
            sys.exit(tests.wait())
