import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import CheckpointError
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


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with safe_open(SHIPPED, "pt") as file:
        metadata = json.loads(file.metadata()["blinktrace"]) | {"format": 99}
    save_file(load_file(SHIPPED), tmp_path / "new.safetensors", {"blinktrace": json.dumps(metadata)})
    with pytest.raises(CheckpointError, match="Upgrade"):
        Checkpoint.load(tmp_path / "new.safetensors")
