import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import rankdata, spearmanr
from sklearn import metrics as reference

from blinktrace_training.evaluation.intervals import difference, estimate, rate
from blinktrace_training.evaluation.metrics import Scores, auc, correlation, eer


@pytest.mark.parametrize("seed", range(10))
def test_metrics_agree_with_scikit_learn_under_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    labels, values, weights = np.arange(40) % 2, rng.random(40).round(1), rng.integers(0, 4, 40)
    scores = Scores.of(labels, values)
    assert scores.auc(weights[None])[0] == pytest.approx(reference.roc_auc_score(labels, values, sample_weight=weights))
    for name in ("accuracy", "precision", "recall", "f1"):
        expected = getattr(reference, f"{name}_score")(labels, values > 0.5, sample_weight=weights)
        assert getattr(scores, name)(weights[None])[0] == pytest.approx(expected)
    other = rng.random(40)
    ours = correlation(np.ones((1, 40)), rankdata(values), rankdata(other))[0]
    assert ours == pytest.approx(spearmanr(values, other).statistic)


def test_equal_error_rate():
    assert eer([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9]) == 0
    assert eer([0, 0, 1, 1], [0.8, 0.9, 0.1, 0.2]) == 1
    assert eer([0, 1], [0.3, 0.3]) == 0.5
    assert eer([0, 0, 0, 0, 1, 1, 1, 1], [0.1, 0.2, 0.3, 0.7, 0.4, 0.6, 0.8, 0.9]) == 0.25


def test_one_class_has_no_auc():
    assert np.isnan([auc([1, 1], [0.2, 0.9]), eer([0, 0], [0.2, 0.9])]).all()


def test_an_unscored_video_is_wrong_whatever_its_label():
    scores = Scores.of([0, 1, 0, 1], [0.1, 0.9, np.nan, np.nan])
    once = np.ones((1, 4))
    assert (scores.accuracy(once), scores.recall(once), scores.auc(once)) == (0.5, 0.5, 0.875)


def test_copies_within_a_group_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    labels, groups = np.arange(30) % 2, [str(i) for i in range(30)]
    values = rng.normal(labels)
    once, tenfold = Scores.of(labels, values), Scores.of(np.tile(labels, 10), np.tile(values, 10))
    grouped, ungrouped = estimate(tenfold.auc, groups * 10), estimate(tenfold.auc, [str(i) for i in range(300)])
    assert vars(grouped) == pytest.approx(vars(estimate(once.auc, groups)))
    assert grouped.high - grouped.low > 2 * (ungrouped.high - ungrouped.low)


def test_a_paired_interval_sees_a_small_steady_gain():
    labels, groups = np.arange(80) % 2, [str(i) for i in range(80)]
    values = np.random.default_rng(0).normal(labels)
    base, better = Scores.of(labels, values), Scores.of(labels, values + 0.2 * labels)
    assert estimate(better.auc, groups).low < auc(labels, values)
    assert difference(better.auc, base.auc, groups).low > 0


def test_no_event_in_a_few_videos_is_not_certainty():
    none = rate([False] * 20, [str(i) for i in range(20)])
    assert (none.count, none.of, none.low, none.high) == pytest.approx((0, 20, 0, 0.161), abs=1e-3)
    assert rate([False] * 20, ["a", "b"] * 10).high > 0.6


def test_metrics_import_no_decoder():
    code = "import sys, blinktrace_training.evaluation.metrics; assert not {'av', 'mediapipe'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
