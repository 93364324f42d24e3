"""Finds blinks in a series of eye aspect ratios (EAR)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, signal

from blinktrace.report import Blink

MAX_GAP_S = 0.35  # the eyes count as visible across a shorter gap
_RATE_HZ = 60  # every series is resampled to this, so that one set of rules serves all frame rates
# Tuned on the development half of Eyeblink8, and so that copies of a video agree. Depths are shares of the open level.
_SMOOTHING_S = 0.02
_LEVEL_WINDOW_S = 5.0
_LEVEL_PERCENTILE = 70
_CLOSING_S = 0.15
_QUICK_S = 0.25
_MAX_CLOSED_S = 1.0
_SHARE_REOPENED = 0.8
_MIN_STRENGTH, _SURE_STRENGTH = 0.18, 0.5
_SHARE_OF_TYPICAL = 0.45
_ABOVE_JITTER = 20
_MIN_RATE_S = 3.0


def detect_blinks(times_s: ArrayLike, ear: ArrayLike) -> list[Blink]:
    """Blinks in order of time. `ear` is NaN where no face was seen; sampling may be uneven.

    A blink is a quick dip, measured against the person's own running level, so narrow and wide eyes are treated alike.
    """
    dips = [dip for times, values in _visible_runs(times_s, ear) for dip in _dips(times, values)]
    if not dips:
        return []
    # Someone whose blinks close deep is not blinking when the lids merely flutter. Faint dips have next to no weight,
    # so one more or less of them does not change which others count.
    strengths = np.array([strength for strength, _ in dips])
    typical = np.average(strengths, weights=strengths**3)
    return [blink for strength, blink in dips if strength >= _SHARE_OF_TYPICAL * typical]


def visible_s(times_s: ArrayLike, ear: ArrayLike) -> float:
    return sum(float(times[-1] - times[0] + np.median(np.diff(times))) for times, _ in _visible_runs(times_s, ear))


def blink_rate(blinks: int, seen_s: float) -> float | None:
    """Per minute of visible eyes; None when they were seen too briefly for a rate to mean anything."""
    return 60 * blinks / seen_s if seen_s >= _MIN_RATE_S - 0.15 else None


def _visible_runs(times_s: ArrayLike, ear: ArrayLike) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    times, values = np.asarray(times_s, float), np.asarray(ear, float)
    if times.ndim != 1 or times.shape != values.shape:
        raise ValueError(f"times_s and ear must be series of one length, not {times.shape} and {values.shape}.")
    seen = np.isfinite(times) & np.isfinite(values)
    times, first = np.unique(times[seen], return_index=True)
    breaks = np.flatnonzero(np.diff(times) > MAX_GAP_S) + 1
    for run_times, run_values in zip(np.split(times, breaks), np.split(values[seen][first], breaks), strict=True):
        if len(run_times) >= 3:
            yield run_times, run_values


def _dips(times: np.ndarray, values: np.ndarray) -> Iterator[tuple[float, Blink]]:
    """Each dip's strength and extent. Strength is how far the lids snap shut and reopen, less if they linger."""
    closure = _closure(times, values)
    # A small or smeared eye gives a restless series, in which only a deep dip means anything.
    jitter = np.median(np.abs(closure - ndimage.median_filter(closure, _samples(_QUICK_S), mode="nearest")))
    needed = np.clip(_ABOVE_JITTER * jitter, _MIN_STRENGTH, _SURE_STRENGTH)

    least = _SHARE_REOPENED * needed
    peaks, found = signal.find_peaks(closure, height=least, prominence=least, wlen=_samples(2 * _MAX_CLOSED_S))
    _, _, starts, ends = signal.peak_widths(
        closure, peaks, 0.6, (found["prominences"], found["left_bases"], found["right_bases"])
    )
    closing = _samples(_CLOSING_S) + 1
    snap = closure - ndimage.minimum_filter1d(closure, closing, mode="nearest", origin=(closing - 1) // 2)
    reached = -1.0
    for peak, prominence, start, end in zip(peaks, found["prominences"], starts, ends, strict=True):
        closed_s = (end - start) / _RATE_HZ
        depth = min(snap[int(start) : peak + 1].max(), prominence / _SHARE_REOPENED)
        strength = depth / (1 + max(closed_s - _QUICK_S, 0))
        if strength >= needed and closed_s <= _MAX_CLOSED_S and peak > reached:
            start, reached = max(start, reached), end
            start_s, end_s = (round(float(times[0] + index / _RATE_HZ), 3) for index in (start, end))
            yield float(strength), Blink(start_s=start_s, end_s=end_s)


def _closure(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """At `_RATE_HZ`: 0 at the running open level, and 1 where the lids meet."""
    count = len(np.arange(times[0], times[-1] + 1e-9, 1 / _RATE_HZ))
    # Averaging over each cell of the grid keeps every sample of a faster series.
    fine = np.interp(times[0] + np.arange(2 * count) / (2 * _RATE_HZ), times, values)
    ear = ndimage.gaussian_filter1d(fine, 2 * _RATE_HZ * _SMOOTHING_S, mode="nearest")[::2]
    level = ndimage.percentile_filter(ear, _LEVEL_PERCENTILE, _samples(_LEVEL_WINDOW_S), mode="reflect")
    return 1 - ear / np.maximum(level, 1e-6)


def _samples(seconds: float) -> int:
    return round(seconds * _RATE_HZ)
