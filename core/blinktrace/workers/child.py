"""The program of a worker process: it takes pickled orders on stdin and answers on stdout.

The first order is the set-up function. Each later one is `(work, item)`, or None to cancel the running one.
Answers are `(kind, value)`: any number of "progress", then "done" or "failed".
"""

import gc
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from blinktrace.errors import BlinktraceError
from blinktrace.workers.errors import WorkFailedError


class _CancelledError(BlinktraceError):
    pass


class _Child:
    def __init__(self) -> None:
        self._orders: SimpleQueue[bytes] = SimpleQueue()
        self._cancelled = threading.Event()
        self._state: Any = None
        # The pipes move out of the libraries' way: what they print must not mix with the answers.
        self._inbox = os.fdopen(os.dup(0), "rb")
        self._answers = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def run(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        self._obey(self._set_up)
        while True:
            self._obey(self._work)

    def _listen(self) -> None:
        try:
            while True:
                if (order := pickle.load(self._inbox)) is None:
                    self._cancelled.set()
                else:
                    self._cancelled.clear()
                    self._orders.put(order)
        finally:
            os._exit(0)  # the pipe closes when the parent dies, however it dies

    def _obey(self, action: Callable[[Any], Any]) -> None:
        order = self._orders.get()
        try:
            # Unpickled here and not by the listener, which must stay free while the imports run.
            self._answer("done", action(pickle.loads(order)))
        except BlinktraceError as error:
            self._answer("failed", error)
        except Exception:
            traceback.print_exc()
            self._answer("failed", WorkFailedError())

    def _set_up(self, setup: Callable[[], Any]) -> None:
        # Imports and a model make many objects that stay: the collector need not walk them, now or later.
        gc.disable()
        self._state = setup()
        gc.freeze()
        gc.enable()

    def _work(self, order: tuple[Callable[..., Any], Any]) -> Any:
        work, item = order
        return work(self._state, item, self._heartbeat)

    def _heartbeat(self, progress: object = None) -> None:
        if self._cancelled.is_set():
            raise _CancelledError
        self._answer("progress", progress)

    def _answer(self, kind: str, value: object) -> None:
        message = pickle.dumps((kind, pickle.dumps(value)))
        try:
            self._answers.write(message)
            self._answers.flush()
        except OSError:
            os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the parent to decide
    _Child().run()
