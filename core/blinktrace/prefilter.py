"""Evens out what a video's light, camera and codec did to a face, before a network sees it."""

from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from blinktrace import jpeg

_SHADOW, _HIGHLIGHT = 40, 200  # of 255; a typical training face spans 25 to 210
# Of red's, green's and blue's contrast over green's. Nine in ten training faces lie between them.
_LEAST_RATIOS, _MOST_RATIOS = (0.95, 1, 0.78), (1.48, 1, 1.04)


class Prefilter(BaseModel):
    """Ordinary light, a slight blur and then JPEG, which replaces the finest traces of a video's codec with its own."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    blur_px: PositiveFloat  # the Gaussian's sigma
    jpeg_quality: Annotated[int, Field(ge=1, le=100)]

    def __call__(self, face: np.ndarray) -> np.ndarray:
        blurred = cv2.GaussianBlur(relit(face), (0, 0), self.blur_px)
        return jpeg.decode(jpeg.encode(blurred, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality]))


def relit(face: np.ndarray) -> np.ndarray:
    """A dim, washed-out or strongly tinted face, brought within the usual range. Any other is unchanged.

    Its texture is too faint to survive JPEG, and a face without texture looks generated.
    """
    colours = middle_colours(face)
    contrasts, means = colours.std(1) + 0.5, colours.mean(1) + 0.5
    ratios = contrasts / contrasts[1]
    balance = ratios.clip(_LEAST_RATIOS, _MOST_RATIOS) / ratios
    balance *= means.max() / (balance * means).max()
    balanced, tail = balance[:, None] * colours, colours.shape[1] // 50
    shadow, highlight = np.sort(balanced.min(0))[tail], np.sort(balanced.max(0))[-tail]
    new_shadow, new_highlight = min(shadow, _SHADOW), max(highlight, _HIGHLIGHT)
    gain = (new_highlight - new_shadow) / max(highlight - shadow, 1)
    return cv2.transform(face, np.column_stack([np.diag(gain * balance), np.full(3, new_shadow - gain * shadow)]))


def middle_colours(face: np.ndarray) -> np.ndarray:
    """(3, N): from the brows to the mouth, averaged enough to lose a sensor's noise."""
    small = cv2.resize(face[44:180, 44:180], None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return small.reshape(-1, 3).T.astype(np.float32, order="C")
