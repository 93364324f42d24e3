"""Aligned faces as JPEG: how prepared data stores them, and the prefilter that evens out their grain."""

from collections.abc import Sequence
from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

_PREPARED = (cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def encode(rgb: np.ndarray, settings: Sequence[int] = _PREPARED) -> np.ndarray:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), settings)[1]


def decode(jpeg: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))


def as_prepared(face: np.ndarray) -> np.ndarray:
    """With the faint JPEG grid of the faces that detectors are calibrated on. Without it, real faces score higher."""
    return decode(encode(face))


class Prefilter(BaseModel):
    """A slight blur and then JPEG. It replaces the finest traces of a video's own camera and codec with its own."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    blur_px: PositiveFloat  # the Gaussian's sigma
    jpeg_quality: Annotated[int, Field(ge=1, le=100)]

    def __call__(self, face: np.ndarray) -> np.ndarray:
        blurred = cv2.GaussianBlur(face, (0, 0), self.blur_px)
        return decode(encode(blurred, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality]))
