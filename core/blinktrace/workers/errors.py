"""The ways in which a worker, rather than its input, can fail."""

from blinktrace.errors import BlinktraceError


class WorkerLostError(BlinktraceError):
    """The process is gone. Another try, in a fresh one, may succeed."""


class WorkerCrashedError(WorkerLostError):
    code = "worker_crashed"

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "The analysis crashed or ran out of memory. Try again; if it recurs, export the video as H.264 MP4."
        )


class WorkerHungError(WorkerLostError):
    code = "worker_hung"


class WorkFailedError(BlinktraceError):
    """An exception that nothing foresaw. Its traceback goes to stderr and never into the message."""

    code = "internal_error"

    def __init__(self, message: str = "") -> None:
        super().__init__(message or "blinktrace failed unexpectedly. Its log has the details; please report them.")


class ClusterError(BlinktraceError):
    code = "bad_cluster"
