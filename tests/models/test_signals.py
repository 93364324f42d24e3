"""The rivals' hand-made signals, and what is particular to each rival."""

import cv2
import numpy as np
import pytest
import torch
from scipy.fft import dct
from skimage import data

from blinktrace import crops
from blinktrace.models import build_detector, drift, motion
from blinktrace_training.dataset import Pairs
from blinktrace_training.hardware import Hardware
from blinktrace_training.learner import Learner
from blinktrace_training.recipe import load_recipe

FACE = cv2.resize(data.astronaut()[40:200, 140:300], (64, 64), interpolation=cv2.INTER_AREA)


def test_identity_drift_is_the_cosine_distance_from_the_first_eight_frames():
    identities = torch.tensor([[[2.0, 0]] * 8 + [[1, 1], [0, 3], [-1, 0]]])
    assert drift.identity_drift(identities)[0].tolist() == pytest.approx([0] * 8 + [1 - 0.5**0.5, 1, 2], abs=1e-6)


def test_texture_drift_is_the_kl_divergence_from_the_first_eight_frames():
    spectra = torch.tensor([[[0.5, 0.5]] * 8 + [[0.9, 0.1]]])
    expected = 0.9 * np.log(1.8) + 0.1 * np.log(0.2)
    assert drift.texture_drift(spectra)[0].tolist() == pytest.approx([0] * 8 + [expected], abs=1e-6)


def test_the_spectrum_is_a_dct_that_sees_blur_and_not_exposure():
    spectrum = drift.Spectrum(64)
    np.testing.assert_allclose(spectrum.basis, dct(np.eye(64), norm="ortho", axis=0), atol=1e-5)
    faces = np.stack([FACE] * 8 + [FACE * 0.7 + 20, cv2.GaussianBlur(FACE, (0, 0), 1)]) / 255
    *_, dimmed, blurred = drift.texture_drift(spectrum(torch.tensor(faces).float().movedim(-1, 1))[None])[0]
    assert dimmed < 1e-5
    assert blurred > 0.05


def test_coupling_drift_sees_a_chin_that_stops_following_the_face():
    sway = 3 * torch.sin(torch.arange(16) * 2 * torch.pi / 7)
    together = sway.view(1, 16, 1, 1).repeat(1, 1, crops.MESH_POINTS, 2)
    apart = together.clone()
    apart[:, 8:, [152, 175, 148, 176, 377, 400]] *= -1
    assert drift.coupling_drift(together).max() < 1e-4
    # Of the 7 x 7 correlations, the chin's 12 turn from 1 to -1.
    assert drift.coupling_drift(apart)[0, -1] == pytest.approx(2 * 12 / 49, abs=0.01)


def test_viper_reads_all_three_drifts_and_gives_a_mirrored_clip_the_same_score():
    torch.manual_seed(0)
    viper = build_detector("viper", {"backbone": "test_resnet", "identity": "test_resnet", "size": 32}).eval()
    faces = torch.rand(2, 16, 3, 32, 32) * torch.rand(2, 16, 3, 1, 32)
    batch = {"face": faces, "landmarks": torch.rand(2, 16, crops.MESH_POINTS, 2)}
    output = viper(batch)
    torch.testing.assert_close(viper(batch | {"face": faces.flip(-1)})["logits"], output["logits"])
    drifts = torch.cat([output["branches"][name] for name in ("identity", "texture", "coupling")], 1)
    assert drifts.shape == (2, 16)
    assert (drifts > 0).all()
    assert not torch.allclose(viper(batch | {"landmarks": 0 * batch["landmarks"]})["logits"], output["logits"])


def test_the_flow_summary_measures_a_shift():
    summary = motion.flow_summary(FACE, np.roll(FACE, 2, axis=1))
    assert summary.shape == (20,)
    assert summary[:2] == pytest.approx([2, 0], abs=0.3)
    assert summary[-8] > 0.9  # the share that moves right


def test_hue_changes_the_short_way_round():
    before, after = (np.full((4, 4, 3), colour, np.uint8) for colour in ((255, 0, 17), (255, 17, 0)))  # 356°, 4°
    assert motion.colour_summary(before, after) == pytest.approx([8 / 180, 0, 0, 0, 0, 0, 0, 0], abs=1e-4)


def test_each_phase_of_the_three_branch_detector_changes_only_its_own_parts(tinted):
    recipe = load_recipe("three_branch")
    detector = build_detector("three_branch", {"channels": 2})
    parts = [*(f"a.{block}" for block in range(5)), "b", "heads.a", "heads.ab", "heads.abc"]
    a, top = set(parts[:5]), {"a.3", "a.4"}
    fused = {"heads.abc"}
    expected = [a | {"heads.a"}, top | {"b", "heads.ab"}, fused, fused | {"b"}, fused | top | {"b"}, fused | a | {"b"}]
    for phase, free in zip(recipe.phases.values(), expected, strict=True):
        examples = Pairs(tinted, detector, recipe.data, phase.model_copy(update={"batch": 4}), (0,))[0]
        learner = Learner(detector, phase, 1, Hardware(torch.device("cpu")))
        before = {name: tensor.clone() for name, tensor in detector.state_dict().items()}
        learner.step(examples, 0)
        changed = [name for name, tensor in detector.state_dict().items() if not tensor.equal(before[name])]
        assert {part for part in parts if any(name.startswith(f"{part}.") for name in changed)} == free
