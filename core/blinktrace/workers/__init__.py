"""Runs work in other processes, so that a decoder that crashes or hangs costs one item and no more."""

from blinktrace.workers.errors import ClusterError, WorkerCrashedError, WorkerHungError, WorkFailedError
from blinktrace.workers.pool import run_all
from blinktrace.workers.process import Heartbeat, Worker

__all__ = ["ClusterError", "Heartbeat", "WorkFailedError", "Worker", "WorkerCrashedError", "WorkerHungError", "run_all"]
