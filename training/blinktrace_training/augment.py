"""Augmentations of aligned faces. One draw serves a whole clip, and both clips of a real/fake pair."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from blinktrace import crops
from blinktrace.crops import SIDE

Change = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Augmentation:
    changes: list[Change]
    mirrored: bool = False

    def __call__(self, face: np.ndarray) -> np.ndarray:
        for change in self.changes:
            face = change(face)
        return cv2.flip(face, 1) if self.mirrored else face


def draw_none(_: Generator) -> Augmentation:
    return Augmentation([])


def draw_gentle(rng: Generator) -> Augmentation:
    return Augmentation([colour(rng, 0.7)], rng.random() < 0.5)


def draw_plan(rng: Generator) -> Augmentation:
    """The research plan's: flip, colour jitter, noise, and JPEG at 70 to 100."""
    changes = [colour(rng, 1), _noise(rng, rng.uniform(0, 5)), _codec(".jpg", int(rng.integers(70, 101)))]
    return Augmentation(changes, rng.random() < 0.5)


def draw_camera(rng: Generator) -> Augmentation:
    """What happens between a face and our crop, in that order, so that none of it comes to mean fake."""
    scale = float(np.exp(rng.uniform(np.log(0.28), 0))) if rng.random() < 0.45 else 1.0
    mildness = 1 - scale  # a small face keeps its evidence only under gentler compression
    chances: list[tuple[float, Change]] = [
        (0.7, colour(rng, 1)),
        (0.15, _lighting(rng)),
        (0.10, _smooth_skin(rng)),
        (0.08, _blur_background(rng)),
        (0.08, _cover(rng)),
        (0.10, _blur(rng)),
        (scale < 1, resize(round(SIDE * scale))),
        (0.10, _dim(rng.uniform(0.25, 0.6))),
        (0.22, _noise(rng, rng.uniform(1, 8))),
        (0.20, sharpen(rng.uniform(0.3, 1.5), rng.uniform(0.7, 2))),
        (0.55, _codec(str(rng.choice([".jpg", ".webp"])), int(rng.uniform(25 + 35 * mildness, 95)))),
        (1, _realign(rng)),
        (0.15, _leave_frame(rng)),
    ]
    return _by_chance(rng, chances)


def draw_light(rng: Generator) -> Augmentation:
    chances: list[tuple[float, Change]] = [
        (0.7, colour(rng, 0.8)),
        (0.3, resize(round(SIDE * rng.uniform(0.4, 1)))),
        (0.15, sharpen(rng.uniform(0.3, 1.2), rng.uniform(0.7, 1.5))),
        (0.5, _codec(".jpg", int(rng.uniform(45, 98)))),
        (1, _realign(rng)),
        (0.15, _leave_frame(rng)),
    ]
    return _by_chance(rng, chances)


def draw_varied(rng: Generator) -> Augmentation:
    """Degrading every face hides the faint traces, and leaves only the people to learn."""
    return (draw_gentle, draw_light, draw_camera)[rng.choice(3, p=[0.35, 0.37, 0.28])](rng)


AUGMENTATIONS = {"none": draw_none, "plan": draw_plan, "camera": draw_camera, "varied": draw_varied}


def _by_chance(rng: Generator, chances: list[tuple[float, Change]]) -> Augmentation:
    return Augmentation([change for chance, change in chances if rng.random() < chance], rng.random() < 0.5)


def colour(rng: Generator, strength: float) -> Change:
    """Saturation, white balance, contrast, brightness and gamma."""
    saturation = 1 + strength * rng.uniform(-0.4, 0.3)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([[0.299, 0.587, 0.114]] * 3)
    contrast = 1 + strength * rng.uniform(-0.25, 0.2)
    mix *= contrast * (1 + strength * rng.uniform(-0.07, 0.07, (3, 1)))
    matrix = np.column_stack([mix, np.full(3, 110 * (1 - contrast) + strength * rng.uniform(-20, 20))])
    curve = np.rint(255 * np.linspace(0, 1, 256) ** np.exp(strength * rng.uniform(-0.25, 0.25))).astype(np.uint8)
    return lambda face: cv2.LUT(cv2.transform(face, matrix), curve)


def sharpen(amount: float, sigma: float) -> Change:
    return lambda face: cv2.addWeighted(face, 1 + amount, cv2.GaussianBlur(face, (0, 0), sigma), -amount, 0)


def resize(side: int, enlarge_with: int = cv2.INTER_CUBIC) -> Change:
    return lambda face: cv2.resize(
        face, (side, side), interpolation=cv2.INTER_AREA if side < len(face) else enlarge_with
    )


def mix(front: np.ndarray, back: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return cv2.blendLinear(front, back, mask, 1 - mask)


def smooth_field(rng: Generator, cells: int, channels: int = 1) -> np.ndarray:
    """Normal noise that varies over about `SIDE / cells` pixels."""
    coarse = rng.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _lighting(rng: Generator) -> Change:
    gain = np.exp(0.2 * smooth_field(rng, 2)[..., None] + 0.04 * smooth_field(rng, 2, 3))
    return lambda face: cv2.convertScaleAbs(face * gain)


def oval(radii: tuple[float, float], feather: float) -> np.ndarray:
    y, x = np.ogrid[:SIDE, :SIDE]
    distance = np.hypot((x - SIDE / 2) / radii[0], (y - SIDE / 2 + 10) / radii[1])
    return np.clip((1 - distance) / feather + 0.5, 0, 1).astype(np.float32)


def _smooth_skin(rng: Generator) -> Change:
    tolerance, amount = rng.uniform(12, 40), rng.uniform(0.6, 1)
    return lambda face: cv2.addWeighted(cv2.bilateralFilter(face, 9, tolerance, 4), amount, face, 1 - amount, 0)


def _blur_background(rng: Generator) -> Change:
    radii, sigma = (rng.uniform(98, 115), rng.uniform(135, 165)), rng.uniform(3, 8)
    return lambda face: mix(face, cv2.GaussianBlur(face, (0, 0), sigma), oval(radii, 0.08))


def _cover(rng: Generator) -> Change:
    """A microphone, a hand or a caption."""
    centre, axes = rng.integers(0, SIDE, 2).tolist(), rng.integers(6, 45, 2).tolist()
    angle, tint = rng.uniform(0, 180), rng.integers(0, 256, 3).tolist()
    return lambda face: cv2.ellipse(face.copy(), centre, axes, angle, 0, 360, tint, -1, cv2.LINE_AA)


def _blur(rng: Generator) -> Change:
    """Soft focus, or motion when one axis is much longer."""
    sigma_x, sigma_y = rng.uniform(0.4, 2.2, 2)
    return lambda face: cv2.GaussianBlur(face, (0, 0), sigma_x, sigmaY=sigma_y)


def _dim(gain: float) -> Change:
    return lambda face: cv2.convertScaleAbs(face, alpha=gain)


def _noise(rng: Generator, sigma: float) -> Change:
    channels = int(rng.choice([1, 3]))

    def change(face: np.ndarray) -> np.ndarray:
        noisy = face + np.float32(sigma) * rng.standard_normal((*face.shape[:2], channels), np.float32)
        return cv2.convertScaleAbs(noisy.clip(0, 255))

    return change


def _codec(suffix: str, quality: int) -> Change:
    """WebP is a VP8 key frame: it smooths and blocks as video codecs do."""
    flag = cv2.IMWRITE_WEBP_QUALITY if suffix == ".webp" else cv2.IMWRITE_JPEG_QUALITY
    return lambda face: np.asarray(
        cv2.imdecode(cv2.imencode(suffix, face[..., ::-1], [flag, quality])[1], cv2.IMREAD_COLOR_RGB)
    )


def _realign(rng: Generator) -> Change:
    """Back to full size, with the small errors of alignment."""
    target = SIDE / 2 + rng.uniform(-6, 6, 2)
    zoom, angle = rng.uniform(0.95, 1.14), rng.normal(0, 0.04)

    def change(face: np.ndarray) -> np.ndarray:
        matrix = crops.similarity(np.full(2, len(face) / 2), target, zoom * SIDE / len(face), angle)
        return cv2.warpAffine(face, matrix[:2], (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    return change


def _leave_frame(rng: Generator) -> Change:
    """A face at the edge of the picture, as in tightly cropped stills."""
    top, bottom, left, right = (rng.integers(0, [20, 36, 24, 24]) * (rng.random(4) < 0.6)).tolist()
    return lambda face: cv2.copyMakeBorder(
        face[top : SIDE - bottom, left : SIDE - right], top, bottom, left, right, cv2.BORDER_REPLICATE
    )
