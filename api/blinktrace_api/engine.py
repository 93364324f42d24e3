"""The queue of uploads and the warm workers that analyse them."""

import asyncio
import logging
import threading
import time
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from blinktrace.errors import BlinktraceError
from blinktrace.report import ModelInfo, Progress, Report
from blinktrace.workers import Worker
from blinktrace.workers.analysing import analyze_video, describe_model, load_analyzer
from blinktrace_api.errors import ModelUnavailableError
from blinktrace_api.settings import Settings
from blinktrace_api.uploads import Upload

_log = logging.getLogger("blinktrace")
_CHECK_S = 1  # how soon a worker that died while idle is replaced
_RELOAD_S = 30  # how soon a model that failed to load is tried again, unless a video comes first


class Job:
    """One upload on its way to a report. It owns the upload, and discards it however it ends."""

    def __init__(self, upload: Upload) -> None:
        self.queued_s = time.monotonic()
        self.started_s: float | None = None
        self.updates: asyncio.Queue[Progress | None] = asyncio.Queue()  # None: `result` is settled
        self.result: Future[Report] = Future()
        self._upload = upload
        self._loop = asyncio.get_running_loop()
        self._unwanted = False
        self.result.add_done_callback(self._finish)

    def cancel(self) -> None:
        """A queued job ends at once, and a running one at its next progress. A finished one is not affected."""
        self._unwanted = True
        self.result.cancel()

    def run(self, worker: Worker[Any], unavailable: BlinktraceError | None) -> None:
        if not self.result.set_running_or_notify_cancel():
            return
        self.started_s = time.monotonic()
        try:
            if unavailable:
                raise unavailable
            self.result.set_result(worker.run(analyze_video, self._upload.path, self._on_progress))
        except Exception as error:
            self.result.set_exception(error)

    def _on_progress(self, progress: Progress) -> None:
        if self._unwanted:
            raise CancelledError
        self._tell(progress)

    def _finish(self, _: Future[Report]) -> None:
        try:
            self._upload.discard()
        finally:
            self._tell(None)

    def _tell(self, update: Progress | None) -> None:
        with suppress(RuntimeError):  # the loop has closed, so nobody is listening
            self._loop.call_soon_threadsafe(self.updates.put_nowait, update)


class Engine:
    model: ModelInfo

    def __init__(self, settings: Settings) -> None:
        threads = None
        if settings.workers > 1:
            from blinktrace.workers.capacity import cores  # slow to import

            threads = max(cores() // settings.workers, 1)
        setup = partial(load_analyzer, settings.checkpoint, settings.limits(), threads, warm=True)
        self._workers = [Worker(setup, settings.analysis_stall_s) for _ in range(settings.workers)]
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._closed = False

    @property
    def model_loaded(self) -> bool:
        return any(worker.ready for worker in self._workers)

    async def start(self) -> None:
        """Returns when every worker is warm. Raises if the checkpoint cannot be used."""
        await asyncio.gather(*(asyncio.to_thread(self._load, worker) for worker in self._workers))
        for worker in self._workers:
            threading.Thread(target=self._tend, args=(worker,), daemon=True).start()

    def submit(self, upload: Upload) -> Job:
        job = Job(upload)
        self._jobs.put(job)
        return job

    def close(self) -> None:
        self._closed = True
        for worker in self._workers:
            worker.close()

    def _load(self, worker: Worker[Any]) -> None:
        worker.start()
        self.model = worker.run(describe_model, None)

    def _tend(self, worker: Worker[Any]) -> None:
        while not self._closed:
            failed = self._revive(worker)
            with suppress(Empty):
                job = self._jobs.get(timeout=_RELOAD_S if failed else _CHECK_S)
                job.run(worker, self._revive(worker))

    def _revive(self, worker: Worker[Any]) -> ModelUnavailableError | None:
        try:
            if not worker.ready:
                self._load(worker)
        except (BlinktraceError, OSError) as error:
            if not self._closed:
                _log.error("The model could not be loaded again: %s", error)
            # The cause may name the checkpoint's path, which is no business of a client.
            return ModelUnavailableError("The server could not load its model again. Its log says why.")
        return None
