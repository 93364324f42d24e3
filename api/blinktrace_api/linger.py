"""Makes sure that a client which is refused in mid-upload gets to read why.

Browsers and most libraries send the whole body before they read, and closing on unread data resets the connection.
So the answer goes out at once, and the rest of the body is thrown away for a bounded time before closing.
"""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LINGER_S = 30
_IDLE_S = 3


class Linger:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        unread = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        held_open = False

        async def receive_and_note() -> Message:
            nonlocal unread
            message = await receive()
            unread = unread and message.get("more_body", False)
            return message

        async def send_and_hold(message: Message) -> None:
            nonlocal held_open
            if unread and message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"
            elif unread and not message.get("more_body"):
                message, held_open = {**message, "more_body": True}, True
            await send(message)

        await self._app(scope, receive_and_note, send_and_hold)
        if held_open:
            with suppress(TimeoutError, asyncio.CancelledError):  # cancelled: the server is shutting down
                async with asyncio.timeout(_LINGER_S):
                    while unread:
                        await asyncio.wait_for(receive_and_note(), _IDLE_S)
            await send({"type": "http.response.body"})
