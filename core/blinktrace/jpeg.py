"""Aligned faces as JPEG, which is how prepared data stores them."""

from collections.abc import Sequence

import cv2
import numpy as np

_PREPARED = (cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def encode(rgb: np.ndarray, settings: Sequence[int] = _PREPARED) -> np.ndarray:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), settings)[1]


def decode(jpeg: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))


def as_prepared(face: np.ndarray) -> np.ndarray:
    """With the faint JPEG grid of the faces that detectors are calibrated on. Without it, real faces score higher."""
    return decode(encode(face))
