"""Attacks on the cached crops, by someone who holds the model and can set its input exactly."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from blinktrace.models import Batch, Detector, fake_logit
from blinktrace.scoring import device_of
from blinktrace_training.adversarial import pgd
from blinktrace_training.dataset import fixed_clips
from blinktrace_training.evaluation.bench import Bench
from blinktrace_training.evaluation.robustness import WORST, Attacked
from blinktrace_training.items import Item

# From a detector, a clip, its label, its clean logit and a bound, to the logit under attack.
Attack = Callable[[Detector, Batch, int, float, float], float]


def projected_gradient(steps: int) -> dict[str, Attack]:
    return {"FGSM" if steps == 1 else f"PGD-{steps}": partial(_pgd, steps=steps)}


def independent_attacks(steps: int, queries: int) -> dict[str, Attack]:
    from blinktrace_training.evaluation.art_attacks import apgd, square

    return {f"APGD-{steps}": partial(apgd, steps=steps), f"Square-{queries}": partial(square, queries=queries)}


@dataclass(frozen=True)
class WhiteBox:
    bench: Bench
    clip_steps: int | None
    seed: int

    def run(self, items: Sequence[Item], attacks: Mapping[str, Attack], epsilons: Sequence[float]) -> list[Attacked]:
        """A row for each attack and bound, then rows in which each video meets the attack that hurts it most."""
        if not items:
            return []
        log_odds = self.log_odds(items, attacks, epsilons)
        by_attack = dict(zip(attacks, log_odds.swapaxes(0, 1), strict=True))
        fake = np.array([item.label for item in items], bool)
        by_attack[WORST] = np.where(fake[:, None], log_odds.min(1), log_odds.max(1))
        return [
            Attacked.of(name, epsilon, items, column.tolist())
            for name, table in by_attack.items()
            for epsilon, column in zip(epsilons, table.T, strict=True)
        ]

    def log_odds(self, items: Sequence[Item], attacks: Mapping[str, Attack], epsilons: Sequence[float]) -> np.ndarray:
        """Calibrated, (items, attacks, epsilons)."""
        checkpoint, logits = self.bench.checkpoint, []
        checkpoint.detector.to("cuda" if torch.cuda.is_available() else "cpu")  # ART knows no other device
        with self.bench.watcher.progress_bar(f"Attacking with {', '.join(attacks)}", len(items)) as bar:
            for item in items:
                logits.append(self._logits(item, attacks, epsilons))
                bar.advance()
        return checkpoint.calibration.slope * np.array(logits) + checkpoint.calibration.intercept

    def _logits(self, item: Item, attacks: Mapping[str, Attack], epsilons: Sequence[float]) -> list[list[float]]:
        detector = self.bench.checkpoint.detector
        steps = min(self.clip_steps or detector.window, detector.window)
        clips = fixed_clips(self.bench.cache, self.bench.entries[item], detector, steps)
        longest = max(clips, key=lambda clip: clip["ear"].shape[1])
        batch = {name: tensor.to(device_of(detector)) for name, tensor in longest.items()}
        clean = self.bench.measure(item, f"{steps} steps", partial(_logit, detector, batch))

        def attacked(attack: Attack, epsilon_255: float) -> float:
            torch.manual_seed(self.seed)
            np.random.seed(self.seed)  # ART draws from the global generator
            return attack(detector, batch, item.label, clean, epsilon_255 / 255)

        def measured(name: str, epsilon_255: float) -> float:
            if epsilon_255 == 0 or not detector.streams:
                return clean
            measurement = f"{steps} steps, {name} at {epsilon_255:g}, seed {self.seed}"
            return self.bench.measure(item, measurement, partial(attacked, attacks[name], epsilon_255))

        return [[measured(name, epsilon) for epsilon in epsilons] for name in attacks]


@torch.no_grad()
def _logit(detector: Detector, batch: Batch) -> float:
    return fake_logit(detector(batch)).item()


def _pgd(detector: Detector, batch: Batch, label: int, _clean_logit: float, epsilon: float, steps: int) -> float:
    labels = torch.tensor([label], device=device_of(detector))
    return _logit(detector, pgd(detector, batch, labels, epsilon, steps))
