"""One perturbation of the aligned face, laid over every frame and stream of a clip."""

from typing import Any

from torch import Tensor
from torch.nn import functional

from blinktrace import crops
from blinktrace.models import Batch, Detector


def perturbed(detector: Detector, batch: Batch, delta: Tensor) -> Batch:
    """`delta` is (3, SIDE, SIDE). Each stream gets its own region of it, differentiably and within the same bound."""
    face: Any = delta.permute(1, 2, 0)  # `region_of` only slices, which works on a tensor too
    moved = {}
    for name, stream in detector.streams.items():
        region: Any = crops.region_of(face, stream.region)
        size = (stream.height, stream.width)
        resized = functional.interpolate(region.permute(2, 0, 1)[None], size, mode="bilinear")
        moved[name] = (batch[name] + resized.repeat(1, 1 + stream.paired, 1, 1)).clamp(0, 1)
    return batch | moved
