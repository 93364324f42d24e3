"""From a video's stored Y'CbCr values to the 8-bit RGB that an ordinary screen shows."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

# The numbers are those of ITU-T H.273, which FFmpeg uses too.
_RED_BLUE_WEIGHTS = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601_WEIGHTS = (0.299, 0.114)
_PQ, _HLG = 16, 18
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_REFERENCE_WHITE_NITS = 203  # ITU-R BT.2408
_TOP = 2**16 - 1  # the last entry of a table
_TABLE_WHITE = _TOP / 1.5  # in the table of `_shown`


@dataclass(frozen=True)
class Colour:
    """How a frame's samples are to be read."""

    matrix: int
    transfer: int
    full_range: bool
    bits: int

    def to_rgb(self, ycbcr: np.ndarray) -> np.ndarray:
        if self.transfer in (_PQ, _HLG):
            return _tone_mapped(cv2.transform(ycbcr.astype(np.uint16), self._to_unit_rgb * _TOP), self.transfer)
        return cv2.convertScaleAbs(cv2.transform(ycbcr, self._to_unit_rgb * 255))

    @cached_property
    def _to_unit_rgb(self) -> np.ndarray:
        red, blue = _RED_BLUE_WEIGHTS.get(self.matrix, _BT601_WEIGHTS)
        rgb_to_luma = np.array([red, 1 - red - blue, blue])
        forward = np.stack(
            [rgb_to_luma, ([0, 0, 1] - rgb_to_luma) / (2 - 2 * blue), ([1, 0, 0] - rgb_to_luma) / (2 - 2 * red)]
        )
        span, zero = ([255] * 3, [0, 128, 128]) if self.full_range else ([219, 224, 224], [16, 128, 128])
        depth = 2 ** (self.bits - 8)
        inverse = np.linalg.inv(forward) / (np.array(span) * depth)
        return np.column_stack([inverse, -inverse @ (np.array(zero) * depth)])


def _tone_mapped(signal: np.ndarray, transfer: int) -> np.ndarray:
    """HDR has room for a face that is brighter than white. It is exposed as a camera would, or it would be blank."""
    light = cv2.transform(_light(transfer).take(signal), _BT2020_TO_BT709)
    margin = len(light) // 4
    middle = light[margin:-margin:4, margin:-margin:4].max(-1)
    white = max(float(np.quantile(middle, 0.98)), 1)
    return _shown().take((light * (_TABLE_WHITE / white)).clip(0, _TOP).astype(np.uint16))


@cache
def _light(transfer: int) -> np.ndarray:
    """For each ITU-R BT.2100 signal, the display's light, with 1 at reference white."""
    signal = np.linspace(0, 1, _TOP + 1)
    if transfer == _HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    else:
        root = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)
    return (nits / _REFERENCE_WHITE_NITS).astype(np.float32)


@cache
def _shown() -> np.ndarray:
    """For each light, its 8-bit BT.709 value, with the highlights rolled off."""
    light, knee = np.arange(_TOP + 1) / _TABLE_WHITE, 0.8
    light = np.where(light < knee, light, knee + (1 - knee) * np.tanh((light - knee) / (1 - knee)))
    return np.rint(255 * light ** (1 / 2.4)).astype(np.uint8)
