"""One job over many items, on this machine's cores or on a Ray cluster."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from itertools import islice
from queue import LifoQueue
from typing import Any, Protocol

from blinktrace.errors import BlinktraceError
from blinktrace.workers.process import Heartbeat, Item, Result, State, Worker

STALL_S = 120.0


class _Pool(Protocol):
    def size(self) -> int: ...
    def submit(self, item: Any) -> Future[Any]: ...
    def outcome(self, future: Future[Any]) -> Any: ...
    def close(self) -> None: ...


def run_all(
    setup: Callable[[], State],
    work: Callable[[State, Item, Heartbeat], Result],
    items: Iterable[Item],
    *,
    workers: int | None = None,
    ray_address: str | None = None,
    stall_s: float = STALL_S,
    on_progress: Callable[[Item, Any], None] | None = None,
    one_core: bool = True,
) -> Generator[tuple[Item, Result | BlinktraceError], None, None]:
    """Yields each item with `work(state, item, heartbeat)`, or with its error, as they finish.

    Each worker process calls `setup()` once for its `state`; an error from that ends the run. An item whose worker
    dies, or gives no heartbeat for `stall_s`, gets a second try in a fresh one. Both functions must be importable,
    or partials of such. `workers`, `on_progress` (called on another thread with each heartbeat's argument) and
    `one_core` (numeric libraries start one thread each) apply to this machine only.
    """
    pool: _Pool
    if ray_address is None:
        pool = _LocalPool(partial(Worker, setup, stall_s, one_core=one_core), work, workers, on_progress)
    else:
        from blinktrace.workers.cluster import RayPool

        pool = RayPool(ray_address, setup, work, stall_s)
    waiting = iter(items)
    running: dict[Future[Any], Item] = {}
    with closing(pool):
        while True:
            # Twice the workers: none idles, and a million items are not all queued at once.
            for item in islice(waiting, max(2 * pool.size() - len(running), 0)):
                running[pool.submit(item)] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), pool.outcome(future)


class _LocalPool:
    def __init__(
        self,
        new_worker: Callable[[], Worker[Any]],
        work: Callable[..., Any],
        size: int | None,
        on_progress: Callable[[Any, Any], None] | None,
    ) -> None:
        if size is None:
            from blinktrace.workers.capacity import default_workers  # slow to import, and one video does without

            size = default_workers()
        self._work = work
        self._on_progress = on_progress
        self._threads = ThreadPoolExecutor(size)
        self._workers = [new_worker() for _ in range(size)]
        self._idle: LifoQueue[Worker[Any]] = LifoQueue()  # last in, first out: a started worker before a cold one
        for worker in self._workers:
            self._idle.put(worker)

    def size(self) -> int:
        return len(self._workers)

    def submit(self, item: Any) -> Future[Any]:
        return self._threads.submit(self._attempt, item)

    def outcome(self, future: Future[Any]) -> Any:
        return future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _attempt(self, item: Any) -> Any:
        worker = self._idle.get()
        try:
            return worker.attempt(self._work, item, self._on_progress and partial(self._on_progress, item))
        finally:
            self._idle.put(worker)
