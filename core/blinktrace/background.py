"""Runs one stage of the pipeline on its own thread. FFmpeg, MediaPipe and torch all release the GIL."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from threading import Event, Thread
from typing import Any, TypeVar

T = TypeVar("T")


@contextmanager
def ahead(source: Iterable[T], depth: int) -> Iterator[Iterator[T]]:
    """`source`, computed up to `depth` items ahead. The thread has ended when the block has."""
    queue: Queue[tuple[bool, Any]] = Queue(depth)
    stop = Event()

    def produce() -> None:
        try:
            for item in source:
                queue.put((False, item))
                if stop.is_set():
                    return
            queue.put((True, None))
        except BaseException as error:
            queue.put((True, error))

    def consume() -> Iterator[T]:
        while not (message := queue.get())[0]:
            yield message[1]
        if message[1] is not None:
            raise message[1]

    thread = Thread(target=produce, daemon=True)
    thread.start()
    try:
        yield consume()
    finally:
        stop.set()
        while thread.is_alive():  # make room for the item that it is waiting to hand over
            with suppress(Empty):
                queue.get_nowait()
            thread.join(0.005)
