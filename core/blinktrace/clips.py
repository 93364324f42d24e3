"""From a face's steps to the windows and tensors that a detector reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from blinktrace.crops import Stream
from blinktrace.models.base import Batch

MAX_GAP_S = 0.55  # a face that is lost for longer starts a new run of steps; no window spans two runs


@dataclass(frozen=True)
class Clip:
    """Consecutive steps of one face."""

    faces: Sequence[np.ndarray]  # aligned
    ear: np.ndarray
    landmarks: np.ndarray  # (T, 468, 2)

    def batch(self, streams: Mapping[str, Stream]) -> Batch:
        """This clip as a batch of one."""
        images = {name: pixels(s, self.faces, s.steps(len(self.faces))) for name, s in streams.items()}
        return {name: tensor[None] for name, tensor in (images | signals(self.ear, self.landmarks)).items()}


def pixels(stream: Stream, faces: Sequence[np.ndarray], steps: Sequence[int]) -> Tensor:
    """(steps, 3, H, W) in 0..1, or six channels for a paired stream."""
    images = np.stack([stream.cut(faces[step]) for step in steps])
    if stream.paired:
        images = np.concatenate([[stream.cut(faces[max(step - 1, 0)]) for step in steps], images], -1)
    return torch.from_numpy(images).permute(0, 3, 1, 2) / 255


def signals(ear: np.ndarray, landmarks: np.ndarray) -> Batch:
    return {"ear": torch.tensor(ear, dtype=torch.float32), "landmarks": torch.tensor(landmarks, dtype=torch.float32)}


def join(batches: Sequence[Batch]) -> Batch:
    return {name: torch.cat([batch[name] for batch in batches]) for name in batches[0]}


def runs(times_s: np.ndarray) -> list[range]:
    """The stretches of steps without a gap."""
    starts = [0, *(np.flatnonzero(np.diff(times_s) > MAX_GAP_S) + 1).tolist()]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(times_s)], strict=True)]


def windows(steps: int, window: int, *, first: int = 0, complete: bool = True) -> list[range]:
    """Half-overlapping windows over a run, from the `first`-th on.

    Once the run is `complete`, its tail gets a window too, as does a run shorter than one window.
    """
    stride = max(window // 2, 1)
    found = [range(start, start + window) for start in range(first * stride, steps - window + 1, stride)]
    if complete and steps and (steps < window or (steps - window) % stride):
        found.append(range(max(steps - window, 0), steps))
    return found
