import numpy as np
import pytest
from benchmarks import blinks as benchmark
from hypothesis import given
from hypothesis import strategies as st

from blinktrace import detect_blinks
from blinktrace.blinks import blink_rate, visible_s


def series(blinks_at, fps=30, level=0.3, depth=0.7, width_s=0.3, seconds=20, seed=0):
    times = np.arange(0, seconds, 1 / fps)
    shut = sum((np.clip(1.3 - 2.6 * np.abs(times - at) / width_s, 0, 1) for at in blinks_at), np.zeros_like(times))
    return times, level * (1 - depth * shut + np.random.default_rng(seed).normal(0, 0.012, len(times)))


@given(
    slots=st.sets(st.integers(1, 18), max_size=8),
    offset=st.floats(0, 0.3),
    fps=st.integers(10, 120),
    level=st.floats(0.14, 0.4),
    depth=st.floats(0.3, 0.9),
    width_s=st.floats(0.22, 0.45),
)
def test_each_blink_is_found_once_at_any_rate_eye_shape_and_depth(slots, offset, fps, level, depth, width_s):
    blinks_at = sorted(slot + offset for slot in slots)
    found = detect_blinks(*series(blinks_at, fps, level, depth, width_s))
    assert len(found) == len(blinks_at)
    assert all(blink.start_s < at < blink.end_s for blink, at in zip(found, blinks_at, strict=True))


@given(st.lists(st.one_of(st.floats(0, 0.5), st.just(np.nan)), max_size=200))
def test_any_series_gives_ordered_separate_blinks(ear):
    found = detect_blinks(np.arange(len(ear)) / 30, ear)
    edges = [edge for blink in found for edge in (blink.start_s, blink.end_s)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(ear) / 30 for edge in edges)


def test_a_gap_is_neither_a_blink_nor_visible_time():
    times, ear = series([2, 15])
    ear[(times >= 5) & (times < 13)] = np.nan
    ear[times >= 13] *= 0.6  # the person comes back further off, with narrower eyes
    assert len(detect_blinks(times, ear)) == 2
    assert blink_rate(2, visible_s(times, ear)) == pytest.approx(10, abs=0.1)


def test_a_partial_blink_among_full_ones_counts():
    times, ear = series([2, 5, 8, 11])
    ear *= series([14], depth=0.36, level=1, width_s=0.22)[1]
    assert len(detect_blinks(times, ear)) == 5


def test_a_double_blink_is_two_though_the_lids_only_half_rise_between():
    times, ear = series([2, 5])
    ear *= np.interp(times, [9, 9.07, 9.13, 9.2, 9.27, 9.33, 9.43], [1, 0.1, 0.1, 0.65, 0.1, 0.1, 1])
    assert len(detect_blinks(times, ear)) == 4


def test_rapid_blinks_do_not_hide_each_other():
    times, ear = series(np.arange(0.4, 4.5, 0.45), depth=0.4, width_s=0.4, seconds=5)
    assert len(detect_blinks(times, ear)) == 10


def test_looking_down_and_resting_the_eyes_are_not_blinks():
    times, ear = series([])
    ear[(times > 3) & (times < 7)] *= 0.55
    ear[(times > 12) & (times < 14)] *= 0.2
    assert detect_blinks(times, ear) == []


def test_relaxing_between_two_wide_stares_is_no_blink():
    times, ear = series([])
    ear *= np.interp(times, [3, 3.1, 3.4, 3.5, 3.7, 3.8, 4.1, 4.2], [1, 1.3, 1.3, 1, 1, 1.3, 1.3, 1])
    assert detect_blinks(times, ear) == []


def test_a_glimpse_has_no_rate():
    assert blink_rate(1, 1.5) is None


def test_series_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="one length"):
        detect_blinks([0, 1, 2], [0.3])


def test_f1_on_eyeblink8_does_not_fall(corpus):
    assert benchmark.count(benchmark.read(corpus / "blinks", "test")).f1 >= 0.94
