from functools import cache

import cv2
import numpy as np
import pytest
from skimage import data

from blinktrace import crops
from blinktrace.samples import FaceSample
from blinktrace_training.cache import Cache, Entry, Track, track_path
from blinktrace_training.items import LABEL_NAMES, Item
from blinktrace_training.loop import train
from blinktrace_training.recipe import load_recipe

# By detector: its recipe, the options that shrink it, and the steps that each phase gets.
SMALL = {
    "lrcn_vit": ("aat_pgd", "{eye_backbone: test_vit, eye_size: [32, 80], eye_blocks: 1, window: 2}", 30),
    "cvit": ("cvit", "{size: 64, faces: 3, channels: 4, width: 32, depth: 1}", 60),
    "viper": ("viper", "{backbone: test_vit, size: 64, faces: 2, identity: test_resnet, identity_size: 32}", 30),
    "three_branch": ("three_branch", "{channels: 4}", 10),
    "inception": ("inception", "{backbone: test_resnet, size: 64, faces: 2, every: 2}", 50),
}


@pytest.fixture(scope="session")
def tinted(tmp_path_factory):
    """A prepared set in which each fake is its real with a blue patch over the face."""
    folder, rng, entries = tmp_path_factory.mktemp("tinted"), np.random.default_rng(0), []
    (folder / "tracks").mkdir()
    portrait = data.astronaut()
    for scene, split in enumerate(["train"] * 4 + ["val"] * 2 + ["test"] * 2):
        top, left = rng.integers(0, 40), rng.integers(90, 130)
        faces = [portrait[top + step :, left:][: crops.SIDE, : crops.SIDE].copy() for step in range(4)]
        for label, name in enumerate(LABEL_NAMES):
            samples = []
            for step, face in enumerate(faces):
                if label:
                    face[30:190, 40:180] = cv2.add(face[30:190, 40:180] // 2, (0, 0, 120, 0))
                landmarks = rng.uniform(0, crops.SIDE, (crops.MESH_POINTS, 3))
                samples.append(FaceSample(0, step / 10, face, landmarks, np.eye(3), 0.3, (0, 0, 1, 1), 80))
            key = f"{name}{scene}"
            item = Item(f"/{key}.mp4", label, split, str(scene), f"set{scene % 2}", name, str(scene))
            entries.append(Entry(item, key))
            Track.of(samples).save(track_path(folder, key))
    prepared = Cache(folder, entries, [])
    prepared.save()
    return prepared


@pytest.fixture(scope="session")
def trained(tinted, tmp_path_factory):
    """From a detector's name to the folder of a run of its own recipe, shrunk, through the one training loop."""

    @cache
    def run(name):
        recipe, options, steps = SMALL[name]
        budget = f"epochs: 1, batch: 4, samples: {4 * steps}, lr: 0.003, schedule: cosine, loss: {{adversarial: 0}}"
        overrides = [f"model={options}", "pretrained=false", "data.augment=none"]
        overrides += [f"phases.{phase}={{{budget}}}" for phase in load_recipe(recipe).phases]
        return train(load_recipe(recipe, overrides), tinted.folder, tmp_path_factory.mktemp(name), device="cpu")

    return run
