"""Runs the application under uvicorn, from taking the port to a clean stop."""

import asyncio
import logging
import signal
import socket
from contextlib import suppress

import uvicorn

from blinktrace.errors import BlinktraceError
from blinktrace_api.app import create_app
from blinktrace_api.settings import Settings

_log = logging.getLogger("blinktrace")
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run(settings: Settings) -> None:
    """Serves until SIGTERM or Ctrl-C. Raises if the port or the checkpoint cannot be used."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    _log.setLevel(logging.INFO)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # the request's own line tells of a bad body
    # The port first: that it is taken should not come out only after the model has loaded.
    with _listen(settings.host, settings.port) as listener, suppress(asyncio.CancelledError):
        asyncio.run(_serve(settings, listener))


async def _serve(settings: Settings, listener: socket.socket) -> None:
    app = create_app(settings)
    config = uvicorn.Config(
        app,
        lifespan="off",  # entered below, because uvicorn would print a bad checkpoint as a traceback
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=settings.shutdown_s,
    )
    server = uvicorn.Server(config)
    _cancel_on_signals()  # while the model loads
    async with app.router.lifespan_context(app):
        # uvicorn raises its signals again when it is done; left with its own handler, they do not kill the process.
        for number in _SIGNALS:
            signal.signal(number, server.handle_exit)
        host, port = listener.getsockname()[:2]
        _log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        await server.serve([listener])


def _cancel_on_signals() -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    for number in _SIGNALS:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise BlinktraceError(f"Cannot listen on {host}:{port}: {reason}. Choose another --port or --host.") from error
    # Connections inherit this; asyncio sets it only on sockets of its own making. Without it, answers wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
