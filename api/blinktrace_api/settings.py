"""The service's settings. Each is also a variable: `queue_size` is BLINKTRACE_QUEUE_SIZE."""

import tempfile
from pathlib import Path
from typing import Annotated

from pydantic import DirectoryPath, Field, NonNegativeInt, PositiveFloat, PositiveInt

from blinktrace.limits import Limits


class Settings(Limits):
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    checkpoint: Path | None = None
    workers: PositiveInt = 1
    queue_size: NonNegativeInt = 15
    # Found at start-up, because on a full disk Python finds no temporary folder at all.
    upload_dir: DirectoryPath = Field(default_factory=lambda: Path(tempfile.gettempdir()))
    upload_stall_s: PositiveFloat = 30
    analysis_stall_s: PositiveFloat = 60
    shutdown_s: NonNegativeInt = 8  # Docker kills a container after 10
    cors_origins: str = "http://localhost:5173,http://127.0.0.1:5173"
    page_dir: Path = Path(__file__).with_name("page")

    def limits(self) -> Limits:
        return Limits(**self.model_dump(include=set(Limits.model_fields)))
