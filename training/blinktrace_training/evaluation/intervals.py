"""95% intervals from resampling whole groups, because videos of the same people are not independent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from blinktrace_training.evaluation.metrics import share

RESAMPLES = 2000
_AT_ONCE = 100  # bounds the memory on a large test set
_FEWEST_GROUPS = 3
_MOST_UNDEFINED = 0.1
Statistic = Callable[[np.ndarray], np.ndarray]  # from weights (resamples, videos) to one value a resample


@dataclass(frozen=True)
class Estimate:
    """NaN marks a figure that is undefined, or an interval that too few groups cannot give."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True)
class Rate(Estimate):
    count: int = 0
    of: int = 0


def estimate(statistic: Statistic, groups: Sequence[str]) -> Estimate:
    """The percentile interval. There is none if the statistic is often undefined, as when one group holds a class."""
    if not groups or np.isnan(value := float(statistic(np.ones((1, len(groups))))[0])):
        return Estimate()
    names, group_of = np.unique(groups, return_inverse=True)
    if len(names) < _FEWEST_GROUPS:
        return Estimate(value)
    rng = np.random.default_rng(0)
    chances = np.full(len(names), 1 / len(names))
    values = [
        statistic(rng.multinomial(len(names), chances, _AT_ONCE)[:, group_of].astype(float))
        for _ in range(RESAMPLES // _AT_ONCE)
    ]
    if np.isnan(values).mean() > _MOST_UNDEFINED:
        return Estimate(value)
    low, high = np.nanpercentile(values, [2.5, 97.5]).tolist()
    return Estimate(value, low, high)


def difference(statistic: Statistic, baseline: Statistic, groups: Sequence[str]) -> Estimate:
    """Paired: both are computed on each draw."""
    return estimate(lambda weights: statistic(weights) - baseline(weights), groups)


def rate(hits: Sequence[bool], groups: Sequence[str]) -> Rate:
    """Resampling cannot show an event that was never seen, so the interval is widened to hold Wilson's."""
    if not hits:
        return Rate()
    count, flags = int(sum(hits)), np.array(hits)
    resampled = estimate(lambda weights: share(weights, flags), groups)
    # With none or all, the data cannot tell how alike a group's videos are: count each group once.
    trials = len(set(groups)) if count in (0, len(hits)) else len(hits)
    wilson = binomtest(count * trials // len(hits), trials).proportion_ci(method="wilson")
    low, high = np.fmin(resampled.low, wilson.low), np.fmax(resampled.high, wilson.high)
    return Rate(resampled.value, float(low), float(high), count, len(hits))
