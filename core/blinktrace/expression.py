"""Whether a face changes in ways that moving, lighting or focusing on a photograph cannot explain."""

import cv2
import numpy as np

# A flat picture's mesh mostly only trembles; a living face's moves more than this, in pixels of the aligned face.
_MIN_MOVEMENT_PX = 0.45
# On some photographs the mesh wanders as far, so the pixels must change too: this often, by this share of detail.
_MIN_CHANGES, _MIN_CHANGE = 3, 0.015
_SIDE = 56
_TOP, _BOTTOM, _LEFT, _RIGHT = 11, 47, 12, 44  # from the brows to the mouth
_SEARCH = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-4)


class ExpressionMeter:
    """Compares each step of a face with its first."""

    def __init__(self, face: np.ndarray, landmarks: np.ndarray) -> None:
        self._photograph = _Photograph(face)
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
            self._changes += self._photograph.unexplained(face) > _MIN_CHANGE

    def is_alive(self, *, blinked: bool) -> bool:
        """A blink alone does not show it, because a moment out of focus can pass for one."""
        variance = self._squares / self._steps - float(((self._sum / self._steps) ** 2).sum(1).mean())
        moved = variance >= _MIN_MOVEMENT_PX**2 and self._changes >= _MIN_CHANGES
        return moved or (blinked and self._changes > 0)


class _Photograph:
    """How a flat picture of this face could look: from another angle, lit from one side, sharper or softer."""

    def __init__(self, face: np.ndarray) -> None:
        detail, (y, x) = _detail(face), np.indices((_SIDE, _SIDE), np.float32)
        looks = np.stack(
            [detail, detail * x, detail * y, _blurred(detail, 0.8), _blurred(detail, 1.6), np.ones_like(x)]
        )
        looks = looks[:, _TOP:_BOTTOM, _LEFT:_RIGHT]
        self._template = looks[0].copy()
        self._looks = np.linalg.qr(looks.reshape(len(looks), -1).T)[0]

    def unexplained(self, face: np.ndarray) -> float:
        """The share of that face's detail which no such picture shows."""
        later, angle = _detail(face), np.array([[1, 0, _LEFT], [0, 1, _TOP], [0, 0, 1]], np.float32)
        everywhere = np.ones_like(later, np.uint8)
        try:
            _, found = cv2.findTransformECC(self._template, later, angle, cv2.MOTION_HOMOGRAPHY, _SEARCH, everywhere, 1)
        except cv2.error:  # they are too unlike for the search to converge
            return 1.0
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        seen = cv2.warpPerspective(later, found, self._template.shape[::-1], flags=flags).ravel()
        return float(1 - np.square(seen @ self._looks).sum() / (seen @ seen + 1e-6))


def _detail(face: np.ndarray) -> np.ndarray:
    """Without what is finer, which is noise, or coarser, which is light and glare."""
    grey = cv2.resize(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return _blurred(grey.astype(np.float32), 1.2) - _blurred(grey.astype(np.float32), 5)


def _blurred(image: np.ndarray, sigma_px: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)
