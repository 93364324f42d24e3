"""The service's own failures, and the HTTP status of every failure."""

from blinktrace import errors as core
from blinktrace.errors import BlinktraceError


class NoFileError(BlinktraceError):
    code = "no_file"


class BadUploadError(BlinktraceError):
    code = "bad_upload"


class UploadStalledError(BlinktraceError):
    code = "upload_stalled"


class InvalidRequestError(BlinktraceError):
    code = "invalid_request"


class RequestTooLargeError(BlinktraceError):
    code = "request_too_large"


class NotFoundError(BlinktraceError):
    code = "not_found"


class MethodNotAllowedError(BlinktraceError):
    code = "method_not_allowed"


class BusyError(BlinktraceError):
    code = "busy"


class DiskFullError(BlinktraceError):
    code = "disk_full"


class ModelUnavailableError(BlinktraceError):
    code = "model_unavailable"


class ShuttingDownError(BlinktraceError):
    code = "shutting_down"


_STATUSES: dict[type[BlinktraceError], int] = {
    BadUploadError: 400,
    core.EmptyFileError: 400,
    NotFoundError: 404,
    MethodNotAllowedError: 405,
    UploadStalledError: 408,
    RequestTooLargeError: 413,
    core.FileTooLargeError: 413,
    core.VideoTooLongError: 413,
    core.ResolutionTooHighError: 413,
    core.NotAVideoError: 415,
    NoFileError: 422,
    InvalidRequestError: 422,
    core.DamagedVideoError: 422,
    core.NoFaceError: 422,
    BusyError: 429,
    ModelUnavailableError: 503,
    ShuttingDownError: 503,
    DiskFullError: 507,
}


def status_of(error: BlinktraceError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
