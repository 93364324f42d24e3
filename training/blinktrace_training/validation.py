"""Scores cached validation videos as serving would, and fits the calibration and thresholds on them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression

from blinktrace import decision, quality
from blinktrace.decision import Calibration
from blinktrace.errors import DataError
from blinktrace.models import Detector
from blinktrace.scoring import Moment, Score, Scorer, Window
from blinktrace_training.adversarial import evaluating
from blinktrace_training.cache import Cache, Entry, Track
from blinktrace_training.evaluation.metrics import auc
from blinktrace_training.recipe import Data

# Aims on val, stricter than the promises (5%, 10%, 25%) because a small val set flatters its own thresholds.
_FALSE_ALARMS, _MISSES, _INCONCLUSIVE = 0.01, 0.07, 0.2


@dataclass(frozen=True)
class Validation:
    auc: float
    auc_by_dataset: dict[str, float]
    calibration: Calibration
    known_misses: list[str]


def validation_entries(cache: Cache, limit: int | None = None) -> list[Entry]:
    """The val videos; with a `limit`, as many real as fake, picked by their hashes."""
    videos = [entry for entry in cache.entries if entry.item.split == "val" and not entry.item.is_still]
    chosen = []
    for label, name in enumerate(("real", "fake")):
        if not (entries := sorted((e for e in videos if e.item.label == label), key=lambda entry: entry.key)):
            raise DataError(f"The val split of {cache.folder} has no {name} video, and thresholds are fitted on it.")
        chosen += entries[: limit and max(limit // 2, 1)]
    return chosen


def windows_of(detector: Detector, track: Track) -> Iterator[Window]:
    scorer = Scorer(detector)
    for step in range(len(track)):
        time_s, face, size_px = float(track.times_s[step]), track.face(step), float(track.eye_distance_px[step])
        if not quality.flaw_of(face, size_px):
            yield from scorer.add(Moment(time_s, face, track.ear[step], track.landmarks[step], size_px))
    yield from scorer.finish()


def score_track(detector: Detector, track: Track) -> list[Score]:
    return [window.score for window in windows_of(detector, track)]


def validate(detector: Detector, cache: Cache, entries: list[Entry], data: Data) -> Validation:
    with evaluating(detector):
        scored = {entry: windows for entry in entries if (windows := score_track(detector, cache.track(entry)))}
    entries, scores = list(scored), list(scored.values())
    if len({entry.item.label for entry in entries}) < 2:
        raise DataError("The val split's real videos, or its fakes, are all too small, dark, blurred or grey.")
    labels = np.array([entry.item.label for entry in entries])
    spread = float(_tamed(np.array([decision.mean_logit(video) for video in scores]))[labels == 0].std())
    logits = np.array([decision.pool(video, spread).logit for video in scores])
    if not np.isfinite(logits).all():
        raise DataError("Training diverged: the model's scores are not numbers. Lower the learning rate.")
    calibration = calibrate(logits, labels, spread)

    datasets = np.array([entry.item.dataset for entry in entries])
    by_dataset = {
        str(name): auc(labels[datasets == name], logits[datasets == name])
        for name in np.unique(datasets)
        if len(set(labels[datasets == name])) == 2
    }
    caught = defaultdict(list)
    for entry, logit in zip(entries, logits, strict=True):
        if entry.item.label:
            kind = data.kinds.get(entry.item.dataset, f"{entry.item.method} fakes")
            caught[kind].append(calibration.verdict(calibration.probability(logit)) == "FAKE")
    misses = [f"{kind} ({sum(c)} of {len(c)} caught in validation)" for kind, c in caught.items() if np.mean(c) < 0.6]
    unvalidated = {entry.item.dataset for entry in cache.entries if entry.item.label} & set(data.val_in_train)
    misses += [f"{data.kinds.get(name, name)} (too few to validate on)" for name in unvalidated]
    return Validation(auc(labels, logits), by_dataset, calibration, sorted(misses))


def calibrate(logits: np.ndarray, labels: np.ndarray, real_spread: float) -> Calibration:
    """Platt scaling with the classes weighed equally, then two thresholds. Sparing real videos comes first."""
    tamed, real = _tamed(logits), labels == 0
    fit = LogisticRegression(class_weight="balanced").fit(tamed[:, None], labels)
    # A model that ranks backwards has learnt nothing: it answers one half, and is never turned round.
    slope, intercept = (float(fit.coef_[0, 0]), float(fit.intercept_[0])) if fit.coef_[0, 0] > 0 else (0.0, 0.0)
    curve = Calibration(slope=slope, intercept=intercept, real_spread=real_spread, real_below=0.5, fake_above=0.5)
    probabilities = np.array([curve.probability(logit) for logit in logits])

    highest_real = max(float(np.quantile(logits[real], 1 - _FALSE_ALARMS)), _prediction_bound(tamed[real]))
    fake_above = max(curve.probability(highest_real), 0.6)
    few_misses = np.quantile(probabilities[labels == 1], _MISSES)
    few_undecided = np.quantile(probabilities, max(np.mean(probabilities <= fake_above) - _INCONCLUSIVE, 0))
    real_below = min(float(max(few_misses, few_undecided)), 0.45)
    return curve.model_copy(update={"real_below": real_below, "fake_above": fake_above})


def _prediction_bound(logits: np.ndarray) -> float:
    """What `_FALSE_ALARMS` of new videos would exceed, by Student's t. A few dozen cannot show so far a quantile."""
    if (count := len(logits)) == 1:
        return -np.inf
    return float(logits.mean() + stats.t.isf(_FALSE_ALARMS, count - 1) * logits.std(ddof=1) * np.sqrt(1 + 1 / count))


def _tamed(logits: np.ndarray) -> np.ndarray:
    """Within Tukey's far fences. A briefly trained network scores a few videos in the thousands, which would flatten
    the calibration until all other videos tie at one half."""
    low, high = np.percentile(logits, [25, 75])
    return logits.clip(low - 3 * (high - low), high + 3 * (high - low)) if high > low else logits
