import copy
import csv
import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from blinktrace import Analyzer
from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import DataError
from blinktrace.models import build_detector
from blinktrace_training import ablation, learner, loop
from blinktrace_training.cache import Cache
from blinktrace_training.dataset import Pairs
from blinktrace_training.hardware import Hardware
from blinktrace_training.recipe import load_recipe
from blinktrace_training.validation import calibrate

# torchrun's meeting point would listen on every interface. It shares one that is already open on its port.
TORCHRUN = """
import socket, sys, torch.distributed.run
listener = socket.create_server(("127.0.0.1", 0))
port = listener.getsockname()[1]
store = torch.distributed.TCPStore(
    "127.0.0.1", port, is_master=True, wait_for_workers=False, multi_tenant=True, master_listen_fd=listener.detach()
)
torch.distributed.run.main(["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}", *sys.argv[1:]])
"""


@pytest.fixture(scope="module")
def run(prepared, tiny_recipe, tmp_path_factory):
    return loop.train(load_recipe(tiny_recipe), prepared, tmp_path_factory.mktemp("run"), device="cpu")


def same_weights(one, other):
    first, second = load_file(one), load_file(other)
    return all(torch.equal(first[name], second[name]) for name in first)


def test_a_run_records_itself_and_can_be_served(run, prepared, tiny_recipe, face_video):
    facts = json.loads((run.path / "run.json").read_text())
    assert (facts["seed"], facts["data_hash"]) == (0, Cache.open(prepared).data_hash)
    assert load_recipe(run.path / "recipe.yaml") == load_recipe(tiny_recipe)
    with (run.path / "curves.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["phase"] for row in rows] == ["frames", "frames", "clips", "clips"]
    assert all(float(rows[-1][term]) >= 0 for term in ("clip", "adversarial", "attention", "blink"))
    assert Analyzer(run.best).analyze(face_video).overlays


@pytest.mark.parametrize("stop", [("frames", 5), ("clips", 2)])
def test_an_interrupted_run_resumes_to_the_same_weights(run, prepared, tiny_recipe, tmp_path, monkeypatch, stop):
    def interrupt(phase, done, steps, loss):
        if (phase, done) == stop:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_SAVE_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        loop.train(load_recipe(tiny_recipe), prepared, tmp_path, device="cpu", watcher=loop.Watcher(interrupt))
    resumed = []
    watcher = loop.Watcher(lambda phase, done, steps, loss: resumed.append((phase, done)))
    assert same_weights(
        loop.train(load_recipe(tiny_recipe), prepared, tmp_path, device="cpu", watcher=watcher).last, run.last
    )
    assert resumed[0] == stop


def test_other_settings_never_overwrite_a_run(run, prepared, tiny_recipe):
    with pytest.raises(DataError, match=r"phases\.frames"):
        loop.train(load_recipe(tiny_recipe, ["phases.frames.lr=0.1"]), prepared, run.path)


def test_fine_tuning_starts_from_the_checkpoint(run, prepared, tiny_recipe, tmp_path):
    recipe = load_recipe(tiny_recipe, ["phases.frames=null", "phases.clips.train=[classifier.*]"])
    before, after = load_file(run.last), load_file(loop.train(recipe, prepared, tmp_path, init=run.last).last)
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"classifier"}


@pytest.mark.parametrize("other", ["model.eye_blocks=2", "model.differences=true"])
def test_a_checkpoint_of_another_architecture_is_no_start(run, prepared, tiny_recipe, tmp_path, other):
    with pytest.raises(DataError, match="another architecture"):
        loop.train(load_recipe(tiny_recipe, [other]), prepared, tmp_path, init=run.last)


def test_only_a_phase_that_asks_for_it_passes_the_prefilter(prepared, tiny_recipe):
    def faces(*overrides):
        recipe = load_recipe(tiny_recipe, overrides)
        detector = build_detector(recipe.detector, recipe.model)
        return Pairs(Cache.open(prepared), detector, recipe.data, recipe.phases["frames"], (0,))[0].batch["face"]

    prefilter = "model.prefilter={blur_px: 2, jpeg_quality: 20}"
    assert torch.equal(faces(prefilter), faces())
    filtered, plain = faces(prefilter, "phases.frames.prefilter=true").flatten(-2), faces().flatten(-2)
    assert not torch.equal(filtered, plain)
    likeness = torch.cosine_similarity(*(each - each.mean(-1, keepdim=True) for each in (filtered, plain)), dim=-1)
    assert likeness.min() > 0.9  # the same pictures, though their levels may change


def test_a_batch_in_parts_has_the_gradient_of_the_whole(prepared, tiny_recipe, monkeypatch):
    recipe = load_recipe(
        tiny_recipe, ["phases.frames={batch: 12, freeze_norm: true, optimiser: adamw, streams: [face]}"]
    )
    phase, start = recipe.phases["frames"], build_detector(recipe.detector, recipe.model)
    start.votes["face"][0].p = 0  # dropout draws differently in parts
    examples = Pairs(Cache.open(prepared), start, recipe.data, phase, (0,))[0]

    def gradient(part):
        monkeypatch.setattr(learner, "_PART", part)
        detector = copy.deepcopy(start)
        learner.Learner(detector, phase, 1, Hardware(torch.device("cpu"))).step(examples, 0)
        return torch.cat([weight.grad.flatten() for weight in detector.encoders["face"].parameters()])

    whole = gradient(12)
    assert (gradient(8) - whole).norm() < 1e-3 * whole.norm()


def test_a_phase_trains_only_its_streams(run, prepared, tiny_recipe, tmp_path):
    recipe = load_recipe(tiny_recipe, ["phases.clips=null", "phases.frames={streams: [face], average: 0}"])
    before, after = load_file(run.last), load_file(loop.train(recipe, prepared, tmp_path, init=run.last).last)
    changed = {".".join(name.split(".")[:2]) for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"encoders.face", "votes.face"}
    with pytest.raises(DataError, match="no stream mouth"):
        loop.train(load_recipe(tiny_recipe, ["phases.frames.streams=[mouth]"]), prepared, tmp_path / "other")


def test_val_rows_that_were_trained_on_are_not_validated_on(prepared, tiny_recipe, tmp_path):
    cache = Cache.open(shutil.copytree(prepared, tmp_path / "data"))
    renamed = [replace(e, item=replace(e.item, dataset="new")) if e.item.scene == "s1" else e for e in cache.entries]
    replace(cache, entries=renamed).save()
    recipe = load_recipe(tiny_recipe, ["phases.clips=null", "phases.frames.epochs=1", "data.val_in_train=[new]"])
    checkpoint = Checkpoint.load(loop.train(recipe, cache.folder, tmp_path / "run").best)
    training, seen = checkpoint.metadata.training, Cache.open_for(cache.folder, [checkpoint])
    assert training["train_files"] == {"tints": 6, "new": 2}
    assert "val_auc_new" not in training["reached"]
    assert {entry.item.dataset for entry in seen.entries if entry.item.split == "val"} == {"tints"}
    assert seen.data_hash == training["data_hash"]


def test_the_default_recipe_trains_every_stream_and_can_be_ablated(prepared, tmp_path):
    small = "model={window: 8, eye_backbone: test_vit, eye_blocks: 1, face_backbone: test_efficientnet, face_size: 32}"
    budgets = [f"phases.{name}={{samples: 8, batch: 4}}" for name in load_recipe("default").phases]
    recipe = load_recipe("default", [small, "model.motion_size=56", "pretrained=false", *budgets])
    detector = Checkpoint.load(loop.train(recipe, prepared, tmp_path, device="cpu").best).detector
    assert all(detector.encoders[name].patch_vote.weight.any() for name in detector.streams if name != "frames")

    encoders, rest = ablation.recipes_of(recipe, ablation.VARIANTS["eyes_alone"])
    assert {name: phase.streams for name, phase in encoders.phases.items()} == {
        "frames": ["frames"],
        "harden": ["frames"],
    }
    assert list(rest.phases) == ["clips"]


def test_two_processes_train_one_model_without_a_decoder_or_mediapipe(prepared, tiny_recipe, tmp_path):
    for module in ("av", "mediapipe"):
        (tmp_path / f"{module}.py").write_text("raise ImportError('not on a bare GPU machine')")
    train = ["train", "--data", prepared, "--recipe", tiny_recipe, "--out", tmp_path / "run", "--device", "cpu"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "PYTHONPATH": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", TORCHRUN, "-m", "blinktrace_cli", *train], env=environment) as job:
        assert job.wait(300) == 0
    assert json.loads((tmp_path / "run" / "run.json").read_text())["processes"] == 2
    assert Analyzer(tmp_path / "run" / "best.safetensors").model_info.name == "lrcn_vit"


def test_a_pair_shares_its_scene_and_its_augmentation(prepared, tiny_recipe):
    recipe = load_recipe(tiny_recipe, ["data.blend_share=0"])
    detector = build_detector(recipe.detector, recipe.model)
    examples = Pairs(Cache.open(prepared), detector, recipe.data, recipe.phases["frames"], (0,))[0]
    red = examples.batch["face"][:, 0, 0].flatten(1)  # the tint leaves this channel nearly alone
    assert examples.labels.tolist() == [0, 1] * 4
    assert all(torch.corrcoef(red[row : row + 2])[0, 1] > 0.97 for row in range(0, 8, 2))


def test_thresholds_spare_real_videos_first():
    rng = np.random.default_rng(0)
    logits, labels = np.r_[rng.normal(-1, 1, 500), rng.normal(1, 1, 500)], np.repeat([0, 1], 500)
    fitted = calibrate(logits, labels, 1)
    verdicts = np.array([fitted.verdict(fitted.probability(logit)) for logit in logits])
    assert fitted.slope == pytest.approx(2, abs=0.3)
    assert np.mean(verdicts[:500] == "FAKE") <= 0.015
    assert np.mean(verdicts[500:] == "FAKE") > 0.3


def test_a_small_val_set_keeps_its_promise_on_new_real_videos():
    rng = np.random.default_rng(0)

    def false_alarms():
        fitted = calibrate(np.r_[rng.normal(-1, 1, 20), rng.normal(1, 1, 20)], np.repeat([0, 1], 20), 1)
        return np.mean([fitted.verdict(fitted.probability(logit)) == "FAKE" for logit in rng.normal(-1, 1, 200)])

    assert np.mean([false_alarms() for _ in range(50)]) < 0.015


def test_one_wild_score_does_not_flatten_the_calibration():
    rng = np.random.default_rng(0)
    logits, labels = np.r_[5000, rng.normal(-1, 1, 49), rng.normal(1, 1, 50)], np.repeat([0, 1], 50)
    assert calibrate(logits, labels, 1).slope > 0.4


def test_a_model_that_ranks_backwards_gives_no_verdict():
    fitted = calibrate(np.array([2.0, 1, -1, -2]), np.array([0, 0, 1, 1]), 1)
    assert {fitted.verdict(fitted.probability(logit)) for logit in (-9, 0, 9)} == {"INCONCLUSIVE"}


def test_ablations_share_encoders_and_fill_a_table(prepared, tiny_recipe, tmp_path):
    def train(title, recipe, folder, init):
        loop.train(recipe, prepared, folder, init=init, device="cpu")

    recipe = load_recipe(tiny_recipe, ["phases.frames.epochs=1", "phases.clips.epochs=1"])
    table = ablation.ablate(recipe, prepared, tmp_path, train, names=["ear_alone", "one_frame", "shuffled_frames"])
    assert [row[0] for row in table.rows] == ["Full model", "EAR alone", "One frame", "Shuffled frames"]
    assert table.rows[1][1].value == 0.5  # a tint cannot move the EAR
    assert len(list(tmp_path.glob("encoders-*"))) == 1
    assert "EAR alone" in (tmp_path / "ablations.tex").read_text()
