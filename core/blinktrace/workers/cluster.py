"""Spreads a job over a Ray cluster. Every node needs blinktrace installed, and the same files at the same paths.

Items are plain Ray tasks, so nodes may join and leave. Each Ray process keeps one `Worker` between tasks: the
model is loaded once there, and a hang is caught as it is on one machine.
"""

import logging
import os
import socket
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlsplit

from blinktrace.errors import BlinktraceError
from blinktrace.workers.errors import ClusterError, WorkerCrashedError
from blinktrace.workers.process import Worker

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
try:
    import ray
except ImportError as missing:
    raise ClusterError('Ray is not installed. In the blinktrace checkout, run: pip install ".[ray]"') from missing

_workers: dict[str, Worker[Any]] = {}  # in a Ray process: the worker of the current run


class RayPool:
    def __init__(self, address: str, setup: Callable[[], Any], work: Callable[..., Any], stall_s: float) -> None:
        self._owns_connection = not ray.is_initialized()
        if self._owns_connection:
            _connect(address)
        self._job = (uuid.uuid4().hex, setup, work, stall_s)
        self._task = ray.remote(num_cpus=1, max_retries=3)(_attempt)

    def size(self) -> int:
        return max(1, int(ray.cluster_resources().get("CPU", 0)))

    def submit(self, item: Any) -> Future[Any]:
        return self._task.remote(*self._job, item).future()

    def outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, BlinktraceError):
                raise error.cause from None
            raise ClusterError(
                f"A Ray node could not run the job ({error.cause!r}). Install this version of blinktrace on every node."
            ) from error
        except ray.exceptions.RayError:
            return WorkerCrashedError("The Ray worker or its node was lost on every try. Check the cluster's memory.")

    def close(self) -> None:
        if self._owns_connection:
            ray.shutdown()


def _connect(address: str) -> None:
    if address != "auto" and ":" not in address:  # Ray would start a cluster of its own, open to the network
        raise ClusterError(f"{address!r} is no Ray address. Give the head's HOST:PORT, or auto on one of its nodes.")
    try:
        if address != "auto":  # Ray itself retries a closed port for many minutes
            target = urlsplit(address if "://" in address else f"//{address}")
            socket.create_connection((target.hostname, target.port or 10001), timeout=10).close()
        # Workers' output would land on stdout, among the results; it stays in Ray's own logs.
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise ClusterError(f"Cannot join the Ray cluster at {address}: {error}") from error


def _attempt(run_id: str, setup: Callable[[], Any], work: Callable[..., Any], stall_s: float, item: Any) -> Any:
    if run_id not in _workers:
        while _workers:
            _workers.popitem()[1].close()
        _workers[run_id] = Worker(setup, stall_s, one_core=True)
    return _workers[run_id].attempt(work, item)
