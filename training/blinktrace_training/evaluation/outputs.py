"""Writes an evaluation's folder."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from blinktrace_training.evaluation import chapter, plots
from blinktrace_training.evaluation.findings import Findings, save_json
from blinktrace_training.evaluation.intervals import Rate
from blinktrace_training.evaluation.results import Result, scores_of
from blinktrace_training.evaluation.robustness import WORST, Attacked
from blinktrace_training.evaluation.subsets import ALL, with_both_classes
from blinktrace_training.evaluation.tables import Table
from blinktrace_training.evaluation.traits import Traits
from blinktrace_training.items import LABEL_NAMES, Item
from blinktrace_training.sources.sheet import write_sheet

_MOST_CURVES = 16


def write_outputs(out: Path, findings: Findings, results: Sequence[Result], traits: Mapping[Item, Traits]) -> None:
    save_json(out / "metrics.json", findings)
    _write_videos(out / "videos.csv", results, traits)
    figures = _draw(out, findings, results, traits)
    title = f"Evaluation of {findings.model.name}"
    hashes = f"Checkpoint `{findings.model.sha256[:12]}`, data `{findings.data_hash[:12]}`."
    write_results(out, f"# {title}\n\n{hashes}\n", chapter.tables(findings), figures)


def write_results(out: Path, heading: str, tables: Sequence[Table], figures: Sequence[str]) -> None:
    for table in tables:
        table.save(out / "tables")
    parts = [heading, *(table.markdown() for table in tables if table.rows)]
    parts += [f"![{Path(name).stem.replace('_', ' ')}]({name})\n" for name in figures]
    (out / "results.md").write_text("\n".join(parts), encoding="utf-8")


def _write_videos(path: Path, results: Sequence[Result], traits: Mapping[Item, Traits]) -> None:
    header = ("file", "label", "dataset", "method", "compression", "group", "verdict", "fake_probability", "error")
    measured = tuple(Traits.__annotations__)

    def row(item: Item, result: Result) -> list[object]:
        outcome = result.outcome
        return [
            *(item.path, LABEL_NAMES[item.label], item.dataset, item.method, item.compression, item.group),
            *(outcome.verdict, outcome.score, outcome.error, " ".join(outcome.warnings)),
            None if outcome.seconds is None else round(outcome.seconds, 2),
            *(round(getattr(traits[item], name), 1) if item in traits else None for name in measured),
        ]

    write_sheet(path, (*header, "warnings", "seconds", *measured), [row(result.item, result) for result in results])


def _draw(out: Path, findings: Findings, results: Sequence[Result], traits: Mapping[Item, Traits]) -> list[str]:
    studies, reals = findings.studies, [result for result in results if not result.item.label]
    result_of = {result.item: result for result in results}
    summaries = {ALL: findings.overall, **findings.by_pool, **findings.by_dataset}
    curves = {
        name: (scores_of([result_of[item] for item in items]), summaries[name].auc)
        for name, items in with_both_classes(list(result_of), findings.options.pools).items()
    }
    alarms: dict[str, dict[str, Rate]] = defaultdict(dict)
    for each in findings.false_alarms:
        alarms[each.by][each.value] = each.called_fake
    everyday = {row.family: row.summary.reals_called_fake for row in studies.everyday}
    attacks: dict[str, list[Attacked]] = defaultdict(list)
    for row in studies.attacks:
        if row.attack != WORST:
            attacks[row.attack].append(row)
    shortcuts = [each for each in findings.shortcuts if each.videos]

    figures: dict[str, tuple] = {  # the function, and its arguments: with an empty first, there is nothing to draw
        "roc_curve.png": (plots.roc, dict(list(curves.items())[:_MOST_CURVES])),
        "confusion_matrix.png": (plots.confusion, results),
        "calibration.png": (plots.calibration, findings.calibration, scores_of(results), findings.model),
        "false_alarms.png": (plots.false_alarms, alarms),
        "shortcuts.png": (plots.shortcuts, shortcuts, reals, traits),
        "robustness_degradations.png": (plots.degradations, studies.degradations),
        "robustness_everyday.png": (plots.false_alarms, everyday and {"condition": everyday}),
        "robustness_attacks.png": (plots.attacks, attacks),
    }
    for name, (draw, *arguments) in figures.items():
        (out / name).unlink(missing_ok=True)  # an earlier run's figure must not pass for this one's
        if arguments[0]:
            draw(out / name, *arguments)
    return [name for name in figures if (out / name).exists()]
