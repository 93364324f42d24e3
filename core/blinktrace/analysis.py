"""The pipeline, top to bottom: frames, faces, scores, judgements, report."""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from threading import Lock

import cv2
import numpy as np
import torch
from joblib import cpu_count

from blinktrace import crops
from blinktrace.allocator import keep_freed_memory
from blinktrace.background import ahead
from blinktrace.checkpoint import Checkpoint
from blinktrace.explain import overlays_of
from blinktrace.eyelids import EyelidNet
from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.history import History
from blinktrace.judgement import judge
from blinktrace.limits import Limits
from blinktrace.models.folding import fold_batch_norm
from blinktrace.models.onednn import prefer_onednn
from blinktrace.report import ModelInfo, Overlay, Progress, Report, VideoInfo
from blinktrace.reporting import build_report
from blinktrace.scoring import Moment, Scorer, Window
from blinktrace.video import Video


class Analyzer:
    """Loads a checkpoint once (the shipped one by default) and analyses any number of videos, one at a time.

    `threads` is the number of cores to use, by default all. It sets torch's and OpenCV's for the whole process.
    """

    def __init__(
        self,
        checkpoint: str | os.PathLike[str] | None = None,
        *,
        limits: Limits | None = None,
        threads: int | None = None,
    ) -> None:
        self._limits = limits or Limits()
        self._threads = threads or cpu_count()
        # Decoding and the mesh have threads of their own, and a network this small gains little beyond four.
        torch.set_num_threads(min(max(self._threads - 2, 1), 4))
        cv2.setNumThreads(1)
        keep_freed_memory(48)
        self._checkpoint = Checkpoint.load(checkpoint)
        self._detector = self._checkpoint.detector
        fold_batch_norm(self._detector)
        self._detector.requires_grad_(False)
        if torch.cuda.is_available():
            self._detector.cuda()
        else:
            prefer_onednn(self._detector)
        self._eyelids = EyelidNet.load()
        self._mesh = FaceMesh()
        self._busy = Lock()

    @property
    def model_info(self) -> ModelInfo:
        return self._checkpoint.info

    def analyze(
        self,
        path: str | os.PathLike[str],
        *,
        on_progress: Callable[[Progress], object] | None = None,
        overlays: bool = True,
    ) -> Report:
        """Raises a `BlinktraceError` that names what is wrong. An exception from `on_progress` cancels the work."""
        tell = on_progress or (lambda _: None)
        with self._busy:
            history = History(self._detector, self._eyelids)
            with Video(path, self._limits, min(self._threads, 8)) as video, ExitStack() as threads:
                frames = video.frames()
                frames = threads.enter_context(ahead(frames, 8)) if self._threads > 1 else frames
                steps = follow_faces(frames, self._mesh)
                steps = threads.enter_context(ahead(steps, 24)) if self._threads > 1 else steps
                for step in steps:
                    history.add(step)
                    tell(Progress(stage="analysing", done_s=round(step.time_s, 2), total_s=video.stated_duration_s))
            judgements = judge(history.finish(video.duration_s), self._checkpoint.calibration)

            duration_s, (width, height) = round(video.duration_s, 3), next(iter(history.frame_sizes))
            tell(Progress(stage="explaining", done_s=duration_s, total_s=duration_s))
            with Path(path).open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            info = VideoInfo(duration_s=duration_s, width=width, height=height, sha256=sha256)
            explain = self._explain if overlays else lambda window, towards_fake: []
            return build_report(judgements, history, info, video.damaged, self._checkpoint, explain)

    def warm_up(self) -> None:
        """Pays for imports and first-call set-up now, so that the first video is as quick as the rest."""
        face, landmarks = np.zeros((crops.SIDE, crops.SIDE, 3), np.uint8), np.ones((crops.MESH_POINTS, 2))
        with self._busy:
            scorer = Scorer(self._detector)
            moments = [Moment(step / crops.STEPS_PER_S, face, 0.3, landmarks) for step in range(self._detector.window)]
            windows = [window for moment in moments for window in scorer.add(moment)] + scorer.finish()
            self._explain(windows[0], True)

    def _explain(self, window: Window, towards_fake: bool) -> list[Overlay]:
        return overlays_of(self._detector, window.moments, towards_fake=towards_fake)
