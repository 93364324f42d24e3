import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from blinktrace.checkpoint import Checkpoint
from blinktrace.clips import Clip
from blinktrace.errors import CheckpointError
from blinktrace.models import fake_logit
from blinktrace.weights import SHIPPED
from blinktrace_training.recipe import Phase, load_recipe


def test_the_shipped_checkpoint_is_small_and_says_how_it_was_trained():
    training = Checkpoint.load().metadata.training
    assert SHIPPED.stat().st_size <= 32e6
    assert training["data_hash"]
    phases = {}
    while training:
        phases, training = training["recipe"]["phases"] | phases, training.get("init")
    assert {name: Phase.model_validate(phase) for name, phase in phases.items()} == load_recipe("default").phases
    assert any(phase["loss"]["adversarial"] for phase in phases.values())


@pytest.mark.parametrize("fault", ["missing", "cut short", "one bit", "pickle", "another model"])
def test_a_bad_checkpoint_is_refused_by_name(tmp_path, fault):
    path, whole = tmp_path / "model.safetensors", bytearray(SHIPPED.read_bytes())
    if fault == "cut short":
        path.write_bytes(whole[:-100])
    elif fault == "one bit":
        whole[-5000] ^= 1
        path.write_bytes(whole)
    elif fault == "pickle":
        torch.save({"weight": torch.ones(2)}, path)
    elif fault == "another model":
        save_file({"weight": torch.ones(2)}, path)
    with pytest.raises(CheckpointError, match=r"model\.safetensors"):
        Checkpoint.load(path)


@pytest.mark.parametrize(
    ("version", "commit", "its_own_answer"),
    [(1, "06777d8", 0.4651), (2, "ed76819", 0.8285), (3, "570732f", 0.7485), (4, "fb2bf48", 0.6853)],
)
def test_a_released_checkpoint_scores_motion_in_full_steady_light_as_in_its_release(
    tmp_path, version, commit, its_own_answer
):
    show = ["git", "show", f"{commit}:core/blinktrace/weights/lrcn_vit.safetensors"]
    released = subprocess.run(show, cwd=Path(__file__).parent, capture_output=True, check=False)
    if released.returncode:
        pytest.skip("this copy has no git history")
    (tmp_path / "old.safetensors").write_bytes(released.stdout)
    checkpoint, rng = Checkpoint.load(tmp_path / "old.safetensors"), np.random.default_rng(0)
    faces = rng.integers(0, 256, (16, 224, 224, 3), np.uint8)
    steady = np.r_[:88, 136:224]
    faces[:, :, steady] = faces[0][:, steady]
    faces[:, :56], faces[:, 168:] = 10, 240
    clip = Clip(faces, rng.uniform(0.1, 0.3, 16), np.zeros((16, 468, 2)))
    with torch.no_grad():
        logit = fake_logit(checkpoint.detector(clip.batch(checkpoint.detector.streams))).item()
    assert checkpoint.metadata.format == version
    assert checkpoint.calibration.probability(logit) == pytest.approx(its_own_answer, abs=1e-3)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with safe_open(SHIPPED, "pt") as file:
        metadata = json.loads(file.metadata()["blinktrace"]) | {"format": 99}
    save_file(load_file(SHIPPED), tmp_path / "new.safetensors", {"blinktrace": json.dumps(metadata)})
    with pytest.raises(CheckpointError, match="Upgrade"):
        Checkpoint.load(tmp_path / "new.safetensors")
