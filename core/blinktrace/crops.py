"""The geometry of the aligned face, and the regions of it that detectors look at.

Training and serving both go from a frame to one levelled `SIDE` x `SIDE` face, and from that to regions.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from blinktrace.prefilter import Prefilter
from blinktrace.report import Region

SIDE = 224
EYE_DISTANCE = 86  # pixels between the eyes' centres, head-on
EYE_LINE = 72  # pixels from the top
STEPS_PER_S = 10
# Stored in checkpoints and caches, which are only valid with the crops that made them.
SETTINGS = {"side": SIDE, "eye_distance": EYE_DISTANCE, "eye_line": EYE_LINE, "steps_per_s": STEPS_PER_S}

_BOUNDS: dict[Region, tuple[slice, slice]] = {
    "eyes": (slice(EYE_LINE - 36, EYE_LINE + 28), slice(SIDE // 2 - 80, SIDE // 2 + 80)),
    "face": (slice(0, SIDE), slice(0, SIDE)),
}

# Indices into MediaPipe's face mesh. Each eye: corner, two upper-lid points, corner, two lower-lid points.
EYES = np.array([[33, 160, 158, 133, 153, 144], [362, 385, 387, 263, 373, 380]])
MESH_POINTS = 468


@dataclass(frozen=True)
class Stream:
    """One image input of a detector: a region, its size, and the steps on which it is read."""

    region: Region
    height: int
    width: int
    every: int = 1
    first: int = 0
    paired: bool = False  # each image has six channels: the step before, then this one
    prefilter: Prefilter | None = None

    def steps(self, count: int) -> range:
        """Those that it reads of a run of `count`. A run that ends before `first` gives its last."""
        return range(max(min(self.first, count - 1), 0), count, self.every)

    def cut(self, face: np.ndarray) -> np.ndarray:
        region = region_of(self.prefilter(face) if self.prefilter else face, self.region)
        shrinks = self.width < region.shape[1]
        return cv2.resize(
            region, (self.width, self.height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        )


def region_of(face: np.ndarray, region: Region) -> np.ndarray:
    return face[_BOUNDS[region]]


def eye_aspect_ratio(points: np.ndarray) -> float:
    """Lid gap over eye width (Soukupová and Čech, 2016), the mean of both eyes. `points` are in pixels."""
    eyes = points[EYES, :2]
    gaps = np.linalg.norm(eyes[:, [1, 2]] - eyes[:, [5, 4]], axis=-1).mean(1)
    return float((gaps / np.linalg.norm(eyes[:, 0] - eyes[:, 3], axis=-1)).mean())


def eye_centres(points: np.ndarray) -> np.ndarray:
    """Midway between each eye's corners, which a blink does not move."""
    return points[EYES[:, [0, 3]]].mean(1)


def eye_distance(points: np.ndarray) -> float:
    """Measured with depth, so that it does not shrink when the head turns."""
    left, right = eye_centres(points)
    return float(np.linalg.norm(right - left))


def similarity(anchor: np.ndarray, target: np.ndarray, scale: float, angle: float) -> np.ndarray:
    """The 3x3 map that takes `anchor` to `target`, scaling and turning about it."""
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1.0]])
    matrix[:2, 2] = target - matrix[:2, :2] @ anchor
    return matrix


def roll(left_eye: np.ndarray, right_eye: np.ndarray) -> float:
    return float(np.arctan2(right_eye[1] - left_eye[1], right_eye[0] - left_eye[0]))


def face_to_frame(points: np.ndarray) -> np.ndarray:
    """The map from the aligned face to the frame in which the mesh `points` (N, 3) were found."""
    left, right = eye_centres(points)
    anchor = np.array([SIDE / 2, EYE_LINE])
    return similarity(anchor, (left + right)[:2] / 2, eye_distance(points) / EYE_DISTANCE, roll(left, right))


def transformed(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`points` (N, 3) under a similarity, with depth scaled alike."""
    moved = points[:, :2] @ matrix[:2, :2].T + matrix[:2, 2]
    return np.column_stack([moved, points[:, 2] * np.hypot(*matrix[:2, 0])])


EYE_STRIP = Stream("eyes", 32, 80)  # in grey, it is what blinks are read from
_ROWS, _COLUMNS = _BOUNDS[EYE_STRIP.region]
STRIP_TO_FACE = similarity(
    np.zeros(2), np.array([_COLUMNS.start, _ROWS.start]), (_ROWS.stop - _ROWS.start) / EYE_STRIP.height, 0
)
