"""Metrics of scored videos. Fake is 1, and a score of NaN marks a video that could not be scored.

Each metric is written once, over `weights` (resamples, videos), so that the same code gives a figure and its interval.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

THRESHOLD = 0.5


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The area under the ROC curve, or NaN without both classes."""
    return float(Scores.of(labels, scores).auc(_once(labels))[0])


def eer(labels: ArrayLike, scores: ArrayLike) -> float:
    """The error rate at which false alarms equal misses, or NaN without both classes."""
    return float(Scores.of(labels, scores).eer(_once(labels))[0])


@dataclass(frozen=True)
class Scores:
    fake: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, labels: ArrayLike, scores: ArrayLike) -> Self:
        return cls(np.asarray(labels).astype(bool), np.asarray(scores, float))

    @property
    def called_fake(self) -> np.ndarray:
        return self.values > THRESHOLD

    @property
    def called_real(self) -> np.ndarray:
        """Not the opposite of `called_fake`: an unscored video is neither, and so always wrong."""
        return self.values <= THRESHOLD

    def accuracy(self, weights: np.ndarray) -> np.ndarray:
        return share(weights, np.where(self.fake, self.called_fake, self.called_real))

    def precision(self, weights: np.ndarray) -> np.ndarray:
        return share(weights * self.called_fake, self.fake)

    def recall(self, weights: np.ndarray) -> np.ndarray:
        return share(weights * self.fake, self.called_fake)

    def f1(self, weights: np.ndarray) -> np.ndarray:
        hits = weights @ (self.fake & self.called_fake)
        return _ratio(2 * hits, weights @ self.fake + weights @ self.called_fake)

    def roc(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates, from (0, 0) to (1, 1). An unscored video ranks at the threshold."""
        values = np.nan_to_num(self.values, nan=THRESHOLD)
        order = np.argsort(-values)
        last_of_tie = np.diff(values[order], append=-np.inf) != 0

        def rate(members: np.ndarray) -> np.ndarray:
            above = np.pad((weights * members)[:, order].cumsum(1)[:, last_of_tie], ((0, 0), (1, 0)))
            return _ratio(above, above[:, -1:])

        return rate(~self.fake), rate(self.fake)

    def auc(self, weights: np.ndarray) -> np.ndarray:
        false, true = self.roc(weights)
        return np.where(np.isnan(false[:, 0] + true[:, 0]), np.nan, np.trapezoid(true, false))

    def eer(self, weights: np.ndarray) -> np.ndarray:
        # Along the curve the sum of the two rates only rises, and it is 1 where the two errors are equal.
        curves = zip(*self.roc(weights), strict=True)
        return np.array([np.nan if np.isnan(f[0] + t[0]) else np.interp(1, f + t, f) for f, t in curves])


def share(weights: np.ndarray, hits: np.ndarray) -> np.ndarray:
    return _ratio(weights @ hits, weights.sum(1))


def correlation(weights: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    dx, dy = x - share(weights, x)[:, None], y - share(weights, y)[:, None]
    return _ratio((weights * dx * dy).sum(1), np.sqrt((weights * dx**2).sum(1) * (weights * dy**2).sum(1)))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def _once(labels: ArrayLike) -> np.ndarray:
    return np.ones((1, np.asarray(labels).size))
