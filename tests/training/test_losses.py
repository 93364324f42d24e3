import math

import pytest
import torch
from torch import nn

from blinktrace.crops import Stream
from blinktrace.models import Detector, fake_logit
from blinktrace.models.base import Options
from blinktrace_training.adversarial import pgd
from blinktrace_training.dataset import Examples
from blinktrace_training.losses import Objective, attention_consistency, blink_timing, cross_entropy
from blinktrace_training.muon import orthogonalised
from blinktrace_training.recipe import Loss, load_recipe

LOG_3 = math.log(3)  # the logit of 0.75
ATTENTION = torch.tensor([[0.5, 0.5], [0.25, 0.75]]).view(1, 2, 1, 2)
KL = 0.5 * math.log(2) + 0.5 * math.log(2 / 3)
ENTROPY_BITS = -(0.75 * math.log2(0.75) + 0.25 * math.log2(0.25))


def ear_closed_for(steps):
    return torch.tensor([[0.3] * 4 + [0.05] * steps + [0.3] * (12 - steps)])


class Brightness(Detector):
    """Its logit is log 3 at mid-grey, and rises by 10 from black to white."""

    def __init__(self):
        super().__init__(Options(), {"frames": Stream("eyes", 2, 2)}, 16)
        self.gain = nn.Parameter(torch.tensor(10.0))

    def embed(self, stream, images):
        return images.mean((1, 2, 3))

    def classify(self, features):
        logit = LOG_3 + self.gain * (features["frames"].mean(1) - 0.5)
        return {"logits": torch.stack([0 * logit, logit], 1), "attention": ATTENTION}

    def cam_layer(self, stream):
        raise NotImplementedError


def test_cross_entropy():
    logits, labels = torch.tensor([[0, LOG_3]] * 2), torch.tensor([1, 0])
    assert cross_entropy(logits, labels, Loss()) == pytest.approx(-(math.log(0.75) + math.log(0.25)) / 2)
    assert cross_entropy(logits, labels, Loss(fake_weight=3)) == pytest.approx(
        -(3 * math.log(0.75) + math.log(0.25)) / 4
    )


def test_attention_consistency():
    assert attention_consistency(ATTENTION) == pytest.approx(KL)
    assert attention_consistency(ATTENTION[:, [0, 0]]) == 0


@pytest.mark.parametrize(("steps", "penalty"), [(0, 0), (1, 0), (4, 0), (5, ENTROPY_BITS), (12, ENTROPY_BITS)])
def test_blink_timing_penalises_doubt_only_when_a_closure_is_too_long(steps, penalty):
    assert blink_timing(torch.tensor([[0, LOG_3]]), ear_closed_for(steps)) == pytest.approx(penalty)


def test_the_plans_whole_loss():
    phase = load_recipe("aat_pgd").phases["main"]
    batch, fake = {"frames": torch.full((1, 16, 3, 2, 2), 0.5), "ear": ear_closed_for(6)}, torch.tensor([1])
    terms = Objective(Brightness(), phase.loss, phase.attack)(Examples(batch, fake, fake))
    attacked = math.log(1 + math.exp(-(LOG_3 - 10 * 8 / 255)))
    assert terms["adversarial"].item() == pytest.approx(attacked, rel=1e-4)
    assert terms["loss"].item() == pytest.approx(
        -math.log(0.75) + 0.5 * attacked + 0.1 * KL + 0.05 * ENTROPY_BITS, rel=1e-4
    )


@pytest.mark.parametrize("steps", [1, 10])
def test_pgd_stays_in_bounds_and_pushes_each_class_the_wrong_way(steps):
    detector, labels = Brightness().train(), torch.tensor([0, 1])
    batch = {"frames": torch.rand(2, 16, 3, 2, 2, generator=torch.Generator().manual_seed(0)).round(decimals=1)}
    attacked = pgd(detector, batch, labels, 4 / 255, steps)
    assert (attacked["frames"] - batch["frames"]).abs().max() == pytest.approx(4 / 255, rel=1e-4)
    assert 0 <= attacked["frames"].min() <= attacked["frames"].max() <= 1
    assert (fake_logit(detector(attacked)) - fake_logit(detector(batch))).sign().tolist() == [1, -1]
    assert detector.training
    assert detector.gain.grad is None


def test_muon_evens_out_singular_values():
    matrix = torch.randn(64, 24, generator=torch.Generator().manual_seed(0)) * torch.linspace(0.1, 3, 24)
    values = torch.linalg.svdvals(orthogonalised(matrix))
    assert 0.5 < values.min() < values.max() < 1.3
