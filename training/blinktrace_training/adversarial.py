"""Projected gradient descent (Madry et al., 2018) on a detector's pixels."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from blinktrace.models import Batch, Detector, fake_logit

_AGAINST_UNDERFLOW = 256  # in half precision; only the gradient's sign is used


def pgd(detector: Detector, batch: Batch, labels: Tensor, epsilon: float, steps: int) -> Batch:
    """`batch` with every image stream moved by at most `epsilon` (of 0..1) towards the wrong label.

    One step is FGSM. More start at a random point. The attack climbs the logit itself, in eval mode:
    cross-entropy's gradient vanishes on a confident model, which would look like robustness.
    """
    if epsilon == 0 or not detector.streams:
        return batch
    step_size = epsilon * min(1, 2.5 / steps)
    noise = {
        name: torch.empty_like(pixels).uniform_(-epsilon, epsilon) * (steps > 1)
        for name, pixels in batch.items()
        if name in detector.streams
    }
    with evaluating(detector), torch.enable_grad():
        for _ in range(steps):
            images = {name: (batch[name] + noise[name]).clamp(0, 1).requires_grad_() for name in noise}
            wrongness = _AGAINST_UNDERFLOW * (fake_logit(detector(batch | images)) * (1 - 2 * labels)).sum()
            gradients = torch.autograd.grad(wrongness, list(images.values()), materialize_grads=True)
            for name, gradient in zip(images, gradients, strict=True):
                noise[name] = (noise[name] + step_size * gradient.sign()).clamp(-epsilon, epsilon)
    return batch | {name: (batch[name] + noise[name]).clamp(0, 1) for name in noise}


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Eval mode, after which each module returns to its own mode: frozen ones stay in eval."""
    modes = [(module, module.training) for module in model.modules()]
    model.eval()
    try:
        yield
    finally:
        for module, training in modes:
            module.training = training
