"""Scores one face's windows as its steps arrive, embedding each frame once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from blinktrace import clips, crops
from blinktrace.models.base import Batch, Detector, discounted, fake_logit

_CHUNK_STEPS = 32  # embedded together
# A face that has to be enlarged over twofold is as soft as a generated one, so it counts only as far as it has pixels.
_AMPLE_EYE_DISTANCE_PX = crops.EYE_DISTANCE / 2


@dataclass(frozen=True)
class Score:
    start_s: float
    end_s: float
    logit: float


@dataclass(frozen=True)
class Moment:
    time_s: float
    face: np.ndarray
    ear: float
    landmarks: np.ndarray  # (468, 2)
    eye_distance_px: float = crops.EYE_DISTANCE  # in the video
    features: dict[str, Tensor] = field(default_factory=dict)  # of the streams that read this step


@dataclass(frozen=True)
class Window:
    """A score with all that is needed to explain it. It holds images, so keep few."""

    score: Score
    moments: list[Moment]


def features_of(moments: list[Moment], detector: Detector) -> Batch:
    """The input of `Detector.classify`, as a batch of one."""
    signals = clips.signals(np.array([m.ear for m in moments]), np.array([m.landmarks for m in moments]))
    embedded = {s: torch.stack([m.features[s] for m in moments if s in m.features]) for s in detector.streams}
    return {name: tensor[None].to(device_of(detector)) for name, tensor in (signals | embedded).items()}


def device_of(detector: Detector) -> torch.device:
    return next(detector.parameters()).device


class Scorer:
    """Holds one window and one chunk of steps at most."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._held: list[Moment] = []  # the end of the current run
        self._steps = self._embedded = self._windows = 0  # counted from the start of the run

    def add(self, moment: Moment) -> list[Window]:
        after_gap = bool(self._held) and moment.time_s - self._held[-1].time_s > clips.MAX_GAP_S
        finished = self.finish() if after_gap else []
        self._held.append(moment)
        self._steps += 1
        return finished + (self._score(complete=False) if self._steps % _CHUNK_STEPS == 0 else [])

    def finish(self) -> list[Window]:
        """Ends the current run."""
        finished = self._score(complete=True)
        self._held, self._steps, self._embedded, self._windows = [], 0, 0, 0
        return finished

    @torch.no_grad()
    def _score(self, *, complete: bool) -> list[Window]:
        detector, offset = self._detector, self._steps - len(self._held)
        new = range(self._embedded, self._steps)
        due = {name: [i - offset for i in new if i in s.steps(self._steps)] for name, s in detector.streams.items()}
        faces = [moment.face for moment in self._held]
        for name in filter(due.get, due):
            images = clips.pixels(detector.streams[name], faces, due[name]).to(device_of(detector))
            for index, features in zip(due[name], detector.embed(name, images), strict=True):
                self._held[index].features[name] = features
        spans = clips.windows(self._steps, detector.window, first=self._windows, complete=complete)
        scored = list(self._classify([self._held[span.start - offset : span.stop - offset] for span in spans]))
        self._embedded, self._windows = self._steps, self._windows + len(spans)
        self._held = self._held[-detector.window :]
        return scored

    def _classify(self, windows: list[list[Moment]]) -> Iterator[Window]:
        inputs = [(moments, features_of(moments, self._detector)) for moments in windows]
        for _, alike in groupby(inputs, key=lambda pair: [tensor.shape for tensor in pair[1].values()]):
            group, batches = zip(*alike, strict=True)
            logits = fake_logit(self._detector.classify(clips.join(batches)))
            sizes_px = logits.new_tensor([[moment.eye_distance_px for moment in moments] for moments in group])
            logits = discounted(logits, 1 - sizes_px.mean(1) / _AMPLE_EYE_DISTANCE_PX)
            for moments, logit in zip(group, logits.tolist(), strict=True):
                yield Window(Score(moments[0].time_s, moments[-1].time_s + 1 / crops.STEPS_PER_S, logit), moments)
