"""The figures of one set of videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from blinktrace.report import Verdict
from blinktrace_training.evaluation.intervals import Estimate, Rate, Statistic, estimate, rate
from blinktrace_training.evaluation.results import Result, groups_of, scores_of

_BINS = 5


@dataclass(frozen=True)
class Summary:
    reals: int
    fakes: int
    groups: int
    unscored: int
    auc: Estimate
    eer: Estimate
    accuracy: Estimate
    precision: Estimate
    recall: Estimate
    f1: Estimate
    reals_called_fake: Rate
    fakes_called_real: Rate
    inconclusive: Rate

    @classmethod
    def of(cls, results: Sequence[Result]) -> Self:
        scores, groups = scores_of(results), groups_of(results)
        reals, fakes = ([result for result in results if result.item.label == label] for label in (0, 1))

        def given_both(statistic: Statistic) -> Estimate:
            return estimate(statistic, groups) if reals and fakes else Estimate()

        return cls(
            len(reals),
            len(fakes),
            len(set(groups)),
            sum(result.outcome.score is None for result in results),
            given_both(scores.auc),
            given_both(scores.eer),
            estimate(scores.accuracy, groups),
            given_both(scores.precision),
            estimate(scores.recall, groups),
            given_both(scores.f1),
            verdict_rate(reals, "FAKE"),
            verdict_rate(fakes, "REAL"),
            verdict_rate(results, "INCONCLUSIVE"),
        )


@dataclass(frozen=True)
class Bin:
    mean_score: float
    fakes: Rate


@dataclass(frozen=True)
class Calibration:
    """How well the probabilities of the scored videos match how often they are fake."""

    bins: list[Bin]
    expected_error: float
    brier: float

    @classmethod
    def of(cls, results: Sequence[Result]) -> Self:
        scored = [result for result in results if result.outcome.score is not None]
        if not scored:
            return cls([], np.nan, np.nan)
        scores, groups = scores_of(scored), np.array(groups_of(scored))
        bin_of = np.minimum(scores.values * _BINS, _BINS - 1).astype(int)
        bins = [
            Bin(float(scores.values[inside].mean()), rate(scores.fake[inside].tolist(), groups[inside].tolist()))
            for inside in (bin_of == index for index in np.unique(bin_of))
        ]
        expected_error = sum(abs(each.mean_score - each.fakes.value) * each.fakes.of for each in bins) / len(scored)
        return cls(bins, expected_error, float(np.mean((scores.values - scores.fake) ** 2)))


def verdict_rate(results: Sequence[Result], verdict: Verdict) -> Rate:
    return rate([result.outcome.verdict == verdict for result in results], groups_of(results))
