"""What is kept of each face while a video streams past: a few numbers a step, and a few images in all."""

from array import array
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from blinktrace import clips, jpeg, quality
from blinktrace.explain import data_url, shown_moments
from blinktrace.expression import ExpressionMeter
from blinktrace.eyelids import EarSeries, EyelidNet
from blinktrace.models import Detector
from blinktrace.report import WarningCode
from blinktrace.samples import FaceSample, Step
from blinktrace.scoring import Moment, Score, Scorer, Window

EXHIBITS = 3  # windows that are kept to explain each way the verdict may go
_FACES_WITH_EXHIBITS = 24
_MIN_STEPS = 3  # anything seen more briefly is more likely a pattern than a face
_NO_IMAGE = np.empty(0, np.uint8)


class FaceTrack:
    def __init__(self, detector: Detector, eyelids: EyelidNet, first: FaceSample) -> None:
        self._detector = detector
        self._scorer = Scorer(detector)
        self._boxes = array("d")
        self.ears = EarSeries(eyelids)
        self.thumbnail = data_url(cv2.resize(first.face, (96, 96), interpolation=cv2.INTER_AREA))
        self.steps = 0
        self.seen_s = first.time_s
        self.prominence = 0.0  # size, summed over time
        self.flaws: Counter[WarningCode] = Counter()  # of the steps that were not scored
        self.expression: ExpressionMeter | None = None  # from the first usable step on
        self.scores: list[Score] = []
        self.exhibits: dict[bool, list[Window]] = {True: [], False: []}  # the most, and the least, fake

    @property
    def boxes(self) -> np.ndarray:
        """Rows of time_s, x, y, width, height."""
        return np.array(self._boxes).reshape(-1, 5)

    def add(self, sample: FaceSample) -> None:
        self.steps, self.seen_s = self.steps + 1, sample.time_s
        self._boxes.extend((sample.time_s, *sample.box))
        if flaw := quality.flaw_of(sample.face, sample.eye_distance_px):
            self.flaws[flaw] += 1
        # What is out of focus is not the subject, however large: often it is a copy that fills the picture's margins.
        self.prominence += quality.MIN_EYE_DISTANCE_PX if flaw == "too_blurred" else sample.eye_distance_px
        if flaw in (None, "no_colour"):  # blinks are read in grey anyway
            for time_s, strip in sample.eye_strips:
                self.ears.add(time_s, strip)
        if flaw:
            return
        self.expression = self.expression or ExpressionMeter(sample.face, sample.landmarks)
        self.expression.add(sample.face, sample.landmarks)
        face = jpeg.as_prepared(sample.face)
        moment = Moment(sample.time_s, face, sample.ear, sample.landmarks[:, :2], sample.eye_distance_px)
        self._keep(self._scorer.add(moment))

    def pause(self) -> None:
        """Scores what is pending and lets go of its frames."""
        self._keep(self._scorer.finish())
        self.ears.read()

    def _keep(self, windows: list[Window]) -> None:
        for window in windows:
            self.scores.append(window.score)
            shown = [id(moment) for moment in shown_moments(self._detector, window.moments).values()]
            slim = Window(window.score, [m if id(m) in shown else replace(m, face=_NO_IMAGE) for m in window.moments])
            for fake, kept in self.exhibits.items():
                ranked = sorted([*kept, slim], key=lambda w: w.score.logit, reverse=fake)
                kept.clear()
                for candidate in ranked:
                    apart = all(abs(candidate.score.start_s - other.score.start_s) > 1 for other in kept)
                    if apart and len(kept) < EXHIBITS:
                        kept.append(candidate)


class History:
    """All the faces of one video."""

    def __init__(self, detector: Detector, eyelids: EyelidNet) -> None:
        self._detector, self._eyelids = detector, eyelids
        self._tracks: dict[int, FaceTrack] = {}
        self._active: set[int] = set()
        self._faceless_since_s: float | None = None
        self.frame_sizes: dict[tuple[int, int], None] = {}  # in order
        self.faceless: list[tuple[float, float]] = []
        self.steps = self.dark_steps = 0

    def add(self, step: Step) -> None:
        self.steps += 1
        self.frame_sizes[step.frame_size] = None
        if step.samples:
            self._end_faceless(step.time_s)
        elif self._faceless_since_s is None:
            self._faceless_since_s = step.time_s
        self.dark_steps += step.overview is not None and quality.is_dark(step.overview)
        for sample in step.samples:
            if sample.track not in self._tracks:
                self._tracks[sample.track] = FaceTrack(self._detector, self._eyelids, sample)
            self._tracks[sample.track].add(sample)
            self._active.add(sample.track)
        for gone in [key for key in self._active if step.time_s - self._tracks[key].seen_s > clips.MAX_GAP_S]:
            self._active.remove(gone)
            self._tracks[gone].pause()
            self._forget_exhibits()

    def finish(self, duration_s: float) -> list[FaceTrack]:
        """The faces in order of appearance."""
        self._end_faceless(duration_s)
        for key in self._active:
            self._tracks[key].pause()
        return [track for track in self._tracks.values() if track.steps >= min(_MIN_STEPS, self.steps)]

    def _end_faceless(self, time_s: float) -> None:
        if self._faceless_since_s is not None:
            self.faceless.append((self._faceless_since_s, time_s))
        self._faceless_since_s = None

    def _forget_exhibits(self) -> None:
        """In a crowd, only the most suspect and the most prominent faces keep their images."""
        holders = [track for track in self._tracks.values() if track.exhibits[True]]
        if len(holders) > _FACES_WITH_EXHIBITS:
            minor = sorted(holders, key=lambda track: track.prominence)[: -_FACES_WITH_EXHIBITS // 2]
            min(minor, key=lambda track: track.exhibits[True][0].score.logit).exhibits = {True: [], False: []}
