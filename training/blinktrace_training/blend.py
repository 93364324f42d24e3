"""Pseudo-fakes: part of a real face is altered, or taken from someone else, and blended back.

After self-blended images (Shiohara and Yamasaki, 2022) and Face X-ray (Li et al., 2020). They teach the
traces that all face swaps share, whichever tool made them. One draw is replayed over a clip, and drifts.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from blinktrace import crops
from blinktrace.clips import Clip
from blinktrace.crops import SIDE
from blinktrace_training import augment
from blinktrace_training.augment import Change

# Mesh points whose convex hull is the region that a kind of tool replaces.
_BROWS = [70, 105, 107, 336, 334, 300]
_REGIONS = {
    "whole": [10, 67, 297, 21, 251, 234, 454, 132, 361, 172, 397, 149, 378, 152],
    "below_brows": [*_BROWS, 234, 454, 132, 361, 172, 397, 149, 378, 152],
    "inner": [*_BROWS, 116, 345, 214, 434, 200],
    "jaw": [195, 123, 352, 132, 361, 172, 397, 149, 378, 152],
    "mouth": [2, 205, 425, 214, 434, 211, 431, 199],
}
_REGION_SHARES = [0.2, 0.3, 0.25, 0.15, 0.1]
_ANCHORS = [33, 133, 362, 263, 105, 334, 168, 1, 98, 327, 61, 291, 0, 17, 13, 14, 152, 234, 454, 172, 397, 10]
_GRID = np.stack(np.meshgrid(np.arange(SIDE), np.arange(SIDE)), -1).astype(np.float32)


@dataclass(frozen=True)
class Blend:
    clip: Clip
    mouth_only: bool


def blend(clip: Clip, donors: list[Clip], rng: Generator) -> Blend:
    """With `donors`, the one whose pose is nearest lends its first face; otherwise the face is its own source."""
    region = str(rng.choice(list(_REGIONS), p=_REGION_SHARES))
    donor = min(donors, key=lambda d: np.abs(d.landmarks[0] - clip.landmarks[0])[_ANCHORS].sum(), default=None)
    retexture = _retexture(rng, donor is not None)
    recolour = augment.colour(rng, rng.uniform(0.1, 0.75 if donor is None else 0.3))
    # Usually the pasted part is the altered one. Sometimes the rest is, so the pasted part is the sharper.
    alter_rest = rng.random() < 0.3
    offset, zoom = rng.normal(0, 2, 2), rng.uniform(0.97, 1.04)
    warp = rng.uniform(0, 1.8) * augment.smooth_field(rng, int(rng.integers(4, 9)), 2)
    outline = _GRID + rng.uniform(0, 5) * augment.smooth_field(rng, 6, 2)
    shrink, feather = rng.uniform(0.86, 1.02), float(np.exp(rng.uniform(np.log(1.5), np.log(10))))
    strength = 1.0 if donor is not None or rng.random() < 0.6 else rng.uniform(0.5, 1)
    drift = rng.uniform(0, 0.8)

    faces = []
    for face, landmarks in zip(clip.faces, clip.landmarks, strict=True):
        mask = _mask(landmarks[_REGIONS[region]], outline, shrink, feather)
        if donor is None:
            moved = (_GRID - SIDE / 2) / zoom + SIDE / 2 + warp + offset + rng.normal(0, drift, 2)
            source = _remap(face, moved)
        else:
            fitted = _remap(donor.faces[0], _thin_plate(landmarks[_ANCHORS], donor.landmarks[0][_ANCHORS]))
            source = _match_colour(fitted, face, mask, feather)
        source = cv2.convertScaleAbs(recolour(source), alpha=1 + rng.normal(0, 0.015 * drift))
        source, rest = (source, retexture(face)) if alter_rest else (retexture(source), face)
        faces.append(augment.mix(source, rest, mask * np.float32(strength)))
    return Blend(Clip(faces, clip.ear, clip.landmarks), mouth_only=region in ("jaw", "mouth"))


def _retexture(rng: Generator, may_keep: bool) -> Change:
    """What a generator does to detail: lose it, exaggerate it, or lose it and have a restorer redraw the edges."""
    shrink = augment.resize(int(SIDE / rng.uniform(1.5, 4)))
    enlarge = augment.resize(SIDE, int(rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4])))
    sharpen = augment.sharpen(rng.uniform(0.5, 1.8), rng.uniform(0.8, 2.2))
    tolerance = rng.uniform(15, 45)
    choices: list[Change] = [
        lambda face: enlarge(shrink(face)),
        lambda face: sharpen(enlarge(shrink(face))),
        sharpen,
        lambda face: sharpen(cv2.bilateralFilter(face, 7, tolerance, 3)),
    ]
    return (lambda face: face) if may_keep and rng.random() < 0.5 else choices[rng.integers(len(choices))]


def _mask(points: np.ndarray, outline: np.ndarray, shrink: float, feather: float) -> np.ndarray:
    hull = cv2.convexHull(np.rint(points.mean(0) + shrink * (points - points.mean(0))).astype(np.int32))
    mask = cv2.fillConvexPoly(np.zeros((SIDE, SIDE), np.float32), hull, (1.0,))
    return cv2.GaussianBlur(cv2.remap(mask, outline, None, cv2.INTER_LINEAR), (0, 0), feather).clip(0, 1)


def _remap(face: np.ndarray, sources: np.ndarray) -> np.ndarray:
    return cv2.remap(face, sources.astype(np.float32), None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _thin_plate(targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """For each pixel, where to read so that `sources` land on `targets`."""
    from scipy.interpolate import RBFInterpolator  # slow to import, and most recipes blend nothing

    cells = crops.SIDE // 8
    centres = cv2.resize(_GRID, (cells, cells), interpolation=cv2.INTER_AREA).reshape(-1, 2)
    moves = RBFInterpolator(targets, sources - targets, smoothing=300)(centres).reshape(cells, cells, 2)
    return _GRID + cv2.resize(moves.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _match_colour(source: np.ndarray, face: np.ndarray, mask: np.ndarray, feather: float) -> np.ndarray:
    """Gives `source` the broad light and colour that `face` has under the mask."""

    def broad(image: np.ndarray) -> np.ndarray:
        small = cv2.resize(image * (mask[..., None] + 0.02), (28, 28), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small, (0, 0), 1.5 + 8 / feather) + 1

    return cv2.convertScaleAbs(source * cv2.resize(broad(face) / broad(source), (SIDE, SIDE)))
