"""Reads the eye aspect ratio (EAR) off the pixels around the eyes.

The face mesh's own EAR trembles with its crop, and changes when a video is mirrored. This small network learnt it from
the mesh, without those faults, and is cheap enough to read every frame.
"""

from array import array
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from blinktrace.weights import EYELIDS

_CHANNELS, _STRIDES = (1, 16, 16, 32, 32, 64), (2, 1, 2, 1, 2)
_CHUNK = 32  # strips that are read together


class EyelidNet(nn.Module):
    """Eye strips (N, height, width) of 0..255 in, EAR (N,) out. Each eye is read alone, one of them mirrored."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for (narrow, wide), stride in zip(pairwise(_CHANNELS), _STRIDES, strict=True):
            convolution = nn.Conv2d(narrow, wide, 3, stride, 1, bias=False)
            self.layers += nn.Sequential(convolution, nn.BatchNorm2d(wide), nn.ReLU(inplace=True))
        self.layers += nn.Sequential(nn.Flatten(), nn.Linear(_CHANNELS[-1] * 4 * 5, 64), nn.ReLU(), nn.Linear(64, 1))
        self.to(memory_format=torch.channels_last)

    @classmethod
    def load(cls, path: Path = EYELIDS) -> Self:
        net = cls()
        net.load_state_dict(load_file(path))
        return net.eval().requires_grad_(False)

    def forward(self, strips: Tensor) -> Tensor:
        left, right = strips.float().chunk(2, -1)
        eyes = torch.cat([left, right.flip(-1)])[:, None]
        centred = eyes - eyes.mean((2, 3), keepdim=True)
        levelled = centred / (centred.square().mean((2, 3), keepdim=True).sqrt() + 2)
        return 0.25 + 0.1 * self.layers(levelled).float().view(2, -1).mean(0)


class EarSeries:
    """One face's EAR over time. It holds one chunk of strips at most."""

    def __init__(self, net: EyelidNet) -> None:
        self._net = net
        self._times_s, self._ears = array("d"), array("d")
        self._unread: list[np.ndarray] = []

    @property
    def rows(self) -> np.ndarray:
        """Of time_s and EAR."""
        self.read()
        return np.column_stack([self._times_s, self._ears])

    def add(self, time_s: float, strip: np.ndarray) -> None:
        self._times_s.append(time_s)
        self._unread.append(strip)
        if len(self._unread) == _CHUNK:
            self.read()

    def read(self) -> None:
        """Measures the strips that are waiting, and lets go of them."""
        if self._unread:
            self._ears.extend(self._net(torch.from_numpy(np.stack(self._unread))).clamp(min=0).tolist())
        self._unread = []
