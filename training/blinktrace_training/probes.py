"""What each branch of a detector knows: small classifiers on its frozen features, and a sweep of the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from blinktrace import clips
from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import DataError
from blinktrace.models import Detector, Output, fake_logit
from blinktrace.scoring import device_of
from blinktrace_training.cache import Cache, Track
from blinktrace_training.dataset import clip_of
from blinktrace_training.evaluation.intervals import Estimate, estimate
from blinktrace_training.evaluation.metrics import THRESHOLD, Scores, auc
from blinktrace_training.evaluation.outputs import write_results
from blinktrace_training.evaluation.subsets import ALL, sample, with_both_classes
from blinktrace_training.evaluation.tables import Cell, Table
from blinktrace_training.items import Item, Split
from blinktrace_training.watcher import NOBODY, Watcher

OWN_HEAD = "own head"
_THRESHOLDS = [step / 20 for step in range(1, 20)]
_RATES = ("Accuracy", "Precision", "Recall", "F1")


@dataclass(frozen=True)
class Features:
    """One split's videos, with a row for each window that was read."""

    items: list[Item]
    video: np.ndarray  # each row's index in `items`
    branches: dict[str, np.ndarray]
    own_probability: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        return np.array([item.label for item in self.items])

    def joined(self, names: Sequence[str]) -> np.ndarray:
        return np.hstack([self.branches[name] for name in names])

    def by_video(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.video, rows) / np.bincount(self.video)


def probe(
    data: Path,
    checkpoint: Path,
    out: Path,
    *,
    split: Split = "test",
    windows: int = 4,
    limit: int | None = None,
    seed: int = 0,
    watcher: Watcher = NOBODY,
) -> list[Table]:
    """Fits on train, chooses the probe and each threshold on val, and reports on `split`."""
    loaded = Checkpoint.load(checkpoint)
    cache = Cache.open_for(data, [loaded])
    loaded.detector.to("cuda" if torch.cuda.is_available() else "cpu")
    splits: list[Split] = ["train", "val", split]
    videos = {name: _videos(cache, name, limit, seed) for name in splits}
    features = {name: _read(loaded, cache, items, windows, watcher) for name, items in videos.items()}
    tables = probe_tables(features, split, seed, watcher)
    heading = (
        f"# Probes of {loaded.detector.name}\n\nCheckpoint `{loaded.sha256[:12]}`, data `{cache.data_hash[:12]}`.\n"
    )
    write_results(out, heading, tables, [])
    return tables


def probe_tables(features: dict[Split, Features], split: Split, seed: int, watcher: Watcher = NOBODY) -> list[Table]:
    val, reported = features["val"], features[split]
    scores = _fit(features["train"], [val, reported], seed, watcher)
    best = max(scores, key=lambda name: auc(val.labels, scores[name][0]))
    scores[OWN_HEAD] = [each.by_video(each.own_probability) for each in (val, reported)]

    rows: list[list[Cell]] = []
    for name, (on_val, on_reported) in scores.items():
        threshold = best_threshold(val.labels, on_val)
        interval = estimate(Scores.of(reported.labels, on_reported).auc, [item.group for item in reported.items])
        chosen: list[Cell] = [Estimate(auc(val.labels, on_val)), f"{threshold:.2f}"]
        rows.append([name, *chosen, interval, *_rates(reported.labels, on_reported, threshold)])
    caption = (
        f"Probes fitted on {len(features['train'].items)} train videos: logistic for one branch, a random forest for "
        f"several. The best on {len(val.items)} val videos is {best}, and each threshold is that of the best balanced "
        f"accuracy there. The other columns are of {len(reported.items)} {split} videos."
    )
    on_val_by_name = {name: each[0] for name, each in scores.items()}
    return [
        Table("probes", caption, ["Branches", "Val AUC", "Threshold", "AUC", *_RATES], rows),
        _by_dataset(val, on_val_by_name),
        _sweep(val.labels, {name: on_val_by_name[name] for name in (best, OWN_HEAD)}),
    ]


def best_threshold(labels: np.ndarray, scores: np.ndarray) -> float:
    """Of equally good ones, the nearest to one half."""
    nearest_first = sorted(_THRESHOLDS, key=lambda threshold: abs(threshold - THRESHOLD))
    return max(nearest_first, key=lambda threshold: _balanced_accuracy(labels, scores, threshold))


def _videos(cache: Cache, split: Split, limit: int | None, seed: int) -> list[Item]:
    items = [entry.item for entry in cache.entries if entry.item.split == split and not entry.item.is_still]
    items = sample(items, limit or len(items), seed)
    if len({item.label for item in items}) < 2:
        raise DataError(f"Probes need real and fake videos in the {split} split of {cache.folder}.")
    return items


def _read(checkpoint: Checkpoint, cache: Cache, items: list[Item], windows: int, watcher: Watcher) -> Features:
    entries, outputs = {entry.item: entry for entry in cache.entries}, []
    with watcher.progress_bar(f"Reading {items[0].split}", len(items)) as bar:
        for item in items:
            outputs.append(_output(checkpoint.detector, cache.track(entries[item]), windows))
            bar.advance()
    logits = [fake_logit(output).tolist() for output in outputs]
    branches = clips.join([output["branches"] for output in outputs])
    return Features(
        items,
        np.repeat(np.arange(len(items)), [len(video) for video in logits]),
        {name: values.cpu().numpy() for name, values in branches.items()},
        np.array([checkpoint.calibration.probability(logit) for video in logits for logit in video]),
    )


@torch.no_grad()
def _output(detector: Detector, track: Track, windows: int) -> Output:
    """Of at most `windows` windows, spread over the track. Short ones count only where there is no longer."""
    spans = [
        run[w.start : w.stop] for run in clips.runs(track.times_s) for w in clips.windows(len(run), detector.window)
    ]
    longest = max(map(len, spans))
    spans = [span for span in spans if len(span) == longest]
    chosen = np.linspace(0, len(spans) - 1, min(windows, len(spans))).round().astype(int)
    batch = clips.join([clip_of(track, spans[index]).batch(detector.streams) for index in chosen])
    output: Output = detector({name: tensor.to(device_of(detector)) for name, tensor in batch.items()})
    if not output.get("branches"):
        raise DataError(f"The {detector.name} detector has no branches to probe. Use `blinktrace evaluate`.")
    return output


def _fit(train: Features, scored: list[Features], seed: int, watcher: Watcher) -> dict[str, list[np.ndarray]]:
    """For every combination of branches, the video scores of each of `scored`."""
    subsets = [names for n in range(len(train.branches)) for names in combinations(train.branches, n + 1)]
    scores = {}
    with watcher.progress_bar("Fitting probes", len(subsets)) as bar:
        for names in subsets:
            model = (
                make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=2000))
                if len(names) == 1
                else RandomForestClassifier(class_weight="balanced", random_state=seed)
            ).fit(train.joined(names), train.labels[train.video])
            scores["+".join(names)] = [each.by_video(model.predict_proba(each.joined(names))[:, 1]) for each in scored]
            bar.advance()
    return scores


def _by_dataset(val: Features, scores: dict[str, np.ndarray]) -> Table:
    index = {item: place for place, item in enumerate(val.items)}
    subsets = {name: [index[item] for item in items] for name, items in with_both_classes(val.items, ()).items()}
    del subsets[ALL]
    rows: list[list[Cell]] = [
        [name, *(Estimate(auc(val.labels[places], values[places])) for places in subsets.values())]
        for name, values in scores.items()
        if subsets
    ]
    header = ["Branches", *(f"{name} ({len(places)})" for name, places in subsets.items())]
    return Table("probes_by_dataset", "Val AUC by data set, with its number of videos.", header, rows)


def _sweep(labels: np.ndarray, scores: dict[str, np.ndarray]) -> Table:
    rows: list[list[Cell]] = [
        [name, f"{at:.2f}", Estimate(_balanced_accuracy(labels, values, at)), *_rates(labels, values, at)]
        for name, values in scores.items()
        for at in _THRESHOLDS
    ]
    caption = "The threshold swept on val, for the best probe and for the detector's own head."
    return Table("threshold_sweep", caption, ["Branches", "Threshold", "Balanced accuracy", *_RATES], rows)


def _balanced_accuracy(labels: np.ndarray, scores: np.ndarray, threshold: float) -> float:
    return float(np.mean(scores[labels == 1] > threshold) + np.mean(scores[labels == 0] <= threshold)) / 2


def _rates(labels: np.ndarray, scores: np.ndarray, threshold: float) -> list[Estimate]:
    calls, once = Scores.of(labels, scores > threshold), np.ones((1, len(labels)))
    return [Estimate(float(rate(once)[0])) for rate in (calls.accuracy, calls.precision, calls.recall, calls.f1)]
