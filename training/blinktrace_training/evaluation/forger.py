"""What a forger who holds the model can do: perturb a fake's faces inside the video, and publish it as H.264."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from blinktrace import clips, crops
from blinktrace.checkpoint import Checkpoint
from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.frame import shift
from blinktrace.models import Detector, fake_logit
from blinktrace.samples import FaceSample
from blinktrace.video import Video
from blinktrace_training.evaluation.bench import Bench
from blinktrace_training.evaluation.perturbation import perturbed
from blinktrace_training.evaluation.pipeline import Trial
from blinktrace_training.evaluation.reencode import RGB_TO_YUV, h264, reencode
from blinktrace_training.evaluation.robustness import Forged
from blinktrace_training.evaluation.summary import verdict_rate
from blinktrace_training.items import Item

# An encoder drops what is fine-grained or flickers, so the pattern is coarse and holds still on the face for a window.
_GRID = crops.SIDE // 7  # on a few val fakes, cells of 7 pixels did more harm than cells of 1, 3 or 14
_JITTER_PX = 1
_HALF_STEP_S = 0.5 / crops.STEPS_PER_S


@dataclass(frozen=True)
class Forgery:
    checkpoint: Path | None
    epsilon_255: float
    steps: int
    clip_steps: int | None
    crf: int
    seed: int

    @property
    def name(self) -> str:
        return f"forged {(self.epsilon_255, self.steps, self.clip_steps, self.crf, self.seed)}"

    def write(self, source: str, stem: Path) -> Path:
        patches = [self._patch(window) for window in self._windows(source)] if self.epsilon_255 else []

        def alter(picture: np.ndarray, time_s: float) -> np.ndarray:
            for patch in patches:
                if patch.times_s[0] - _HALF_STEP_S <= time_s < patch.times_s[-1] + _HALF_STEP_S:
                    picture = patch.laid_on(picture, time_s)
            return picture

        return reencode(source, stem, alter, h264(self.crf))

    def _windows(self, source: str) -> Iterator[list[FaceSample]]:
        """Every face's steps, a window at a time."""
        detector, mesh = _tools(self.checkpoint)
        held: dict[int, list[FaceSample]] = defaultdict(list)
        with Video(source) as video:
            for sample in (sample for step in follow_faces(video.frames(), mesh) for sample in step.samples):
                window = held[sample.track]
                if window and (len(window) == detector.window or sample.time_s - window[-1].time_s > clips.MAX_GAP_S):
                    yield held.pop(sample.track)
                held[sample.track].append(sample)
        yield from held.values()

    def _patch(self, window: list[FaceSample]) -> "_Patch":
        detector, _ = _tools(self.checkpoint)
        rng = np.random.default_rng(self.seed)
        epsilon, length = self.epsilon_255 / 255, min(self.clip_steps or len(window), len(window))
        coarse, momentum = torch.zeros(2, 3, _GRID, _GRID)
        for _ in range(self.steps if detector.streams else 0):
            part = window[(start := rng.integers(len(window) - length + 1)) : start + length]
            landmarks = np.array([sample.landmarks[:, :2] for sample in part])
            clip = clips.Clip([sample.face for sample in part], np.array([sample.ear for sample in part]), landmarks)
            # The face will not be found in quite the same place again.
            jitter = rng.integers(-_JITTER_PX, _JITTER_PX + 1, 2).tolist()
            delta = _enlarged(coarse.requires_grad_()).roll(jitter, (1, 2))
            logit = fake_logit(detector(perturbed(detector, clip.batch(detector.streams), delta))).sum()
            (gradient,) = torch.autograd.grad(logit, coarse)
            momentum = 0.8 * momentum + gradient / gradient.abs().mean().clamp(min=1e-20)
            coarse = (coarse.detach() - epsilon * min(1, 2.5 / self.steps) * momentum.sign()).clamp(-epsilon, epsilon)
        yuv = (_enlarged(coarse).permute(1, 2, 0).numpy() @ RGB_TO_YUV.T).astype(np.float32)
        return _Patch(yuv, np.array([s.time_s for s in window]), np.array([s.to_frame for s in window]))


@dataclass(frozen=True)
class _Patch:
    yuv: np.ndarray  # (SIDE, SIDE, 3), added to the aligned face
    times_s: np.ndarray
    to_frames: np.ndarray  # (steps, 3, 3)

    def laid_on(self, picture: np.ndarray, time_s: float) -> np.ndarray:
        to_frame = np.apply_along_axis(lambda series: np.interp(time_s, self.times_s, series), 0, self.to_frames)
        between_centres = shift(-0.5, -0.5) @ to_frame @ shift(0.5, 0.5)
        delta = cv2.warpAffine(self.yuv, between_centres[:2], picture.shape[1::-1])
        return cv2.add(picture, delta, dtype=cv2.CV_8U)


def forge(bench: Bench, caught: Sequence[Item], forgery: Forgery) -> list[Forged]:
    """The first row is the control: the same encoding with no perturbation."""
    control = Forgery(None, 0, 0, None, forgery.crf, 0)
    treatments = {"Re-encoded only": control, "Perturbed and re-encoded": forgery}
    trials = [Trial(item, each.name, each.write) for item in caught for each in treatments.values()]
    results = bench.score("Forging and scoring", trials)
    rows = []
    for index, (name, each) in enumerate(treatments.items()):
        share = partial(verdict_rate, results[index :: len(treatments)])
        rows.append(Forged(name, each.epsilon_255, share("REAL"), share("INCONCLUSIVE"), share("FAKE")))
    return rows


@cache
def _tools(checkpoint: Path | None) -> tuple[Detector, FaceMesh]:
    return Checkpoint.load(checkpoint).detector, FaceMesh()


def _enlarged(coarse: torch.Tensor) -> torch.Tensor:
    return functional.interpolate(coarse[None], crops.SIDE, mode="nearest")[0]
