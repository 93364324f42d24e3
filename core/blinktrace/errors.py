"""Failures that a user can act on. Each has a stable `code` and a message that says what to do."""


class BlinktraceError(Exception):
    """The base of every named failure."""

    code = "error"


class FileUnreadableError(BlinktraceError):
    code = "file_unreadable"


class EmptyFileError(BlinktraceError):
    code = "empty_file"


class NotAVideoError(BlinktraceError):
    code = "not_a_video"


class DamagedVideoError(BlinktraceError):
    code = "damaged_video"


class NoFaceError(BlinktraceError):
    code = "no_face"


class FileTooLargeError(BlinktraceError):
    code = "file_too_large"


class VideoTooLongError(BlinktraceError):
    code = "video_too_long"


class ResolutionTooHighError(BlinktraceError):
    code = "resolution_too_high"


class CheckpointError(BlinktraceError):
    code = "bad_checkpoint"


class DataError(BlinktraceError):
    """A data set, manifest, prepared cache or recipe cannot be used."""

    code = "bad_data"
