"""The figures of the attacks. The attacks themselves are in `white_box` and `forger`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from scipy.special import expit

from blinktrace_training.evaluation.intervals import Estimate, Rate, estimate
from blinktrace_training.evaluation.metrics import Scores
from blinktrace_training.items import Item

EPSILONS_255 = (0, 0.5, 1, 2, 4, 8)
WORST = "Worst"


@dataclass(frozen=True)
class Attacked:
    attack: str
    epsilon_255: float
    videos: int
    auc: Estimate
    accuracy: Estimate

    @classmethod
    def of(cls, attack: str, epsilon_255: float, items: Sequence[Item], log_odds: Sequence[float]) -> Self:
        labels, groups = [item.label for item in items], [item.group for item in items]
        # Ranked by log-odds: under attack the probabilities round to 0 and 1, and their ties would flatter the AUC.
        auc = estimate(Scores.of(labels, log_odds).auc, groups)
        return cls(attack, epsilon_255, len(items), auc, estimate(Scores.of(labels, expit(log_odds)).accuracy, groups))


@dataclass(frozen=True)
class Forged:
    """What became of fakes that had been called FAKE."""

    treatment: str
    epsilon_255: float
    real: Rate
    inconclusive: Rate
    still_fake: Rate
