"""Whether a face changes in ways that moving or tilting a photograph cannot explain."""

import cv2
import numpy as np

# A flat picture's mesh mostly only trembles; a living face's moves more than this, in pixels of the aligned face.
_MIN_MOVEMENT_PX = 0.45
# On a few photographs the mesh wanders as far, so the pixels must change too: this often, by this loss of correlation.
_MIN_CHANGES, _MIN_CHANGE = 3, 0.003
_SIDE = 56
_TOP, _BOTTOM, _LEFT, _RIGHT = 11, 47, 12, 44  # from the brows to the mouth
_SEARCH = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-4)


class ExpressionMeter:
    """Compares each step of a face with its first."""

    def __init__(self, face: np.ndarray, landmarks: np.ndarray) -> None:
        self._first = _thumbnail(face)[_TOP:_BOTTOM, _LEFT:_RIGHT]
        self._basis = np.linalg.qr(np.column_stack([landmarks[:, :2], np.ones(len(landmarks))]))[0]
        self._recent = np.zeros((1, 2))
        self._sum = np.zeros((1, 2))
        self._squares = 0.0
        self._steps = self._changes = 0

    def add(self, face: np.ndarray, landmarks: np.ndarray) -> None:
        points = landmarks[:, :2].astype(float)
        # What no affine map of the first shape accounts for, averaged over a few steps against the mesh's jitter.
        self._recent = 0.6 * self._recent + 0.4 * (points - self._basis @ (self._basis.T @ points))
        self._sum = self._sum + self._recent
        self._squares += float((self._recent**2).sum(1).mean())
        self._steps += 1
        if self._changes < _MIN_CHANGES:
            self._changes += _unlikeness(self._first, _thumbnail(face)) > _MIN_CHANGE

    @property
    def changed(self) -> bool:
        variance = self._squares / self._steps - float(((self._sum / self._steps) ** 2).sum(1).mean())
        return variance >= _MIN_MOVEMENT_PX**2 and self._changes >= _MIN_CHANGES


def _thumbnail(face: np.ndarray) -> np.ndarray:
    grey = cv2.resize(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8)


def _unlikeness(first: np.ndarray, later: np.ndarray) -> float:
    """One less their correlation, once `later` is seen from the best-fitting angle."""
    start = np.array([[1, 0, _LEFT], [0, 1, _TOP], [0, 0, 1]], np.float32)
    everywhere = np.ones_like(later, np.uint8)
    try:
        return 1 - cv2.findTransformECC(first, later, start, cv2.MOTION_HOMOGRAPHY, _SEARCH, everywhere, 1)[0]
    except cv2.error:  # they are too unlike for the search to converge
        return 1.0
