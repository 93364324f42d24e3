"""Whether there is enough in a face to judge it."""

import cv2
import numpy as np

from blinktrace.report import WarningCode

MIN_EYE_DISTANCE_PX = 16
MIN_SECONDS = 1.0
# A flat picture's mesh only trembles; a living face's moves more than this, in pixels of the aligned face.
MIN_EXPRESSION_PX = 0.45
_MIN_HIGHLIGHT = 32  # of 255
_MIN_DETAIL = 0.11  # 99% of training videos, real or fake, have over 0.13


def flaw_of(face: np.ndarray, eye_distance_px: float) -> WarningCode | None:
    """Why this aligned face should not be scored. A smear looks like an old fake, whoever it shows."""
    if eye_distance_px < MIN_EYE_DISTANCE_PX:
        return "face_too_small"
    if is_dark(face[::8, ::8]):
        return "too_dark"
    return "too_blurred" if _detail(face) < _MIN_DETAIL else None


def _detail(face: np.ndarray) -> float:
    """Fine contrast as a share of coarse contrast, from the brows to the mouth."""
    grey = cv2.cvtColor(face[40:190, 45:181], cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA).astype(np.float32)
    fine, coarse = (float((grey - cv2.GaussianBlur(grey, (0, 0), sigma)).std()) for sigma in (1, 6))
    return fine / (coarse + 1e-6)


def is_dark(rgb: np.ndarray) -> bool:
    """Judged by the highlights, not the mean, so that dark skin in ordinary light passes."""
    return bool((rgb >= _MIN_HIGHLIGHT).any(-1).mean() < 0.03)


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
