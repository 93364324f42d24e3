"""One log line a request, with its id, timings and outcome."""

import json
import logging
import secrets
import time
from dataclasses import asdict, dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_log = logging.getLogger("blinktrace")
_MAX_TEXT = 200


@dataclass
class Entry:
    """What the line says. Whoever learns something about the request fills it in."""

    id: str = field(default_factory=lambda: secrets.token_hex(6))
    method: str = ""
    path: str = ""
    status: int | None = None
    outcome: str = "ok"
    file: str | None = None
    size_bytes: int | None = None
    upload_s: float | None = None
    queue_s: float | None = None
    analysis_s: float | None = None
    total_s: float | None = None

    def line(self) -> str:
        # JSON in ASCII, so that no file name or path can forge a line or steer a terminal.
        known = {name: value for name, value in asdict(self).items() if value is not None}
        return json.dumps({name: _brief(value) for name, value in known.items()})


def _brief(value: str | float) -> str | float:
    return value[:_MAX_TEXT] if isinstance(value, str) else round(value, 3)


def entry_of(scope: Scope) -> Entry:
    return scope["blinktrace.entry"]


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        entry = scope["blinktrace.entry"] = Entry(method=scope["method"], path=scope["path"])
        began_s = time.monotonic()

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                entry.status = message["status"]
                MutableHeaders(scope=message)["X-Request-ID"] = entry.id
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            entry.total_s = time.monotonic() - began_s
            _log.info("%s", entry.line())
