"""Beauty filters and noise reduction leave skin as smooth as a face generator does, and so make real faces look fake.

Teaching the networks to ignore smooth skin costs them real evidence. Instead, probes on their features give a second
opinion, on whether a filter explains the face better than a fake does, and the score is discounted as far as it does.
"""

from torch import Tensor, nn

_SURER_TOGETHER = 2  # the probes err in different ways, so their mean understates what they know


class SmoothingProbe(nn.Module):
    """From a frame's features (..., width) to the log odds (...) of a smoothed real face against a fake."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.linear = nn.BatchNorm1d(width, affine=False), nn.Linear(width, 1)
        for parameter in self.linear.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        return self.linear(self.norm(features.flatten(0, -2))).view(features.shape[:-1])


def smoothed_probability(smoothed_logits: Tensor) -> Tensor:
    """Of each window (B,), from its frames' (B, frames)."""
    return (_SURER_TOGETHER * smoothed_logits.mean(1)).sigmoid()
