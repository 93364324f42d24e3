"""Scores a video as the service does: from its file, through `Analyzer`. This runs in the worker processes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from blinktrace.limits import Limits
from blinktrace.workers import Heartbeat
from blinktrace.workers.analysing import analyze_video, load_analyzer
from blinktrace_training.evaluation.results import Outcome
from blinktrace_training.items import Item

if TYPE_CHECKING:
    from blinktrace.analysis import Analyzer

Rewrite = Callable[[str, Path], Path]  # from a source and a path without suffix, to the video that it wrote there


@dataclass(frozen=True)
class Trial:
    """One video, as it is or rewritten."""

    item: Item
    name: str = "as is"  # with the item, it must determine the outcome
    rewrite: Rewrite | None = None


def start(checkpoint: Path | None) -> "Analyzer":
    return load_analyzer(checkpoint, Limits(), threads=1)


def run_trial(analyzer: "Analyzer", trial: Trial, heartbeat: Heartbeat) -> Outcome:
    with TemporaryDirectory(prefix="blinktrace-") as folder:
        source = trial.item.path
        path = trial.rewrite(source, Path(folder, "video")) if trial.rewrite else Path(source)
        started_s = time.perf_counter()
        report = analyze_video(analyzer, path, heartbeat, overlays=False)
        return Outcome.of(report, time.perf_counter() - started_s)
