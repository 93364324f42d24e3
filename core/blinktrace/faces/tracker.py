"""Follows each face through a video, one track per person."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from blinktrace import crops
from blinktrace.faces import appearance
from blinktrace.faces.mesh import FaceMesh, Square
from blinktrace.faces.search import Search, overlaps
from blinktrace.frame import Frame, scaling
from blinktrace.samples import FaceSample, Step

MAX_FACES = 10  # followed at once; the largest are kept
_REMEMBERED = 32  # people who can be recognised when they come back
# Appearance distances. From step to step 99% of faces move less than 0.74; 99% of strangers differ by over 0.79.
_SAME_PERSON = 0.65
_SAME_PLACE = 0.95  # for a face that is found again where one was just lost
_OTHER_PERSON = 1.2
_CUT_GREY_LEVELS = 22
_CLOCK_SLACK_S = 0.012
_DENSE_PERIOD_S = 0.026  # the eyes are read on every frame, up to this rate


@dataclass
class _Person:
    track: int
    region: Square
    to_frame: np.ndarray
    look: np.ndarray
    seen_s: float
    past_looks: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=12))
    steps: int = 0
    cut_away: bool = False


@dataclass(frozen=True)
class _Sighting:
    points: np.ndarray
    region: Square
    to_frame: np.ndarray
    face: np.ndarray
    look: np.ndarray

    @classmethod
    def of(cls, frame: Frame, points: np.ndarray) -> "_Sighting":
        to_frame = crops.face_to_frame(points)
        face = frame.cut(to_frame, crops.SIDE, fine=True)
        return cls(points, Square.around(points), to_frame, face, appearance.describe(face))


def follow_faces(frames: Iterable[Frame], mesh: FaceMesh) -> Iterator[Step]:
    """Samples `frames` ten times a second. It holds only the frames since the last step."""
    tracker = _Tracker(mesh)
    tick = -1
    recent: list[Frame] = []  # the last step's frame, and those after it
    for frame in frames:
        if (now := int((frame.time_s + _CLOCK_SLACK_S) * crops.STEPS_PER_S)) > tick:
            samples = tracker.step(frame, recent)
            overview = None if samples else frame.cut(scaling(*np.divide(frame.size, 16)), 16)
            yield Step(frame.time_s, frame.size, samples, overview)
            tick, recent = now, [frame]
        elif frame.time_s - recent[-1].time_s >= _DENSE_PERIOD_S:
            recent.append(frame)


def _eye_strip(frame: Frame, face_to_frame: np.ndarray) -> tuple[float, np.ndarray]:
    strip = crops.EYE_STRIP
    return frame.time_s, frame.cut_grey(face_to_frame @ crops.STRIP_TO_FACE, strip.width, strip.height)


def _is_cut(frames: list[Frame], region: Square) -> bool:
    """A quick turn of the head changes a face as much as a cut does, but not its surroundings within one frame."""
    around = crops.similarity(np.full(2, 8), np.array([region.x, region.y]), region.side / 10, 0)
    thumbnails = np.array([frame.cut(around, 16, fine=True) for frame in frames], float)
    return bool(np.abs(np.diff(thumbnails, axis=0)).mean((1, 2, 3)).max() > _CUT_GREY_LEVELS)


class _Tracker:
    def __init__(self, mesh: FaceMesh) -> None:
        self._mesh = mesh
        self._search = Search(mesh)
        self._present: list[_Person] = []
        self._absent: deque[_Person] = deque(maxlen=_REMEMBERED)
        self._tracks = 0

    def step(self, frame: Frame, recent: list[Frame]) -> list[FaceSample]:
        seen: list[tuple[_Person, _Sighting]] = []
        strangers: list[_Sighting] = []
        taken: list[Square] = []
        for person in self._present:
            points = self._mesh.settle(frame, person.region)
            sighting = None if points is None else _Sighting.of(frame, points)
            if sighting and not overlaps(sighting.region, taken):
                taken.append(sighting.region)
                change = appearance.distance(sighting.look, person.look)
                person.cut_away = change > _SAME_PERSON and (
                    change > _OTHER_PERSON or _is_cut([*recent, frame], person.region)
                )
                if not person.cut_away:
                    seen.append((person, sighting))
                    continue
                strangers.append(sighting)
            self._absent.append(person)
        samples = [self._sample(frame, recent[1:], person, sighting) for person, sighting in seen]

        lost = len(seen) < len(self._present) or any(frame.time_s - p.seen_s < 0.55 for p in self._absent)
        strangers += [_Sighting.of(frame, points) for points in self._search.new_faces(frame, taken, just_lost=lost)]
        self._present = [person for person, _ in seen]
        for sighting in sorted(strangers, key=lambda s: -s.region.side)[: MAX_FACES - len(seen)]:
            self._present.append(self._identify(frame.time_s, sighting))
            samples.append(self._sample(frame, [], self._present[-1], sighting))
        return samples

    def _identify(self, time_s: float, sighting: _Sighting) -> _Person:
        def unlikeness(person: _Person) -> float:
            stayed = time_s - person.seen_s < 2 and sighting.region.offset_from(person.region) < 0.5
            nearest = min(appearance.distance(sighting.look, look) for look in (person.look, *person.past_looks))
            return nearest / (_SAME_PLACE if stayed and not person.cut_away else _SAME_PERSON)

        best = min(self._absent, key=unlikeness, default=None)
        if best is not None and unlikeness(best) < 1:
            self._absent = deque((p for p in self._absent if p is not best), maxlen=_REMEMBERED)
            return best
        self._tracks += 1
        return _Person(self._tracks - 1, sighting.region, sighting.to_frame, sighting.look, time_s)

    def _sample(self, frame: Frame, between: list[Frame], person: _Person, sighting: _Sighting) -> FaceSample:
        points, to_frame = sighting.points, sighting.to_frame
        strips = []
        for skipped in between:  # the head is taken to move evenly from one step to the next
            share = (skipped.time_s - person.seen_s) / (frame.time_s - person.seen_s)
            strips.append(_eye_strip(skipped, share * to_frame + (1 - share) * person.to_frame))
        strips.append(_eye_strip(frame, to_frame))

        if person.steps % 5 == 0:
            person.past_looks.append(sighting.look)
        person.region, person.to_frame, person.look = sighting.region, to_frame, sighting.look
        person.seen_s, person.steps, person.cut_away = frame.time_s, person.steps + 1, False

        low, high = (np.clip(edge / frame.size, 0, 1) for edge in (points[:, :2].min(0), points[:, :2].max(0)))
        (x, y), (width, height) = low.tolist(), (high - low).tolist()
        return FaceSample(
            person.track,
            frame.time_s,
            sighting.face,
            crops.transformed(points, np.linalg.inv(to_frame)).astype(np.float32),
            to_frame,
            crops.eye_aspect_ratio(points),
            (x, y, width, height),
            crops.eye_distance(points),
            tuple(strips),
        )
