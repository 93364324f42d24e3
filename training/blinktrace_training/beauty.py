"""Beauty filters, for the probes that learn to recognise them."""

import cv2
import numpy as np
from numpy.random import Generator

from blinktrace import jpeg
from blinktrace.crops import SIDE
from blinktrace_training import augment
from blinktrace_training.augment import Change


def draw_filter(rng: Generator) -> Change:
    """Over the face or the whole picture. It ends in JPEG, as prepared faces do, or that would give it away."""
    smooth = (_guided if rng.random() < 0.5 else _bilateral)(2 * int(rng.integers(3, 8)) + 1, rng.uniform(10, 30))
    radii = (rng.uniform(75, 105), rng.uniform(100, 135)) if rng.random() < 0.65 else (SIDE, SIDE)
    mask = np.float32(rng.uniform(0.7, 1)) * augment.oval(radii, rng.uniform(0.1, 0.4))
    return lambda face: jpeg.as_prepared(augment.mix(smooth(face), face, mask))


def _bilateral(width_px: int, tolerance: float) -> Change:
    return lambda face: cv2.bilateralFilter(face, width_px, 3 * tolerance, width_px / 2)  # it sums the channels


def _guided(width_px: int, tolerance: float) -> Change:
    """He et al., 2010."""
    box = (width_px, width_px)

    def change(face: np.ndarray) -> np.ndarray:
        pixels = face.astype(np.float32)
        mean = cv2.blur(pixels, box)
        variance = cv2.blur(pixels**2, box) - mean**2
        kept = variance / (variance + tolerance**2)
        return cv2.convertScaleAbs(cv2.blur(kept, box) * pixels + cv2.blur(mean - kept * mean, box))

    return change
