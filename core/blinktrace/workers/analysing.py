"""The job that the command and the service give their workers. Only the worker imports torch."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from blinktrace.limits import Limits
from blinktrace.workers.process import Heartbeat

if TYPE_CHECKING:
    from blinktrace.analysis import Analyzer
    from blinktrace.report import ModelInfo, Progress, Report

_PROGRESS_EVERY_S = 0.1


def load_analyzer(checkpoint: Path | None, limits: Limits, threads: int | None, *, warm: bool = False) -> "Analyzer":
    from blinktrace.analysis import Analyzer

    analyzer = Analyzer(checkpoint, limits=limits, threads=threads)
    if warm:
        analyzer.warm_up()
    return analyzer


def describe_model(analyzer: "Analyzer", _item: None, _heartbeat: Heartbeat) -> "ModelInfo":
    return analyzer.model_info


def analyze_video(analyzer: "Analyzer", path: Path, heartbeat: Heartbeat, *, overlays: bool = True) -> "Report":
    stage, sent_s = "", 0.0

    def pass_on(progress: "Progress") -> None:
        nonlocal stage, sent_s
        if progress.stage != stage or time.monotonic() - sent_s >= _PROGRESS_EVERY_S:
            stage, sent_s = progress.stage, time.monotonic()
            heartbeat(progress)

    return analyzer.analyze(path, on_progress=pass_on, overlays=overlays)
