"""Optional logging of a run's curves to Weights & Biases."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from blinktrace.errors import DataError


@contextmanager
def wandb_log(project: str | None, config: dict[str, Any] | None) -> Iterator[Callable[[dict[str, Any]], None]]:
    """A function that logs one epoch. Without a `project`, and on torchrun's other processes, it does nothing."""
    if project is None or os.environ.get("RANK", "0") != "0":
        yield lambda row: None
        return
    try:
        import wandb
    except ImportError as error:
        raise DataError("--wandb needs the wandb package: pip install wandb") from error
    with wandb.init(project=project, config=config) as run:
        yield run.log
