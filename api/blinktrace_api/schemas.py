"""What the routes take and give, besides the report itself."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel

from blinktrace.report import ModelInfo, Report


class _Schema(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class ErrorDetail(_Schema):
    code: str = Field(description="Stable, for programs", examples=["no_face"])
    message: str = Field(description="What happened and what to do, for people")


class ErrorResponse(_Schema):
    error: ErrorDetail


class UploadLimits(_Schema):
    max_file_mb: float = Field(description="In units of 2^20 bytes")
    max_minutes: float
    max_side_px: int


class Health(_Schema):
    status: Literal["ok", "loading"] = Field(description="`loading` while a lost worker is being replaced")
    model_loaded: bool
    model: ModelInfo
    limits: UploadLimits


class ProgressEvent(_Schema):
    type: Literal["progress"] = "progress"
    stage: Literal["queued", "analysing", "explaining"]
    done_s: float = Field(description="Seconds of video read so far")
    total_s: float | None = Field(description="Null while queued, and when the file does not state its length")


class ReportEvent(_Schema):
    type: Literal["report"] = "report"
    report: Report


class ErrorEvent(_Schema):
    type: Literal["error"] = "error"
    error: ErrorDetail


class StreamEvent(RootModel[Annotated[ProgressEvent | ReportEvent | ErrorEvent, Field(discriminator="type")]]):
    """One line of the stream: any number of progress events, then one report or one error."""


class ReportRequest(_Schema):
    report: Report
    file_name: str = Field(max_length=1024)
