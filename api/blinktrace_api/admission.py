"""Bounds how many requests are in hand at once, and with that the disk and memory that they hold."""

from collections.abc import Iterator
from contextlib import contextmanager

from blinktrace_api.errors import BusyError


class Admission:
    """Used on the event loop only, so it needs no lock."""

    def __init__(self, places: int) -> None:
        self._free = places

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._free:
            raise BusyError("The server is busy with other videos. Try again in a few seconds.")
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1
