from dataclasses import replace

import cv2
import numpy as np
import pytest

from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.video import Video
from blinktrace_training.cache import Cache, Entry, Track, track_path
from blinktrace_training.items import Item

TINY = """
extends: smoke
pretrained: false
model: {window: 4, eye_blocks: 1, eye_size: [16, 48], face_backbone: test_resnet, face_size: 32,
        face_every: 2, frame_votes: true}
data: {augment: camera, blend_share: 0.3}
phases:
  main: null
  frames: {epochs: 2, samples: 24, batch: 8, steps_per_clip: 1, train: [encoders.*, votes.*], optimiser: muon,
           average: 0.9, loss: {clip: 0, frames: 1}}
  clips: {epochs: 2, samples: 12, batch: 4, loss: {adversarial: 0.5, attention: 0.1, blink: 0.05}, attack: {steps: 2}}
"""


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "tiny.yaml"
    path.write_text(TINY)
    return path


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, face_video):
    """Nine scenes cut from one portrait video. Their "fakes" are tinted green, which any model can learn."""
    with Video(face_video) as video:
        samples = [step.samples[0] for step in follow_faces(video.frames(), FaceMesh())]
    folder, entries = tmp_path_factory.mktemp("prepared"), []
    (folder / "tracks").mkdir()
    for scene in range(9):
        for label, tint in enumerate([(0, 0, 0), (0, 90, 0)]):
            steps = [replace(s, face=cv2.add(s.face, np.full_like(s.face, tint))) for s in samples[4 * scene :][:6]]
            split, key = ("train", "val", "test")[scene % 3], f"{scene}-{label}"
            Track.of(steps).save(track_path(folder, key))
            entries.append(Entry(Item(f"/{key}.mp4", label, split, f"g{scene}", "tints", "green", f"s{scene}"), key))
    Cache(folder, entries, []).save()
    return folder
