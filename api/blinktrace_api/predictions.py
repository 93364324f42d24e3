"""The way of one request: a place, the upload, the queue, and the report or a cancellation."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import partial

from fastapi import Request
from starlette.requests import ClientDisconnect

from blinktrace_api.admission import Admission
from blinktrace_api.bodies import check_stated_size
from blinktrace_api.engine import Engine, Job
from blinktrace_api.request_log import Entry, entry_of
from blinktrace_api.schemas import ProgressEvent, ReportEvent
from blinktrace_api.settings import Settings
from blinktrace_api.uploads import check_body_size, receive_upload

Events = AsyncIterator[ProgressEvent | ReportEvent]
_REPEAT_S = 5  # a proxy drops a stream that stays silent


@asynccontextmanager
async def prediction(
    request: Request, settings: Settings, admission: Admission, engine: Engine
) -> AsyncIterator[Events]:
    """Receives the upload and queues it. Leaving the block, or the client's leaving, cancels the work."""
    entry, began_s = entry_of(request.scope), time.monotonic()
    check_stated_size(request, partial(check_body_size, settings))
    with ExitStack() as held:
        held.enter_context(admission.place())
        upload = await receive_upload(request, settings)
        entry.file, entry.size_bytes, entry.upload_s = upload.name, upload.size_bytes, time.monotonic() - began_s
        job = engine.submit(upload)
        entry.outcome = "client_left"  # until a report or an error says otherwise
        held.callback(_note_timings, entry, job)
        held.callback(job.cancel)
        # With the body read, the only message left to come is the disconnect.
        watch = asyncio.ensure_future(request.receive())
        watch.add_done_callback(lambda _: job.updates.put_nowait(None))
        held.callback(watch.cancel)
        # The place goes back when the work ends, so that a client which never reads its answer holds none.
        job.result.add_done_callback(partial(_soon, asyncio.get_running_loop(), held.close))
        yield _events(job, entry)


def _soon(loop: asyncio.AbstractEventLoop, action: Callable[[], None], _: object) -> None:
    if not loop.is_closed():
        loop.call_soon_threadsafe(action)


async def _events(job: Job, entry: Entry) -> Events:
    event = ProgressEvent(stage="queued", done_s=0, total_s=None)
    while True:
        yield event
        try:
            async with asyncio.timeout(_REPEAT_S):
                update = await job.updates.get()
        except TimeoutError:
            continue
        if update is None:
            break
        event = ProgressEvent(stage=update.stage, done_s=update.done_s, total_s=update.total_s)
    if job.result.cancelled() or not job.result.done():
        raise ClientDisconnect
    report = job.result.result()
    entry.outcome = report.verdict
    yield ReportEvent(report=report)


def _note_timings(entry: Entry, job: Job) -> None:
    now_s = time.monotonic()
    entry.queue_s = (job.started_s or now_s) - job.queued_s
    entry.analysis_s = job.started_s and now_s - job.started_s
