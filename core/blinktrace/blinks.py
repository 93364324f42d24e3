"""Finds blinks in a series of eye aspect ratios (EAR)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, signal

from blinktrace.report import Blink

MAX_GAP_S = 0.35  # the eyes count as visible across a shorter gap
_RATE_HZ = 60  # every series is resampled to this, so that one set of rules serves all frame rates
# Tuned on the development half of Eyeblink8.
_SMOOTHING_S = 0.02
_LEVEL_WINDOW_S = 5.0
_LEVEL_PERCENTILE = 70
_SHOULDER_S = 0.35
_MIN_DIP = 0.17  # of the open level
_MIN_FALL = 0.5  # of the dip, within `_SHOULDER_S`
_MIN_RISE = 0.75  # of the dip, on both sides
_SURE_RISE = 0.3  # of the open level: enough however deep the dip, as between the two halves of a double blink
_UNREST_DIPS = 4
_SURE_DIP = 0.5
_QUICK_S = 0.25
_SHARE_IF_QUICK = 0.4  # of the person's typical depth
_SHARE_IF_SLOW = 0.6
_MAX_CLOSED_S = 1.0
_MIN_RATE_S = 3.0


def detect_blinks(times_s: ArrayLike, ear: ArrayLike) -> list[Blink]:
    """Blinks in order of time. `ear` is NaN where no face was seen; sampling may be uneven.

    A blink is a quick dip below the person's own running level, so narrow and wide eyes are treated alike.
    """
    dips = [dip for times, values in _visible_runs(times_s, ear) for dip in _dips(times, values)]
    if not dips:
        return []
    # Someone whose blinks close deep is not blinking when the lids merely flutter, or rest half shut to look down.
    typical = np.percentile([depth for depth, _ in dips], 75)
    return [
        blink
        for depth, blink in dips
        if depth >= typical * (_SHARE_IF_QUICK if blink.end_s - blink.start_s <= _QUICK_S else _SHARE_IF_SLOW)
    ]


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
    """Each dip's depth, as a share of the open level, and its extent."""
    grid = np.arange(times[0], times[-1] + 1e-9, 1 / _RATE_HZ)
    # Averaging over each cell of the grid keeps every sample of a faster series.
    fine = np.interp(times[0] + np.arange(2 * len(grid)) / (2 * _RATE_HZ), times, values)
    ear = ndimage.gaussian_filter1d(fine, 2 * _RATE_HZ * _SMOOTHING_S, mode="nearest")[::2]
    level = ndimage.percentile_filter(ear, _LEVEL_PERCENTILE, int(_LEVEL_WINDOW_S * _RATE_HZ), mode="reflect")
    level = np.maximum(level, 1e-6)
    closure = 1 - ear / level
    # A small or smeared eye gives a restless series, in which only a deep dip means anything.
    unrest = 1.48 * np.median(np.abs(closure - np.median(closure)))

    shoulder = int(_SHOULDER_S * _RATE_HZ)
    peaks, found = signal.find_peaks(
        closure, height=max(_MIN_DIP, min(_UNREST_DIPS * unrest, _SURE_DIP)), prominence=0, wlen=2 * _RATE_HZ
    )
    _, _, starts, ends = signal.peak_widths(
        closure, peaks, 0.6, (found["prominences"], found["left_bases"], found["right_bases"])
    )
    reached = -1.0
    for peak, prominence, start, end in zip(peaks, found["prominences"], starts, ends, strict=True):
        fall = closure[peak] - closure[max(peak - shoulder, 0) : peak + 1].min()
        sharp = fall >= _MIN_FALL * closure[peak] and prominence >= min(_MIN_RISE * closure[peak], _SURE_RISE)
        if sharp and end - start <= _MAX_CLOSED_S * _RATE_HZ and peak > reached:
            start, reached = max(start, reached), end
            start_s, end_s = (round(float(times[0] + index / _RATE_HZ), 3) for index in (start, end))
            yield float(closure[peak]), Blink(start_s=start_s, end_s=end_s)
