"""A cheap likeness between aligned faces: enough to notice a cut and to tell one video's people apart."""

import cv2
import numpy as np

_SIDE = 28
_COLOUR_WEIGHT = 0.02


def describe(face: np.ndarray) -> np.ndarray:
    """The face's pattern of light and shade at unit length, followed by its colour in four quarters."""
    lab = cv2.cvtColor(cv2.resize(face, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2Lab)
    lightness = lab[..., 0].astype(np.float32)
    pattern = (lightness - cv2.GaussianBlur(lightness, (0, 0), 6)).ravel()
    colour = cv2.resize(lab[..., 1:].astype(np.float32), (2, 2), interpolation=cv2.INTER_AREA).ravel()
    return np.concatenate([pattern / (np.linalg.norm(pattern) + 1e-6), colour * _COLOUR_WEIGHT])


def distance(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.linalg.norm(one - other))
