"""The hybrid three-branch detector, on pairs of faces: how they look (A), how that changes (B), what moves (C)."""

from itertools import pairwise
from typing import Self

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from blinktrace.models import motion
from blinktrace.models.base import Batch, FaceDetector, FaceOptions, Options, Output

_SIZE = 64
_STATISTICS, _EXPANDED = 8, 32


class ThreeBranchOptions(Options):
    channels: PositiveInt = 64  # of A's first block


class ThreeBranch(FaceDetector):
    """Each branch is added in a phase with a head of its own: "a" (4096 values), "ab" (2080), then "abc" (2108)."""

    name = "three_branch"
    options_type = ThreeBranchOptions
    head_in_use: Tensor

    def __init__(self, options: ThreeBranchOptions, pretrained: bool) -> None:
        """It has no pretrained part."""
        super().__init__(FaceOptions(size=_SIZE, faces=2))
        self.options = options
        channels = [3, *(options.channels * factor for factor in (1, 2, 4, 8, 8))]
        self.a = nn.Sequential(*(_block(*pair) for pair in pairwise(channels)))
        self.b = nn.Sequential(nn.BatchNorm1d(_STATISTICS), nn.Linear(_STATISTICS, _EXPANDED), nn.ReLU())
        self._width = width = channels[-1] * (_SIZE >> len(self.a)) ** 2
        inputs = {"a": 2 * width, "ab": width + _EXPANDED, "abc": width + _EXPANDED + motion.WIDTH}
        self.heads = nn.ModuleDict({name: _head(size) for name, size in inputs.items()})
        self.register_buffer("head_in_use", torch.tensor(len(self.heads) - 1))

    def train(self, mode: bool = True) -> Self:
        """The fullest head that learns is the one that answers, from then on and in checkpoints."""
        learning = [i for i, head in enumerate(self.heads.values()) if any(p.requires_grad for p in head.parameters())]
        if mode and learning:
            self.head_in_use.fill_(learning[-1])
        return super().train(mode)

    def embed(self, stream: str, images: Tensor) -> Tensor:
        """A's features, then the pixels themselves: C needs both frames of a pair."""
        return torch.cat([self.a(2 * images - 1).flatten(1), images.detach().flatten(1)], 1)

    def classify(self, features: Batch) -> Output:
        frames = features["face"]
        # A frame on its own is paired with itself. Several pairs are averaged.
        pairs = frames.expand(-1, max(frames.shape[1], 2), -1).unfold(1, 2, 1).mT.flatten(0, 1)
        looks, pixels = pairs[..., : self._width], pairs[..., self._width :]  # (B * pairs, 2, ...)
        a, b, c = looks.mean(1), self.b(change_statistics(*looks.unbind(1))), _motion(pixels)
        name = list(self.heads)[int(self.head_in_use)]
        parts = {"a": [looks.flatten(1)], "ab": [a, b], "abc": [a, b, c]}[name]

        def by_clip(values: Tensor) -> Tensor:
            return values.unflatten(0, (len(frames), -1)).mean(1)

        return {
            "logits": by_clip(self.heads[name](torch.cat(parts, 1))),
            "branches": {"A": by_clip(a), "B": by_clip(b), "C": by_clip(c)},
        }

    def cam_layer(self, stream: str) -> nn.Module:
        return self.a[2]  # 8x8; the last block's 2x2 could point at nothing


def change_statistics(before: Tensor, after: Tensor) -> Tensor:
    """Two (N, width) sets of features to (N, 8)."""
    change = after - before
    size = change.abs()
    statistics = [
        *(change.mean(1), change.std(1), size.mean(1)),
        *size.quantile(size.new_tensor([0.5, 0.9, 1]), dim=1),
        change.norm(dim=1) / (before.norm(dim=1) + 1e-6),
        1 - functional.cosine_similarity(before, after),
    ]
    return torch.stack(statistics, 1)


def _motion(pixels: Tensor) -> Tensor:
    """Branch C runs in OpenCV, so no gradient crosses it."""
    frames = (255 * pixels.detach()).round().byte().unflatten(-1, (3, _SIZE, _SIZE)).movedim(2, -1)
    summaries = [motion.summarise(*pair) for pair in frames.contiguous().cpu().numpy()]
    return torch.from_numpy(np.stack(summaries)).to(pixels)


def _block(channels: int, out: int) -> nn.Module:
    convolution = spectral_norm(nn.Conv2d(channels, out, 4, stride=2, padding=1, bias=False))
    return nn.Sequential(convolution, nn.BatchNorm2d(out), nn.LeakyReLU(0.2))


def _head(width: int) -> nn.Module:
    standardise = nn.BatchNorm1d(width, affine=False)  # the branches' values differ in scale
    return nn.Sequential(standardise, nn.Linear(width, 256), nn.LeakyReLU(0.2), nn.Dropout(0.3), nn.Linear(256, 2))
