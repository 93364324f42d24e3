"""How large a detector is, and how much arithmetic it does."""

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from blinktrace import crops
from blinktrace.clips import Clip
from blinktrace.models import Detector


def parameters(detector: Detector) -> int:
    return sum(parameter.numel() for parameter in detector.parameters())


def flops_per_s(detector: Detector) -> float:
    """For one second of one face: a window's matrix products and convolutions, two operations to a multiply-add."""
    rng, steps = np.random.default_rng(0), detector.window
    faces = list(rng.integers(0, 256, (steps, crops.SIDE, crops.SIDE, 3), np.uint8))
    clip = Clip(faces, np.full(steps, 0.3), rng.uniform(0, crops.SIDE, (steps, crops.MESH_POINTS, 2)))
    # The counter cannot see into the fused attention and LSTM kernels, which torch also picks under no_grad.
    plain_lstm = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
    with sdpa_kernel(SDPBackend.MATH), plain_lstm, FlopCounterMode(display=False) as counter:
        detector(clip.batch(detector.streams))
    return counter.get_total_flops() * crops.STEPS_PER_S / steps
