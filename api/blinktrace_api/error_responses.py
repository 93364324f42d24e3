"""Gives every failure, from any route, the one shape `{"error": {"code", "message"}}`."""

import asyncio
import logging
from collections.abc import Mapping

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from blinktrace.errors import BlinktraceError
from blinktrace.workers import WorkFailedError
from blinktrace_api.errors import MethodNotAllowedError, NotFoundError, ShuttingDownError, status_of
from blinktrace_api.request_log import entry_of
from blinktrace_api.schemas import ErrorDetail, ErrorEvent, ErrorResponse

JSON_LINES = "application/x-ndjson"
_RETRY_AFTER_S = 5
_log = logging.getLogger("blinktrace")


class ErrorResponses:
    """Before a response has begun, a failure becomes the response. In a stream, it becomes the last event."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        begun = open_stream = False

        async def watch(message: Message) -> None:
            nonlocal begun, open_stream
            if message["type"] == "http.response.start":
                begun, open_stream = True, (b"content-type", JSON_LINES.encode()) in message["headers"]
            elif not message.get("more_body"):
                open_stream = False
            await send(message)

        error: BlinktraceError
        try:
            return await self._app(scope, receive, watch)
        except ClientDisconnect:
            entry_of(scope).outcome = "client_left"
            return None
        except BlinktraceError as named:
            error = named.with_traceback(None)
        except asyncio.CancelledError:  # how uvicorn ends what still runs when its time to shut down is over
            error = ShuttingDownError("The server is shutting down. Send the video again when it is back.")
        except Exception:
            _log.exception("Request %s failed", entry_of(scope).id)
            error = WorkFailedError()
        if not begun:
            await _response(scope, error)(scope, receive, send)
        elif open_stream:
            line = ErrorEvent(error=_logged_detail(scope, error)).model_dump_json() + "\n"
            await send({"type": "http.response.body", "body": line.encode()})


async def routing_error(request: Request, error: Exception) -> Response:
    """Starlette's own refusals: there is no such route or file, or the route takes another method."""
    assert isinstance(error, HTTPException)
    if error.status_code == 405:
        named = MethodNotAllowedError("This route does not take that method. /docs lists the routes.")
        return _response(request.scope, named, error.headers)
    return _response(request.scope, NotFoundError("There is nothing at this address. /docs lists the routes."))


def _response(scope: Scope, error: BlinktraceError, headers: Mapping[str, str] | None = None) -> Response:
    body = ErrorResponse(error=_logged_detail(scope, error)).model_dump_json()
    response = Response(body, status_of(error), headers, "application/json")
    if response.status_code in (429, 503):
        response.headers["Retry-After"] = str(_RETRY_AFTER_S)
    return response


def _logged_detail(scope: Scope, error: BlinktraceError) -> ErrorDetail:
    entry_of(scope).outcome = error.code
    return ErrorDetail(code=error.code, message=str(error))
