"""Whether there is enough in a face to judge it."""

import numpy as np

from blinktrace.report import WarningCode
from blinktrace.samples import FaceSample

MIN_EYE_DISTANCE_PX = 16
MIN_SECONDS = 1.0
# A flat picture's mesh only trembles; a living face's moves more than this, in pixels of the aligned face.
MIN_EXPRESSION_PX = 0.8
_MIN_HIGHLIGHT = 32  # of 255


def flaw_of(sample: FaceSample) -> WarningCode | None:
    if sample.eye_distance_px < MIN_EYE_DISTANCE_PX:
        return "face_too_small"
    return "too_dark" if is_dark(sample.face[::8, ::8]) else None


def is_dark(rgb: np.ndarray) -> bool:
    """Judged by the highlights, not the mean, so that dark skin in ordinary light passes."""
    return bool(np.percentile(rgb.max(-1), 97) < _MIN_HIGHLIGHT)


class ExpressionMeter:
    """How far the mesh strays from its first shape in ways that moving or tilting a photograph cannot explain."""

    def __init__(self) -> None:
        self._basis: np.ndarray | None = None
        self._recent = np.zeros((1, 2))
        self._sum = np.zeros((1, 2))
        self._squares = 0.0
        self._steps = 0

    def add(self, landmarks: np.ndarray) -> None:
        points = landmarks[:, :2].astype(float)
        if self._basis is None:
            self._basis = np.linalg.qr(np.column_stack([points, np.ones(len(points))]))[0]
        # What no affine map of the first shape accounts for, averaged over a few steps against the mesh's jitter.
        self._recent = 0.6 * self._recent + 0.4 * (points - self._basis @ (self._basis.T @ points))
        self._sum = self._sum + self._recent
        self._squares += float((self._recent**2).sum(1).mean())
        self._steps += 1

    @property
    def movement_px(self) -> float:
        steps = max(self._steps, 1)
        return max(self._squares / steps - float(((self._sum / steps) ** 2).sum(1).mean()), 0) ** 0.5
