"""Reads a request's body as it arrives, refusing one that is too large or has stalled."""

import asyncio
from collections.abc import AsyncIterator, Callable

from fastapi import Request

from blinktrace_api.errors import UploadStalledError

_HEADWAY_BYTES = 4096  # a byte now and then must not hold a place for ever


def check_stated_size(request: Request, check_size: Callable[[int], None]) -> None:
    check_size(int(request.headers.get("content-length", 0)))


async def body_chunks(request: Request, check_size: Callable[[int], None], stall_s: float) -> AsyncIterator[bytes]:
    """Counts what really arrives, because a chunked body states no length."""
    stream = request.stream()
    received, at_last_headway, patience_s = 0, 0, stall_s
    clock = asyncio.get_running_loop().time
    while True:
        began_s = clock()
        try:
            async with asyncio.timeout(patience_s):
                chunk = await anext(stream, None)
        except TimeoutError:
            raise UploadStalledError(
                f"The upload stalled for {stall_s:g} s. Check the connection and send it again."
            ) from None
        if chunk is None:
            return
        received += len(chunk)
        check_size(received)
        patience_s -= clock() - began_s  # only waiting counts: a slow disk is not the client's fault
        if received - at_last_headway >= _HEADWAY_BYTES:
            at_last_headway, patience_s = received, stall_s
        yield chunk
