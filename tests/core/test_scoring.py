from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from blinktrace import clips, decision, series
from blinktrace.checkpoint import Checkpoint
from blinktrace.decision import Calibration
from blinktrace.explain import heat_maps
from blinktrace.models import fake_logit
from blinktrace.models.folding import fold_batch_norm
from blinktrace.models.onednn import prefer_onednn
from blinktrace.scoring import Moment, Score, Scorer

PLAIN = Calibration(slope=1, intercept=0, real_spread=1, real_below=0.3, fake_above=0.7)


@pytest.fixture(scope="module")
def detector():
    return Checkpoint.load().detector


def moments(times):
    rng = np.random.default_rng(0)
    return [
        Moment(time_s, rng.integers(0, 256, (224, 224, 3), np.uint8), rng.uniform(0.1, 0.3), np.zeros((468, 2)))
        for time_s in times
    ]


def scored(detector, steps):
    scorer = Scorer(detector)
    return [window for moment in steps for window in scorer.add(moment)] + scorer.finish()


def scores(logits):
    return [Score(0.8 * i, 0.8 * i + 1.6, logit) for i, logit in enumerate(logits)]


@given(steps=st.integers(0, 200), window=st.integers(1, 30))
def test_windows_cover_every_step_without_repeats(steps, window):
    found = clips.windows(steps, window)
    assert {step for span in found for step in span} == set(range(steps))
    assert len(set(found)) == len(found)
    assert all(len(span) == min(window, steps) for span in found)


@settings(max_examples=6)
@given(st.lists(st.integers(1, 53), min_size=1, max_size=2))
def test_streaming_gives_each_run_its_own_windows(detector, lengths):
    runs = [10 * index + np.arange(length) / 10 for index, length in enumerate(lengths)]
    expected = [run[span.start : span.stop].tolist() for run in runs for span in clips.windows(len(run), 16)]
    found = scored(detector, moments(np.concatenate(runs)))
    assert [[moment.time_s for moment in window.moments] for window in found] == expected


@pytest.mark.parametrize(("size_px", "share"), [(200, 1), (43, 1), (21.5, 0.5)])
def test_a_small_face_is_suspect_only_as_far_as_it_has_pixels(detector, size_px, share):
    steps = moments(np.arange(16) / 10)
    [large], [sized] = scored(detector, steps), scored(detector, [replace(m, eye_distance_px=size_px) for m in steps])
    assert large.score.logit > 0
    assert sized.score.logit == pytest.approx(share * large.score.logit)


def test_the_quicker_layers_give_the_same_scores_and_heat_maps(detector):
    quick = deepcopy(detector)
    fold_batch_norm(quick)
    prefer_onednn(quick)
    [expected], [found] = (scored(each, moments(np.arange(16) / 10)) for each in (detector, quick))
    assert found.score.logit == pytest.approx(expected.score.logit, abs=1e-4)
    maps = heat_maps(quick, found.moments, towards_fake=True)
    for stream, heat in heat_maps(detector, expected.moments, towards_fake=True).items():
        assert np.abs(maps[stream] - heat).max() < 1e-3


def test_a_streamed_window_scores_as_the_same_clip_does_in_training(detector):
    steps = moments(np.arange(48) / 10)
    clip = clips.Clip([m.face for m in steps[32:]], np.array([m.ear for m in steps[32:]]), np.zeros((16, 468, 2)))
    with torch.no_grad():
        expected = fake_logit(detector(clip.batch(detector.streams))).item()
    assert scored(detector, steps)[4].score.logit == pytest.approx(expected, abs=1e-3)


@given(steps=st.integers(1, 70))
def test_every_window_holds_a_face_for_every_stream(detector, steps):
    for span in clips.windows(steps, detector.window):
        assert all(set(stream.steps(steps)) & set(span) for stream in detector.streams.values())


def test_the_face_networks_take_turns(detector):
    faces = [stream for name, stream in detector.streams.items() if name.startswith("face")]
    assert sorted(step for stream in faces for step in stream.steps(32)) == list(range(0, 32, 4))


@pytest.mark.parametrize("changed", ["frames", "face", "face2", "face3", "face4", "motion", "ear"])
def test_each_input_reaches_the_shipped_logit(detector, changed):
    steps = moments(np.arange(16) / 10)
    batch = clips.Clip([m.face for m in steps], np.full(16, 0.3), np.zeros((16, 468, 2))).batch(detector.streams)
    other = batch[changed].clone()
    other[:, :3] *= 0.2
    with torch.no_grad():
        assert fake_logit(detector(batch)) != fake_logit(detector(batch | {changed: other}))


def test_three_faked_seconds_outweigh_a_real_minute():
    logits = np.full(74, -2.0)
    logits[40:42] = 4
    pooled = decision.pool(scores(logits), real_spread=1)
    assert PLAIN.verdict(PLAIN.probability(pooled.logit)) == "FAKE"
    assert pooled.stretch == pytest.approx((32, 34.4))


def test_a_fake_stretch_is_found_in_a_face_whose_score_wanders():
    logits = -1 + 0.55 * np.sin(np.arange(74))
    logits[40:42] = 1.8
    assert decision.pool(scores(logits), real_spread=0.75).logit == pytest.approx(1.8)


def test_one_odd_window_does_not_decide():
    logits = np.full(74, -2.0)
    logits[40] = 4
    assert decision.pool(scores(logits), real_spread=1).logit < 0


def test_a_crowd_raises_the_bar_for_fake_but_clears_nobody():
    assert [PLAIN.verdict(PLAIN.probability_among(logit, 10)) for logit in (-0.8, 1, 3)] == [
        "INCONCLUSIVE",
        "INCONCLUSIVE",
        "FAKE",
    ]


def test_length_does_not_raise_the_odds_of_a_false_alarm():
    rng = np.random.default_rng(0)

    def alarms(windows):  # every 2.4 s is as new as another video: the worst case
        videos = np.repeat(rng.normal(-2, 1, (300, windows // 3)), 3, axis=1)
        return np.mean([decision.pool(scores(video), real_spread=1).logit > -0.2 for video in videos])

    assert alarms(75) <= alarms(3) + 0.02


@pytest.mark.parametrize("windows", [6, 12, 75])
def test_length_does_not_raise_the_score_of_a_restless_real_face(windows):
    videos = np.repeat(np.random.default_rng(0).normal(0, 0.8, (200, windows // 3)), 3, axis=1)
    rises = [decision.pool(scores(video), real_spread=1).logit - video.mean() for video in videos]
    assert np.mean(rises) < 0.1


def test_an_hour_is_thinned_but_keeps_its_fake_stretch_and_its_blinks():
    logits = np.full(4500, -3.0)
    logits[3000] = 3
    sequences = series.sequences(scores(logits), PLAIN, share=1)
    assert len(sequences) <= 800
    assert [s.start_s <= 2400 <= s.end_s for s in sequences if s.fake_probability > 0.5] == [True]

    rows = np.column_stack([np.arange(36000) / 10, np.full(36000, 0.3)])
    rows[20000, 1] = 0.05
    points = series.eye_openness(rows, share=1)
    assert len(points) <= 2400
    assert min(point.ear for point in points) == 0.05
