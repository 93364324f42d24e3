"""A face's time series as the report gives them: thinned in a long video, to a size that a page can draw."""

import math

import numpy as np

from blinktrace import blinks, clips
from blinktrace.crops import STEPS_PER_S
from blinktrace.decision import Calibration
from blinktrace.report import Box, EyeOpenness, Sequence, Span
from blinktrace.scoring import Score

# Over all the faces of a report.
_MAX_SEQUENCES = 800
_MAX_POINTS = 2400


def sequences(scores: list[Score], calibration: Calibration, share: float) -> list[Sequence]:
    """Merged neighbours keep their highest probability, so that a short fake stays visible."""
    size = _group_size(len(scores), _MAX_SEQUENCES * share)
    return [
        Sequence(
            start_s=round(group[0].start_s, 2),
            end_s=round(group[-1].end_s, 2),
            fake_probability=round(calibration.probability(max(score.logit for score in group)), 4),
        )
        for group in (scores[start : start + size] for start in range(0, len(scores), size))
    ]


def visible(rows: np.ndarray) -> list[Span]:
    times = rows[:, 0].tolist()
    return [
        Span(start_s=round(times[run[0]], 2), end_s=round(times[run[-1]] + 1 / STEPS_PER_S, 2))
        for run in clips.runs(rows[:, 0])
    ]


def boxes(rows: np.ndarray, share: float) -> list[Box]:
    size = _group_size(len(rows), _MAX_POINTS * share)
    kept = sorted({step for run in clips.runs(rows[:, 0]) for step in (*run[::size], run[-1])})
    return [Box(time_s=t, x=x, y=y, width=w, height=h) for t, x, y, w, h in rows[kept].round(3).tolist()]


def eye_openness(rows: np.ndarray, share: float) -> list[EyeOpenness]:
    """Thinning keeps the most open and the most closed of each group, so that blinks survive it."""
    size = _group_size(len(rows), _MAX_POINTS * share)
    points: list[EyeOpenness] = []
    for run in np.split(rows, np.flatnonzero(np.diff(rows[:, 0]) > blinks.MAX_GAP_S) + 1):
        if points:
            points.append(EyeOpenness(time_s=round(points[-1].time_s + 1 / STEPS_PER_S, 3), ear=None))
        for start in range(0, len(run), 2 * size):
            group = run[start : start + 2 * size]
            extremes = group[sorted({group[:, 1].argmin(), group[:, 1].argmax()})] if size > 1 else group
            points += [EyeOpenness(time_s=time_s, ear=ear) for time_s, ear in extremes.round(3).tolist()]
    return points


def _group_size(count: int, budget: float) -> int:
    return max(math.ceil(count / max(budget, 1) - 1e-9), 1)
