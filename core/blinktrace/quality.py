"""Whether there is enough in a face to judge it."""

import math

import cv2
import numpy as np

from blinktrace.prefilter import middle_colours
from blinktrace.report import WarningCode

MIN_EYE_DISTANCE_PX = 16
MIN_SECONDS = 1.0
_MIN_HIGHLIGHT = 40  # of 255; the dimmest training face reaches 60
_MIN_DETAIL = 0.125  # about 99% of training faces, real or fake, have more
_MIN_COLOUR = 0.035  # 99% of training videos have more


def flaw_of(face: np.ndarray, eye_distance_px: float) -> WarningCode | None:
    """Why this aligned face should not be scored. A smear looks like an old fake, whoever it shows."""
    if eye_distance_px < MIN_EYE_DISTANCE_PX:
        return "face_too_small"
    colours = middle_colours(face)
    if is_dark(colours.T):
        return "too_dark"
    if _detail(face) < _MIN_DETAIL:
        return "too_blurred"
    return "no_colour" if _colour(colours) < _MIN_COLOUR else None


def _detail(face: np.ndarray) -> float:
    """Fine contrast as a share of coarse contrast, around the eyes, where captions and borders seldom lie."""
    grey = cv2.cvtColor(face[40:110, 45:181], cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA).astype(np.float32)
    fine, coarse = (float((grey - cv2.GaussianBlur(grey, (0, 0), sigma)).std()) for sigma in (1, 6))
    return fine / (coarse + 1e-6)


def _colour(colours: np.ndarray) -> float:
    """The contrast that no single tint explains, as a share of that which one does. In grey, fakes look real."""
    centred = colours - colours.mean(1, keepdims=True)
    *others, first = np.linalg.eigvalsh(centred @ centred.T).tolist()
    return math.sqrt(max(sum(others), 0) / (first + 1e-6))


def is_dark(rgb: np.ndarray) -> bool:
    """Judged by the highlights, not the mean, so that dark skin in ordinary light passes."""
    return bool((rgb >= _MIN_HIGHLIGHT).any(-1).mean() < 0.03)
