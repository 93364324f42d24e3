"""How many workers this machine has room for."""

import joblib
import psutil

_WORKER_BYTES = 2**30


def cores() -> int:
    return joblib.cpu_count()  # unlike os.cpu_count, it heeds affinity and a container's quota


def default_workers() -> int:
    """One a core, as far as free memory allows."""
    return max(1, min(cores(), psutil.virtual_memory().available // _WORKER_BYTES))
