"""APGD and Square from the Adversarial Robustness Toolbox, as an independent check on our own PGD."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from blinktrace import crops
from blinktrace.errors import DataError
from blinktrace.models import Batch, Detector, fake_logit
from blinktrace_training.evaluation.perturbation import perturbed

try:
    from art.attacks.evasion import AutoProjectedGradientDescent, SquareAttack
    from art.estimators.classification import PyTorchClassifier
except ImportError as missing:
    raise DataError("APGD and Square need `pip install adversarial-robustness-toolbox`.") from missing

_TRUTH = np.array([[1.0, 0.0]], np.float32)


class _Target(nn.Module):
    """A clip as ART's classifier. The input is the perturbation alone, and class 0 is always the truth.

    ART leaves alone what is already misclassified and discards attacks that fall short, but AUC needs the worst score
    of every video. So the margin is shifted to start at 1, and the worst that any query reaches is recorded.
    """

    def __init__(self, detector: Detector, apply: Callable[[Tensor], Batch], label: int, clean_logit: float) -> None:
        super().__init__()
        self.sign = 2 * label - 1
        self._margin = lambda delta: fake_logit(detector(apply(delta))) * self.sign
        self.worst_margin = self._clean_margin = clean_logit * self.sign
        self.bound = 0.0
        self._remembered: dict[bytes, Tensor] = {}

    def forward(self, deltas: Tensor) -> Tensor:
        key = deltas.detach().cpu().numpy().tobytes()
        # Square asks about its best point again before every new one.
        margin = None if torch.is_grad_enabled() else self._remembered.pop(key, None)
        if margin is None:
            margin = self._margin(deltas[0])
        self._remembered = dict([*list(self._remembered.items())[-1:], (key, margin.detach())])
        if deltas.abs().max() <= self.bound:  # ART also probes the model with inputs that are no attack
            self.worst_margin = min(self.worst_margin, margin.item())
        return torch.stack([margin - self._clean_margin + 1, torch.full_like(margin, -1e-2)], -1)


def apgd(detector: Detector, batch: Batch, label: int, clean_logit: float, epsilon: float, steps: int) -> float:
    """The worst logit that APGD on cross-entropy reaches, moving every pixel of every stream freely."""
    sizes = [batch[name].numel() for name in detector.streams]

    def apply(delta: Tensor) -> Batch:
        parts = zip(detector.streams, delta.split(sizes), strict=True)
        return batch | {name: (batch[name] + part.view(batch[name].shape)).clamp(0, 1) for name, part in parts}

    attack = partial(
        AutoProjectedGradientDescent, eps_step=2 * epsilon, max_iter=steps, nb_random_init=1, loss_type="cross_entropy"
    )
    return _worst(_Target(detector, apply, label, clean_logit), attack, (sum(sizes),), epsilon, batch)


def square(detector: Detector, batch: Batch, label: int, clean_logit: float, epsilon: float, queries: int) -> float:
    """The worst logit that Square reaches, without gradients. All frames share its pattern, so few queries go far."""
    target = _Target(detector, partial(perturbed, detector, batch), label, clean_logit)

    def attack(classifier: PyTorchClassifier, **settings: float) -> SquareAttack:
        return SquareAttack(
            classifier,
            adv_criterion=lambda predictions, _: np.zeros(len(predictions), bool),  # it never stops early
            loss=lambda deltas, _: classifier.predict(deltas)[:, 0],
            max_iter=queries,
            **settings,
        )

    return _worst(target, attack, (3, crops.SIDE, crops.SIDE), epsilon, batch)


def _worst(target: _Target, attack: Callable, shape: tuple[int, ...], epsilon: float, batch: Batch) -> float:
    device = "gpu" if batch["ear"].is_cuda else "cpu"
    classifier = PyTorchClassifier(target, nn.CrossEntropyLoss(), shape, 2, clip_values=(-1, 1), device_type=device)
    target.bound = epsilon * (1 + 1e-4)
    attack(classifier, eps=epsilon, verbose=False).generate(np.zeros((1, *shape), np.float32), _TRUTH)
    return target.worst_margin * target.sign
