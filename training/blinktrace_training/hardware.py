"""The device that this process trains on, and its place among the processes that torchrun started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed

from blinktrace.allocator import keep_freed_memory
from blinktrace.errors import DataError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    rank: int = 0
    processes: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @property
    def half_precision(self) -> bool:
        """float16, because bfloat16 would round away an attack of 1/255."""
        return self.device.type == "cuda"


@contextmanager
def claim(wanted: str | None = None) -> Iterator[Hardware]:
    """The `wanted` kind of device, or the best there is."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kind = wanted or next(kind for kind, present in available.items() if present)
    if not available.get(kind):
        present = ", ".join(kind for kind in available if available[kind])
        raise DataError(f"This machine has no device {kind!r}. It has: {present}.")
    device = torch.device(kind, int(os.environ.get("LOCAL_RANK", 0))) if kind == "cuda" else torch.device(kind)
    if kind == "cuda":
        torch.cuda.set_device(device)
    keep_freed_memory(2000)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Hardware(device)
        return
    distributed.init_process_group("nccl" if kind == "cuda" else "gloo")
    try:
        yield Hardware(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
