"""Trains the eyelid network on the mesh's EAR in prepared data: python -m blinktrace_training.eyelids DATA OUT"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import save_file
from torch.nn.functional import smooth_l1_loss

from blinktrace.crops import EYE_DISTANCE, EYE_LINE, EYE_STRIP, SIDE
from blinktrace.eyelids import EyelidNet
from blinktrace_training.augment import draw_camera, draw_varied
from blinktrace_training.cache import Cache, Track

_MIN_EYE_DISTANCE_PX = 28  # on a smaller face the mesh is a poor teacher
_STILL_SHARE = 0.5  # stills have the variety of people, videos the blinks
_LOWERED_SHARE = 0.4  # of open eyes, those shut by warping: few people blink on video, and fewer behind glasses
_GLASSES_SHARE = 0.2
_SHUT_EAR, _LOW_EAR = 0.06, 0.2
# Indices into MediaPipe's face mesh: each eye's upper and lower lid, from corner to corner.
_LIDS = np.array(
    [
        [[33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]],
        [[362, 398, 384, 385, 386, 387, 388, 466, 263], [362, 382, 381, 380, 374, 373, 390, 249, 263]],
    ]
)
_BATCH = 64
_AGREEMENT = 6.0  # the weight of two views of one face agreeing, against each matching the mesh
_MESH_NOISE = 0.02


def train_eyelids(cache: Cache, out: Path, *, faces: int = 80_000, steps: int = 8_000) -> None:
    torch.manual_seed(0)
    strips, ears = (torch.from_numpy(array) for array in _examples(cache, faces, np.random.default_rng(0)))
    net = EyelidNet()
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for rows in torch.randint(faces, (steps, _BATCH)):
        found = net(strips[rows].flatten(0, 1)).view(-1, 2)
        error = smooth_l1_loss(found, ears[rows, None].expand_as(found), beta=_MESH_NOISE)
        disagreement = smooth_l1_loss(found[:, 0], found[:, 1], beta=_MESH_NOISE)
        optimiser.zero_grad()
        (error + _AGREEMENT * disagreement).backward()
        optimiser.step()
        schedule.step()
    save_file({name: tensor.contiguous() for name, tensor in net.state_dict().items()}, out)


def strip_of(face: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(EYE_STRIP.cut(face), cv2.COLOR_RGB2GRAY)


def lower_lids(face: np.ndarray, landmarks: np.ndarray, shut: float, rng: Generator) -> np.ndarray:
    """Draws the upper lids down over the share `shut` of the eyes."""
    rows, columns = np.mgrid[:SIDE, :SIDE].astype(np.float32)
    source, reach_px, margin_px = rows, rng.uniform(5, 14), rng.uniform(-2, 4)
    for lids in landmarks[_LIDS].astype(float):
        upper, lower = (np.interp(columns[0], *lid[lid[:, 0].argsort()].T) for lid in lids)
        gap = np.maximum(lower - upper, 0)
        top, edge = upper - reach_px, upper + shut * gap
        stretched = top + (rows - top) * (reach_px - margin_px * np.minimum(gap / 4, 1)) / (edge - top)
        source = np.where((top < rows) & (rows < edge) & (gap > 0), stretched, source)
    return cv2.remap(face, columns, source.astype(np.float32), cv2.INTER_LINEAR)


def _with_glasses(face: np.ndarray, rng: Generator) -> np.ndarray:
    """Two rims and a reflection in each lens."""
    drawn, grey, thickness = face.copy(), [int(255 * rng.random() ** 2)] * 3, int(rng.integers(1, 6))
    axes, drop = rng.integers([28, 13], [40, 30]).tolist(), rng.integers(-2, 10)
    for side in (-1, 1):
        centre = np.array([SIDE + side * EYE_DISTANCE, 2 * (EYE_LINE + drop)]) // 2
        cv2.ellipse(drawn, centre.tolist(), axes, 0, 0, 360, grey, thickness, cv2.LINE_AA)
        glint, size = centre + rng.integers([-28, -14], [28, 14]), rng.integers(1, 7, 2)
        cv2.ellipse(drawn, glint.tolist(), size.tolist(), rng.uniform(0, 180), 0, 360, [255] * 3, -1, cv2.LINE_AA)
    opacity = rng.uniform(0.4, 1)
    return cv2.addWeighted(drawn, opacity, face, 1 - opacity, 0)


def _examples(cache: Cache, count: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two augmented strips (count, 2, height, width) of each face drawn, and its EAR."""
    faces, chances = _faces(cache)
    strips, ears = [], []
    for index in rng.choice(len(faces), count, p=chances):
        track, step = faces[index]
        face, ear = track.face(step), track.ear[step]
        if ear > _LOW_EAR and rng.random() < _LOWERED_SHARE:
            shut = min(rng.uniform(0.1, 1.3), 1)
            face, ear = lower_lids(face, track.landmarks[step], shut, rng), ear + shut * (_SHUT_EAR - ear)
        face = _with_glasses(face, rng) if rng.random() < _GLASSES_SHARE else face
        strips.append([strip_of(draw(rng)(face)) for draw in (draw_camera, draw_varied)])
        ears.append(ear)
    return np.array(strips), np.array(ears, np.float32)


def _faces(cache: Cache) -> tuple[list[tuple[Track, int]], np.ndarray]:
    """Each step of the train split, and its chance: even among people, and higher where the lids are low."""
    tracks = [(entry.item, cache.track(entry)) for entry in cache.entries if entry.item.split == "train"]
    tracks = [(item, track) for item, track in tracks if np.median(track.eye_distance_px) >= _MIN_EYE_DISTANCE_PX]
    files = Counter((item.group, item.is_still) for item, _ in tracks)
    chances = np.concatenate(
        [(1 + 30 * (_LOW_EAR - t.ear.astype(float)).clip(0)) / len(t) / files[i.group, i.is_still] for i, t in tracks]
    )
    still = np.concatenate([np.full(len(track), item.is_still) for item, track in tracks])
    for kind, share in ((still, _STILL_SHARE), (~still, 1 - _STILL_SHARE)):
        chances[kind] = share * chances[kind] / chances[kind].sum()
    return [(track, step) for _, track in tracks for step in range(len(track))], chances / chances.sum()


if __name__ == "__main__":
    train_eyelids(Cache.open(Path(sys.argv[1])), Path(sys.argv[2]))
