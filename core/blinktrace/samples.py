"""What is known of one face at one step. This is all that passes from faces to blinks and detectors."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class FaceSample:
    track: int
    time_s: float
    face: np.ndarray  # (SIDE, SIDE, 3) RGB, levelled
    landmarks: np.ndarray  # (468, 3) in the pixels of `face`
    to_frame: np.ndarray  # 3x3, from `face` to the frame
    ear: float  # of the mesh, which is what detectors read
    box: tuple[float, float, float, float]  # x, y, width, height as fractions of the frame
    eye_distance_px: float  # in the frame
    eye_strips: tuple[tuple[float, np.ndarray], ...] = ()  # with their times, from after the last step up to this one


@dataclass(frozen=True)
class Step:
    """One tick of the 10 Hz clock, with every face seen at it."""

    time_s: float
    frame_size: tuple[int, int]
    samples: list[FaceSample]
    overview: np.ndarray | None  # the frame in a few pixels, when it showed no face
