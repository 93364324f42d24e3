"""Puts the application together. The model is loaded in its lifespan, not here."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException

from blinktrace_api.admission import Admission
from blinktrace_api.engine import Engine
from blinktrace_api.error_responses import ErrorResponses, routing_error
from blinktrace_api.linger import Linger
from blinktrace_api.request_log import RequestLog
from blinktrace_api.routes import EXTRA_SCHEMAS, Service, router
from blinktrace_api.settings import Settings
from blinktrace_api.static import add_page

_REPORT_PLACES = 8


def _add_extra_schemas(components: dict[str, Any]) -> None:
    _, extra = models_json_schema(
        [(model, "serialization") for model in EXTRA_SCHEMAS], ref_template="#/components/schemas/{model}"
    )
    components["schemas"] = dict(sorted((extra["$defs"] | components["schemas"]).items()))


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        engine = Engine(settings)
        try:
            await engine.start()
            video_places = Admission(settings.workers + settings.queue_size)
            app.state.service = Service(settings, engine, video_places, Admission(_REPORT_PLACES))
            yield
        finally:
            await asyncio.to_thread(engine.close)

    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins.replace(",", " ").split(),
        allow_methods=["GET", "POST"],
        expose_headers=["Retry-After", "X-Request-ID"],
    )
    app = FastAPIOffline(  # FastAPI's own /docs makes the browser ask other hosts for its viewer
        title="blinktrace",
        summary="Tells whether the face in a video is a deepfake, and shows why.",
        version=version("blinktrace"),
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        # Outermost first. Errors are made inside CORS, so that the page may read them.
        middleware=[Middleware(Linger), Middleware(RequestLog), cors, Middleware(ErrorResponses)],
        exception_handlers={HTTPException: routing_error},
    )
    app.include_router(router)
    add_page(app, settings.page_dir)
    _add_extra_schemas(app.openapi()["components"])  # FastAPI keeps that document
    return app
