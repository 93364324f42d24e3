"""Ways in which footage is degraded: graded ones for curves, and everyday ones that must not make a real video FAKE."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from blinktrace.report import Box
from blinktrace_training.evaluation.reencode import RGB_TO_YUV, Encoding, h264, reencode

_LUMA_AND_CHROMA = np.array([1, 0.5, 0.5], np.float32)
_BLACK = np.array([16, 128, 128], np.float32)


class Shot:
    """What an alteration knows of its video: where the face is, and a seeded source of noise."""

    def __init__(self, boxes: Sequence[Box], seed: int) -> None:
        self._boxes = boxes
        self._rng = np.random.default_rng(seed)
        self._grain = np.empty(0, np.float32)
        self.time_s = 0.0

    def noise(self, height: int, width: int) -> np.ndarray:
        """Gaussian: 1 in luma, half in chroma. Drawing it afresh for each frame would cost more than the analysis."""
        size = height * width
        if len(self._grain) < 2 * size:
            self._grain = self._rng.standard_normal((2 * size, 3), np.float32) * _LUMA_AND_CHROMA
        start = self._rng.integers(size)
        return self._grain[start : start + size].reshape(height, width, 3)

    def face(self, picture: np.ndarray) -> tuple[float, float, float, float]:
        """Its centre, width and height in pixels. With no face known, the middle of the picture."""
        height, width = picture.shape[:2]
        if not self._boxes:
            return width / 2, height / 2, width / 3, height / 2
        rows = np.array([[b.time_s, b.x + b.width / 2, b.y + b.height / 2, b.width, b.height] for b in self._boxes])
        x, y, w, h = (float(np.interp(self.time_s, rows[:, 0], column)) for column in rows.T[1:])
        return x * width, y * height, w * width, h * height

    def usual_face_width(self, picture: np.ndarray) -> float:
        """In pixels, and the same for every frame."""
        return float(np.median([box.width for box in self._boxes] or [1 / 3])) * picture.shape[1]


def _unchanged(picture: np.ndarray, shot: Shot) -> np.ndarray:
    return picture


@dataclass(frozen=True)
class Condition:
    family: str
    level: str = ""
    alter: Callable[[np.ndarray, Shot], np.ndarray] = _unchanged
    encoding: Encoding = h264(18)  # noqa: RUF009 (frozen)

    @property
    def name(self) -> str:
        return f"{self.family}: {self.level}" if self.level else self.family

    def apply(self, source: str, stem: Path, boxes: Sequence[Box], seed: int) -> Path:
        shot = Shot(boxes, seed)

        def alter(picture: np.ndarray, time_s: float) -> np.ndarray:
            shot.time_s = time_s
            return self.alter(picture, shot)

        return reencode(source, stem, alter, self.encoding)


def _bytes(picture: np.ndarray) -> np.ndarray:
    return np.rint(picture).clip(0, 255).astype(np.uint8)


def _scaled(factor: float, picture: np.ndarray, shot: Shot) -> np.ndarray:
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def _blurred(sigma_px: float, picture: np.ndarray, shot: Shot) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma_px)


def _noisy(sigma: float, picture: np.ndarray, shot: Shot) -> np.ndarray:
    return _bytes(picture + sigma * shot.noise(*picture.shape[:2]))


def _through_webcam(gain: float, sigma: float, picture: np.ndarray, shot: Shot) -> np.ndarray:
    """A small sensor's noise is coarser than a pixel, once the camera has interpolated its colours."""
    height, width = picture.shape[:2]
    coarse = cv2.resize(shot.noise(height * 2 // 3, width * 2 // 3), (width, height), interpolation=cv2.INTER_CUBIC)
    return _bytes(_BLACK + gain * (picture - _BLACK) + sigma * coarse)


def _faded(contrast: float, black: tuple[int, int, int], picture: np.ndarray, shot: Shot) -> np.ndarray:
    return _bytes(np.array(black, np.float32) + contrast * (picture - _BLACK))


def _lit_red(picture: np.ndarray, shot: Shot) -> np.ndarray:
    red_light = np.diag([1, 0.5, 0.5])
    return _bytes(_BLACK + cv2.transform(picture - _BLACK, RGB_TO_YUV @ red_light @ np.linalg.inv(RGB_TO_YUV)))


def _unsteadily_lit(picture: np.ndarray, shot: Shot) -> np.ndarray:
    """Exposure and white balance that hunt, and the bands of a flickering lamp as they roll down the picture."""
    turn, rows = 2 * np.pi * shot.time_s, np.linspace(0, 1, len(picture))[:, None, None]
    gain = 1 + 0.03 * np.sin(1.3 * turn) + 0.015 * np.sin(6 * np.pi * rows - 2.1 * turn)
    return _bytes(_BLACK + gain * (picture - _BLACK) + np.sin(0.9 * turn) * np.array([0, 1.5, -1.5]))


def _skin_smoothed(picture: np.ndarray, shot: Shot) -> np.ndarray:
    """A beauty filter: it keeps edges, and removes most of the texture inside the face."""
    x, y, width, height = shot.face(picture)
    around = np.s_[max(int(y - height), 0) : int(y + height) + 1, max(int(x - width), 0) : int(x + width) + 1]
    smooth = picture.copy()
    smooth[around] = cv2.bilateralFilter(picture[around], min(max(round(width / 18), 5), 15), 25, width / 30)
    mask = 0.85 * _soft_mask(picture, width, [(x, y - 0.05 * height, 0.55 * width, 0.62 * height)])
    return cv2.blendLinear(smooth, picture, mask, 1 - mask)


def _background_blurred(picture: np.ndarray, shot: Shot) -> np.ndarray:
    """A video call's blur, with an outline that cuts close to the head as theirs do."""
    x, y, width, height = shot.face(picture)
    head, body = (x, y - 0.12 * height, 0.64 * width, 0.75 * height), (x, y + 3.5 * height, 1.9 * width, 3 * height)
    mask = _soft_mask(picture, width, [head, body])
    return cv2.blendLinear(picture, _box_blurred(picture, width / 6), mask, 1 - mask)


def _soft_mask(picture: np.ndarray, face_px: float, ellipses: list[tuple[float, float, float, float]]) -> np.ndarray:
    mask = np.zeros(picture.shape[:2], np.float32)
    for x, y, half_width, half_height in ellipses:
        cv2.ellipse(mask, ((x, y), (2 * half_width, 2 * half_height), 0), 1, -1)
    return _box_blurred(mask, face_px / 16)


def _box_blurred(image: np.ndarray, side_px: float) -> np.ndarray:
    box = (int(side_px) | 1,) * 2
    return cv2.blur(cv2.blur(image, box), box)


def _within(shorter_side_px: int, picture: np.ndarray, shot: Shot) -> np.ndarray:
    return _scaled(min(shorter_side_px / min(picture.shape[:2]), 1), picture, shot)


def _far_away(picture: np.ndarray, shot: Shot) -> np.ndarray:
    return _scaled(min(60 / shot.usual_face_width(picture), 1), picture, shot)


_MESSENGER = h264(28, profile="baseline", maxrate="800k", bufsize="1600k")
_RECORDER = Encoding("libvpx", ".webm", {"b": "1M", "deadline": "realtime", "cpu-used": "-6", "lag-in-frames": "0"})

CURVES = (
    *(Condition("H.264 CRF", str(crf), encoding=h264(crf)) for crf in (23, 32, 40)),
    *(Condition("Scale", f"{factor:g}", partial(_scaled, factor)) for factor in (0.75, 0.5, 0.25)),
    *(Condition("Blur sigma (pixels)", str(sigma), partial(_blurred, sigma)) for sigma in (1, 2, 4)),
    *(Condition("Noise sigma (grey levels)", str(sigma), partial(_noisy, sigma)) for sigma in (4, 8, 16)),
)
EVERYDAY = (
    Condition("Webcam noise", alter=partial(_through_webcam, 1, 5), encoding=h264(23)),
    Condition("Low light", alter=partial(_through_webcam, 0.4, 4), encoding=h264(23)),
    Condition("Dim but clean", alter=partial(_faded, 0.3, (16, 128, 128)), encoding=h264(12)),
    Condition("Washed out", alter=partial(_faded, 0.35, (110, 128, 128)), encoding=h264(12)),
    Condition("Red light", alter=_lit_red, encoding=h264(18)),
    Condition("Unsteady light", alter=_unsteadily_lit, encoding=h264(23)),
    Condition("Skin smoothing", alter=_skin_smoothed, encoding=h264(23)),
    Condition("Background blur", alter=_background_blurred, encoding=h264(23)),
    Condition("Far from the camera", alter=_far_away, encoding=h264(12)),
    Condition("Messenger", alter=partial(_within, 480), encoding=_MESSENGER),
    Condition("MediaRecorder", alter=partial(_within, 720), encoding=_RECORDER),
)
