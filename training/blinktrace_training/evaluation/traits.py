"""Properties of a real video that its score should not follow, measured on its cached face."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from blinktrace_training.cache import Track
from blinktrace_training.evaluation.results import Result

SKIN_TONES = {"light, ITA over 41": 41, "intermediate, ITA 10 to 41": 10, "dark, ITA under 10": -math.inf}
_CHEEKS = (50, 280)  # mesh points
_CHEEK_SIDE_PX = 15
_STEPS_READ = 4


@dataclass(frozen=True)
class Traits:
    ita_degrees: float
    face_size_px: float  # between the eyes
    sharpness: float
    resolution_px: float
    bit_rate_kbps: float

    @classmethod
    def of(cls, result: Result, track: Track) -> Self:
        steps = np.unique(np.linspace(0, len(track) - 1, _STEPS_READ).astype(int))
        faces = [track.face(step) for step in steps]
        greys = [cv2.cvtColor(face, cv2.COLOR_RGB2GRAY) for face in faces]
        duration_s = result.outcome.duration_s
        return cls(
            float(np.median([ita(face, track.landmarks[step]) for face, step in zip(faces, steps, strict=True)])),
            float(np.median(track.eye_distance_px)),
            float(np.median([cv2.Laplacian(grey, cv2.CV_32F).var() for grey in greys])),
            result.outcome.shorter_side_px or math.nan,
            Path(result.item.path).stat().st_size * 8e-3 / duration_s if duration_s else math.nan,
        )

    @property
    def skin_tone(self) -> str:
        return next(name for name, floor in SKIN_TONES.items() if self.ita_degrees > floor)


def ita(face: np.ndarray, landmarks: np.ndarray) -> float:
    """The individual typology angle of the cheeks (Chardon et al., 1991). It reads the lighting as well as the skin."""
    size = (_CHEEK_SIDE_PX, _CHEEK_SIDE_PX)
    cheeks = np.vstack([cv2.getRectSubPix(face, size, landmarks[point, :2].tolist()) for point in _CHEEKS])
    lightness, _, yellowness = np.median(cv2.cvtColor(cheeks.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), axis=(0, 1))
    return math.degrees(math.atan2(lightness - 50, max(yellowness, 1e-3)))  # blue light must not turn the angle round
