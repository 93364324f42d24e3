"""The terms of Attentive Adversarial Training, and their weighted sum."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from blinktrace.crops import STEPS_PER_S
from blinktrace.errors import DataError
from blinktrace.models import Detector, Output
from blinktrace_training.adversarial import evaluating, pgd
from blinktrace_training.dataset import Examples
from blinktrace_training.recipe import Attack, Loss

_HUMAN_CLOSURE_S = (0.1, 0.4)
_CLOSED = 0.7  # of the clip's open EAR


def cross_entropy(logits: Tensor, labels: Tensor, weights: Loss) -> Tensor:
    classes = torch.tensor([1.0, weights.fake_weight], device=logits.device)
    return functional.cross_entropy(logits.float(), labels, classes, label_smoothing=weights.label_smoothing)


def attention_consistency(attention: Tensor) -> Tensor:
    """Mean KL divergence from each frame's attention (B, T, heads, tokens) to the next frame's."""
    if attention.shape[1] < 2:
        return attention.new_zeros(())
    log = attention.clamp_min(1e-9).log()
    return (attention[:, :-1] * (log[:, :-1] - log[:, 1:])).sum(-1).mean()


def blink_timing(logits: Tensor, ear: Tensor) -> Tensor:
    """The prediction's entropy in bits where a closure lasts outside the human range, averaged over the batch."""
    closed = ear < _CLOSED * ear.quantile(0.9, dim=1, keepdim=True)
    so_far = closed.cumsum(1)
    length_s = (so_far - (so_far * ~closed).cummax(1).values) / STEPS_PER_S
    ends = closed & ~functional.pad(closed[:, 1:], (0, 1))
    shortest_s, longest_s = _HUMAN_CLOSURE_S
    odd = (ends & ((length_s < shortest_s - 1e-3) | (length_s > longest_s + 1e-3))).any(1)
    log_p = logits.float().log_softmax(-1)
    return (odd * -(log_p.exp() * log_p).sum(-1) / math.log(2)).mean()


def smoothing_loss(output: Output, labels: Tensor) -> Tensor:
    if (logits := output.get("smoothed_logits")) is None:
        raise DataError("loss.smoothing needs model.smoothing_probes, model.frame_votes and a face stream.")
    return functional.binary_cross_entropy_with_logits(-logits.float(), labels[:, None].expand_as(logits).float())


class Objective(nn.Module):
    """A module, so that DistributedDataParallel sees the clean and the attacked pass as one."""

    def __init__(self, detector: Detector, weights: Loss, attack: Attack) -> None:
        super().__init__()
        self.detector, self._weights, self._attack = detector, weights, attack

    def forward(self, examples: Examples, progress: float = 1) -> dict[str, Tensor]:
        """Each term that has a weight, and "loss", their weighted sum. `progress` runs from 0 to 1 over a phase."""
        weights, output = self._weights, self.detector(examples.batch)
        terms = self._classification(output, examples)
        if weights.attention and "attention" in output:
            terms["attention"] = attention_consistency(output["attention"])
        if weights.blink:
            terms["blink"] = blink_timing(output["logits"], examples.batch["ear"])
        if weights.smoothing:
            terms["smoothing"] = smoothing_loss(output, examples.labels)
        if weights.adversarial and self.detector.streams:
            terms["adversarial"] = self._adversarial(examples, progress)
        return terms | {"loss": self._total(terms)}

    def _total(self, terms: dict[str, Tensor]) -> Tensor:
        return torch.stack([getattr(self._weights, name) * term for name, term in terms.items()]).sum()

    def _classification(self, output: Output, examples: Examples) -> dict[str, Tensor]:
        terms = {}
        if self._weights.clip or "frame_logits" not in output:
            terms["clip"] = cross_entropy(output["logits"], examples.labels, self._weights)
        if self._weights.frames and "frame_logits" in output:
            per_stream = []
            for stream, logits in output["frame_logits"].items():
                labels = examples.eye_labels if self.detector.streams[stream].region == "eyes" else examples.labels
                two_classes = functional.pad(logits.reshape(-1, 1), (1, 0))
                per_stream.append(cross_entropy(two_classes, labels.repeat_interleave(logits.shape[1]), self._weights))
            terms["frames"] = torch.stack(per_stream).sum()
        return terms

    def _adversarial(self, examples: Examples, progress: float) -> Tensor:
        attack = self._attack
        eligible = examples.labels.nonzero()[:, 0] if attack.fakes_only else torch.arange(len(examples.labels))
        chosen = examples.take(eligible[: max(round(attack.share * len(eligible)), 1)])
        epsilon = attack.epsilon / 255 * (min(progress / attack.ramp, 1) if attack.ramp else 1)
        attacked = pgd(self.detector, chosen.batch, chosen.labels, epsilon, attack.steps)
        # In eval mode, as attacked: batch statistics of attacked images would give the label away.
        with evaluating(self.detector):
            output = self.detector(attacked)
        return self._total(self._classification(output, chosen))
