"""Several checkpoints on the same videos, with paired intervals for their differences from the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from blinktrace.checkpoint import Checkpoint
from blinktrace.report import ModelInfo
from blinktrace_training.cache import Cache
from blinktrace_training.evaluation import cost, plots, subsets
from blinktrace_training.evaluation.bench import Bench
from blinktrace_training.evaluation.chapter import INTERVALS
from blinktrace_training.evaluation.evaluate import videos_of
from blinktrace_training.evaluation.findings import save_json
from blinktrace_training.evaluation.intervals import Estimate, Statistic, difference, estimate
from blinktrace_training.evaluation.metrics import Scores
from blinktrace_training.evaluation.options import Options
from blinktrace_training.evaluation.outputs import write_results
from blinktrace_training.evaluation.pipeline import Trial
from blinktrace_training.evaluation.results import Result, scores_of
from blinktrace_training.evaluation.tables import Cell, Table
from blinktrace_training.evaluation.white_box import WhiteBox, projected_gradient
from blinktrace_training.items import Item
from blinktrace_training.watcher import NOBODY, Watcher

_Figure = tuple[Statistic, list[Item]]  # and the videos that it is computed on
_OVERALL_AUC = f"AUC, {subsets.ALL}"


@dataclass(frozen=True)
class Rival:
    model: ModelInfo
    parameters: int
    flops_per_s: float
    median_seconds: float
    unscored: int
    figures: dict[str, Estimate]
    differences: dict[str, Estimate]  # from the first rival, which has none


@dataclass(frozen=True)
class Comparison:
    data_hash: str
    options: Options
    videos: dict[str, int]  # behind each figure
    rivals: dict[str, Rival]


def compare(
    data: Path,
    checkpoints: Mapping[str, Path | None],
    out: Path,
    options: Options,
    *,
    epsilon_255: float = 1,
    workers: int | None = None,
    watcher: Watcher = NOBODY,
) -> Comparison:
    loaded = {name: Checkpoint.load(path) for name, path in checkpoints.items()}
    cache = Cache.open_for(data, loaded.values())
    videos = videos_of(cache, options)
    sets = subsets.with_both_classes(videos, options.pools)
    benches = {name: Bench.open(cache, checkpoint, out, workers, watcher) for name, checkpoint in loaded.items()}
    cropped = {entry.item for entry in cache.entries}
    studied = [item for item in subsets.select(videos, options.study_on) if item in cropped]
    attacked = subsets.sample(studied, options.attack, options.seed)
    attack = projected_gradient(options.attack_steps)

    rivals, curves = {}, {}
    first: dict[str, _Figure] = {}
    for name, bench in benches.items():
        flops = cost.flops_per_s(bench.checkpoint.detector)
        results = bench.score(f"Scoring with {name}", [Trial(item) for item in videos])
        figures = _clean_figures(results, sets)
        if attacked:
            log_odds = WhiteBox(bench, options.clip_steps, options.seed).log_odds(attacked, attack, (0, epsilon_255))
            titles = ("AUC, clips before attack", f"AUC, {next(iter(attack))} at {epsilon_255:g}/255")
            for title, column in zip(titles, log_odds[:, 0].T, strict=True):
                figures[title] = (Scores.of([item.label for item in attacked], column).auc, attacked)
        seconds = [result.outcome.seconds for result in results if result.outcome.seconds is not None]
        rivals[name] = Rival(
            bench.checkpoint.info,
            cost.parameters(bench.checkpoint.detector),
            flops,
            float(np.median(seconds)) if seconds else np.nan,
            sum(result.outcome.score is None for result in results),
            {title: estimate(statistic, _groups(items)) for title, (statistic, items) in figures.items()},
            {title: difference(figures[title][0], base, _groups(items)) for title, (base, items) in first.items()},
        )
        first = first or figures
        if _OVERALL_AUC in figures:
            curves[name] = (scores_of(results), rivals[name].figures[_OVERALL_AUC])

    comparison = Comparison(cache.data_hash, options, {title: len(f[1]) for title, f in first.items()}, rivals)
    save_json(out / "metrics.json", comparison)
    plots.roc(out / "roc_curve.png", curves)
    write_results(out, "# Comparison of detectors\n", tables(comparison), ["roc_curve.png"])
    return comparison


def _clean_figures(results: Sequence[Result], sets: subsets.Subsets) -> dict[str, _Figure]:
    result_of = {result.item: result for result in results}
    aucs = {f"AUC, {name}": (scores_of([result_of[x] for x in items]).auc, items) for name, items in sets.items()}
    return aucs | {"Accuracy": (scores_of(results).accuracy, list(result_of))}


def _groups(items: Sequence[Item]) -> list[str]:
    return [item.group for item in items]


def tables(comparison: Comparison) -> list[Table]:
    names, rivals = list(comparison.rivals), list(comparison.rivals.values())
    counted = comparison.videos.items()
    figures: list[list[Cell]] = [[title, count, *(r.figures[title] for r in rivals)] for title, count in counted]
    return [
        Table(
            "comparison",
            f"The detectors on the same videos of the {comparison.options.split} split. {INTERVALS}",
            ("Measure", "Videos", *names),
            [
                *figures,
                ("Unscored videos", "", *(rival.unscored for rival in rivals)),
                ("Parameters (millions)", "", *(f"{rival.parameters / 1e6:.1f}" for rival in rivals)),
                ("GFLOPs a second of video", "", *(f"{rival.flops_per_s / 1e9:.1f}" for rival in rivals)),
                ("Seconds a video (median)", "", *(f"{rival.median_seconds:.2f}" for rival in rivals)),
            ],
        ),
        Table(
            "differences",
            f"Each detector less {names[0]}. Brackets hold paired 95% intervals, resampled by group of people; "
            "one that includes 0 is no evidence of a difference.",
            ("Measure", "Videos", *names[1:]),
            [(title, count, *(rival.differences[title] for rival in rivals[1:])) for title, count in counted],
        ),
    ]
