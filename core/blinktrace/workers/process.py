"""One worker process, as its parent sees it."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, Generic, Protocol, TypeVar

from blinktrace.errors import BlinktraceError
from blinktrace.workers.errors import WorkerCrashedError, WorkerHungError, WorkerLostError

State = TypeVar("State")
Item = TypeVar("Item")
Result = TypeVar("Result")

_SETUP_S = 600.0
_CANCEL_S = 15.0
_TRIES = 2


class Heartbeat(Protocol):
    """Work calls this to show that it has not hung. It raises when the work has been cancelled."""

    def __call__(self, progress: Any = None, /) -> None: ...


class Worker(Generic[State]):
    """A process that calls `setup` once and then does one piece of work at a time. It dies with its parent.

    Functions and items are pickled, so functions must be importable. One thread uses a worker; any may close it.
    """

    def __init__(self, setup: Callable[[], State], stall_s: float, *, one_core: bool = False) -> None:
        self._setup = setup
        self._stall_s = stall_s
        self._one_core = one_core
        self._lock = threading.Lock()
        self._closed = False
        self._is_set_up = False
        self._process: subprocess.Popen[bytes] | None = None
        self._answers: SimpleQueue[tuple[str, bytes] | None] = SimpleQueue()

    @property
    def ready(self) -> bool:
        process = self._process
        return self._is_set_up and process is not None and process.poll() is None

    def start(self) -> None:
        """Starts a process unless one is ready. Raises what `setup` raised."""
        if self.ready:
            return
        self._kill()
        self._spawn()
        try:
            self._send(pickle.dumps(self._setup))
            self._await(_SETUP_S, None)
        except BaseException:
            self._kill()
            raise
        self._is_set_up = True

    def run(
        self,
        work: Callable[[State, Item, Heartbeat], Result],
        item: Item,
        on_progress: Callable[[Any], None] | None = None,
    ) -> Result:
        """`work(state, item, heartbeat)` in the started process. An exception from `on_progress` cancels it."""
        self._send(pickle.dumps((work, item)))
        return self._await(self._stall_s, on_progress)

    def attempt(
        self,
        work: Callable[[State, Item, Heartbeat], Result],
        item: Item,
        on_progress: Callable[[Any], None] | None = None,
    ) -> Result | BlinktraceError:
        """Like `run`, with a second try in a fresh process. Returns the item's error, and raises only `setup`'s."""
        tries_left = _TRIES
        while True:
            tries_left -= 1
            try:
                self.start()
            except WorkerLostError:
                if tries_left > 0:
                    continue
                raise
            try:
                return self.run(work, item, on_progress)
            except BlinktraceError as error:
                if tries_left <= 0 or not isinstance(error, WorkerLostError):
                    return error

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _spawn(self) -> None:
        env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        if self._one_core:
            env |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        # Not multiprocessing: it would run the caller's main module again, and start a process of its own besides.
        # -P keeps Python files that lie among the videos from being imported.
        command = [sys.executable, "-P", "-c", "from blinktrace.workers.child import main; main()"]
        with self._lock:
            if self._closed:
                raise WorkerCrashedError("The worker was shut down.")
            # In its own session, so that a signal to the parent's group lets running work finish.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, start_new_session=True
            )
            self._answers = SimpleQueue()
            threading.Thread(target=_relay, args=(self._process.stdout, self._answers), daemon=True).start()

    def _send(self, order: bytes | None) -> None:
        # A dead process needs no handling here: its answers end, and `_await` reports that.
        if (process := self._process) and process.stdin:
            with suppress(OSError, ValueError):
                process.stdin.write(pickle.dumps(order))
                process.stdin.flush()

    def _await(self, stall_s: float, on_progress: Callable[[Any], None] | None) -> Any:
        while True:
            kind, value = self._next_answer(stall_s)
            if kind == "done":
                return value
            if kind == "failed":
                raise value
            try:
                if on_progress:
                    on_progress(value)
            except BaseException:
                self._cancel()
                raise

    def _next_answer(self, timeout_s: float) -> tuple[str, Any]:
        try:
            answer = self._answers.get(timeout=timeout_s)
        except Empty:
            self._kill()
            raise WorkerHungError(
                f"The analysis made no progress for {timeout_s:g} s and was stopped. Export the video as H.264 MP4."
            ) from None
        if answer is None:
            self._kill()
            self._answers.put(None)
            raise WorkerCrashedError
        return answer[0], pickle.loads(answer[1])

    def _cancel(self) -> None:
        """Asks first, because a new process would have to load the model again."""
        self._send(None)
        deadline_s = time.monotonic() + min(_CANCEL_S, self._stall_s)
        with suppress(WorkerLostError):
            while self._next_answer(max(deadline_s - time.monotonic(), 0))[0] == "progress":
                pass

    def _kill(self) -> None:
        with self._lock:
            process, self._process, self._is_set_up = self._process, None, False
        if process and process.stdin:
            process.kill()
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):  # stuck in the kernel, as on a lost network disk
                process.wait(10)


def _relay(pipe: IO[bytes], answers: SimpleQueue[tuple[str, bytes] | None]) -> None:
    """Moves answers to a queue, because only a queue can be waited on with a timeout on every system."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            answers.put(pickle.load(pipe))
    answers.put(None)
