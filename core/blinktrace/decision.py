"""From window scores to one probability and a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel, ConfigDict

from blinktrace.report import Verdict

if TYPE_CHECKING:
    from blinktrace.scoring import Score

STRETCH_S = 2.4  # a fake must last about this long to decide on its own
_FALSE_ALARMS = 0.03


class Calibration(BaseModel):
    """Fitted on validation videos, and stored with the weights."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    slope: float
    intercept: float
    real_spread: float  # the standard deviation of real stretches' logits
    real_below: float
    fake_above: float

    def probability(self, logit: float) -> float:
        return 0.5 + 0.5 * math.tanh((self.slope * logit + self.intercept) / 2)

    def probability_among(self, logit: float, faces: int) -> float:
        """Many faces give many chances of a false alarm, so beyond two FAKE takes more. Nothing lower changes."""
        handicapped = self.probability(logit - _handicap(faces / 2, self.real_spread))
        return max(handicapped, min(self.probability(logit), self.fake_above))

    def verdict(self, probability: float) -> Verdict:
        return "FAKE" if probability > self.fake_above else "REAL" if probability < self.real_below else "INCONCLUSIVE"


@dataclass(frozen=True)
class Pooled:
    logit: float
    stretch: tuple[float, float] | None  # (start_s, end_s), when one stretch outweighed the face's mean


def pool(scores: "Sequence[Score]", real_spread: float) -> Pooled:
    """A face's mean, or its most suspect stretch if that stands out by more than chance explains.

    The highest of many stretches is high by chance alone. That much is taken off it,
    so that a long real video scores as a short one does.
    A stretch that leaps from the face's own steady level is spared it, and judged as a video of its own.
    """
    mean = mean_logit(scores)
    if not (candidates := stretches(scores)):
        return Pooled(mean, None)
    start_s, end_s, top = max(candidates, key=lambda stretch: stretch[2])
    chances = scored_s(scores) / STRETCH_S
    weakest = min(score.logit for score in scores if start_s <= score.start_s and score.end_s <= end_s)
    if not _stands_apart(weakest, np.array([logit for _, _, logit in candidates]), chances, real_spread):
        top -= real_spread * _expected_highest(chances)
    return Pooled(top, (start_s, end_s)) if top > mean else Pooled(mean, None)


def mean_logit(scores: "Sequence[Score]") -> float:
    return float(np.average([s.logit for s in scores], weights=[s.end_s - s.start_s for s in scores]))


def scored_s(scores: "Sequence[Score]") -> float:
    """The time that the windows cover, counted once."""
    total = reached_s = 0.0
    for score in scores:
        total += max(score.end_s - max(score.start_s, reached_s), 0)
        reached_s = max(score.end_s, reached_s)
    return total


def stretches(scores: "Sequence[Score]") -> list[tuple[float, float, float]]:
    """(start_s, end_s, mean logit) of each shortest series of windows that covers `STRETCH_S` or so."""
    found = []
    for first in range(len(scores)):
        for last in range(first, len(scores)):
            series = scores[first : last + 1]
            if series[-1].end_s - series[0].start_s > 2 * STRETCH_S:
                break
            if scored_s(series) > STRETCH_S - 0.15:
                found.append((series[0].start_s, series[-1].end_s, mean_logit(series)))
                break
    return found


def _stands_apart(logit: float, logits: np.ndarray, chances: float, real_spread: float) -> bool:
    """Real faces differ far more from each other than from themselves, so a leap from a steady level is no fluke."""
    level = np.median(logits)
    own_spread = 1.48 * np.median(np.abs(logits - level))
    by_chance = -NormalDist().inv_cdf(_FALSE_ALARMS / 3 / max(chances, 1)) * own_spread
    return bool(logit - level > max(2 * real_spread, 1.5 * by_chance))


def _expected_highest(draws: float) -> float:
    """Of that many from a standard normal distribution (Blom, 1958)."""
    return max(NormalDist().inv_cdf((draws - 0.375) / (draws + 0.25)), 0)


def _handicap(chances: float, spread: float) -> float:
    """A Bonferroni correction."""
    quantile = NormalDist().inv_cdf
    return spread * (quantile(_FALSE_ALARMS) - quantile(_FALSE_ALARMS / max(chances, 1)))
