"""The routes. Bodies are read by hand, so that limits hold while they arrive; OpenAPI is told their shape."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import ValidationError

from blinktrace.report import Report
from blinktrace_api.admission import Admission
from blinktrace_api.bodies import body_chunks, check_stated_size
from blinktrace_api.engine import Engine
from blinktrace_api.error_responses import JSON_LINES
from blinktrace_api.errors import InvalidRequestError, RequestTooLargeError
from blinktrace_api.predictions import Events, prediction
from blinktrace_api.schemas import ErrorResponse, Health, ReportEvent, ReportRequest, StreamEvent, UploadLimits
from blinktrace_api.settings import Settings

_MAX_REPORT_MB = 16


@dataclass(frozen=True)
class Service:
    settings: Settings
    engine: Engine
    video_places: Admission
    report_places: Admission


async def _service(request: Request) -> Service:
    return request.app.state.service


ServiceDep = Annotated[Service, Depends(_service)]


async def _prediction(request: Request, service: ServiceDep) -> AsyncIterator[Events]:
    async with prediction(request, service.settings, service.video_places, service.engine) as events:
        yield events


EventsDep = Annotated[Events, Depends(_prediction)]


def _body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def _errors(descriptions: dict[int | str, str]) -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorResponse"}}}
    return {status: {"description": text, "content": content} for status, text in descriptions.items()}


_VIDEO_BODY = _body(
    "multipart/form-data",
    {"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}},
)
_VIDEO_ERRORS = _errors(
    {
        400: "The file is empty, or the upload is malformed",
        413: "The video is past a limit",
        415: "The file is no video",
        422: "There is no file or no face, or the video is damaged",
        429: "The server is busy; see Retry-After",
        "default": "Any other error",
    }
)
# Named in `$ref`s only, so FastAPI does not find them by itself.
EXTRA_SCHEMAS = (ErrorResponse, ReportRequest, StreamEvent)

router = APIRouter()


@router.get("/health")
async def health(service: ServiceDep) -> Health:
    """Whether a model is loaded, which one, and the limits on videos."""
    loaded = service.engine.model_loaded
    limits = UploadLimits.model_validate(service.settings, from_attributes=True)
    return Health(status="ok" if loaded else "loading", model_loaded=loaded, model=service.engine.model, limits=limits)


@router.post("/predict", openapi_extra=_VIDEO_BODY, responses=_VIDEO_ERRORS)
async def predict(events: EventsDep) -> Report:
    """Analyse one video. Closing the connection cancels the work."""
    return await anext(event.report async for event in events if isinstance(event, ReportEvent))


@router.post(
    "/predict/stream",
    openapi_extra=_VIDEO_BODY,
    response_class=StreamingResponse,
    responses={
        200: {
            "description": "One event a line",
            "content": {JSON_LINES: {"schema": {"$ref": "#/components/schemas/StreamEvent"}}},
        },
        **_VIDEO_ERRORS,
    },
)
async def predict_stream(events: EventsDep) -> Response:
    """Like `/predict`, with progress. A failure after the upload comes as the last event, under status 200."""
    lines = (event.model_dump_json() + "\n" async for event in events)
    return StreamingResponse(lines, 200, {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}, JSON_LINES)


@router.post(
    "/report",
    openapi_extra=_body("application/json", {"$ref": "#/components/schemas/ReportRequest"}),
    response_class=HTMLResponse,
    responses=_errors({413: "The body is too large", 422: "The body is not a report", "default": "Any other error"}),
)
async def report(request: Request, service: ServiceDep) -> Response:
    """Turn a report into one self-contained, printable HTML file."""
    check_stated_size(request, _check_report_size)
    with service.report_places.place():
        chunks = [chunk async for chunk in body_chunks(request, _check_report_size, service.settings.upload_stall_s)]
        html = await asyncio.to_thread(_render, b"".join(chunks))
    # As a download, so that what a stranger's form posts here is never shown as this site's own page.
    return HTMLResponse(html, headers={"Content-Disposition": "attachment"})


def _check_report_size(size_bytes: int) -> None:
    if size_bytes > _MAX_REPORT_MB * 2**20:
        raise RequestTooLargeError(f"The body is larger than the limit of {_MAX_REPORT_MB} MB. Send one report.")


def _render(body: bytes) -> str:
    from blinktrace.html_report import render_html

    try:
        wanted = ReportRequest.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = ".".join(map(str, fault["loc"])) or "body"
        raise InvalidRequestError(
            f'{where}: {fault["msg"]}. Send {{"report": what /predict gave, "file_name": text}}.'
        ) from error
    return render_html(wanted.report, wanted.file_name)
