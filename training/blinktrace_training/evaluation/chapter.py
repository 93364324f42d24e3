"""The tables of an evaluation, with captions that stand on their own in a thesis."""

from collections.abc import Mapping, Sequence

from blinktrace_training.evaluation.degradation import Degraded
from blinktrace_training.evaluation.false_alarms import SHORTCUTS
from blinktrace_training.evaluation.findings import Findings
from blinktrace_training.evaluation.metrics import THRESHOLD
from blinktrace_training.evaluation.robustness import Attacked
from blinktrace_training.evaluation.subsets import ALL
from blinktrace_training.evaluation.summary import Summary
from blinktrace_training.evaluation.tables import Cell, Table

INTERVALS = "Brackets hold 95% intervals, resampled by group of people."
_VERDICTS = ("Reals called FAKE", "Fakes called REAL", "INCONCLUSIVE")


def tables(findings: Findings) -> list[Table]:
    """In reading order. The table of a study that was not run has no rows."""
    split, studies, options = f"the {findings.options.split} split", findings.studies, findings.options
    sets = {ALL: findings.overall, **findings.by_pool, **findings.by_dataset}
    methods = f"each method's fakes against the reals of their data set, on {split}"
    return [
        _metrics("metrics", f"Detection by video on {split}", sets),
        _verdicts("verdicts", f"Verdicts on {split}", sets),
        _metrics("metrics_by_method", f"Detection of {methods}", findings.by_method),
        _verdicts("verdicts_by_method", f"Verdicts for {methods}", findings.by_method),
        Table(
            "false_alarms",
            f"Real videos of {split}, by data set and by who is in them. Apparent skin tone is the cheeks' colour in "
            f"the picture, so dim light makes it darker. {INTERVALS}",
            ("By", "Value", "Called FAKE", "INCONCLUSIVE", "Score quartiles"),
            [
                (s.by, s.value, s.called_fake, s.inconclusive, " / ".join(f"{q:.2f}" for q in s.score_quartiles))
                for s in findings.false_alarms
            ],
        ),
        Table(
            "shortcuts",
            f"Rank correlation of real videos' scores with properties that should not matter. {INTERVALS}",
            ("Property", "Videos", "Spearman"),
            [(SHORTCUTS[each.trait], each.videos, each.rank_correlation) for each in findings.shortcuts],
        ),
        Table(
            "degradations",
            f"The same videos of {split}, degraded, re-encoded and analysed again. {INTERVALS}",
            ("Degradation", "AUC", "Accuracy", *_VERDICTS),
            [(_name(r), r.summary.auc, r.summary.accuracy, *_verdict_cells(r.summary)) for r in studies.degradations],
        ),
        Table(
            "everyday",
            f"The same real videos of {split} under everyday conditions. {INTERVALS}",
            ("Condition", "Called FAKE", "INCONCLUSIVE", "Unscored"),
            [
                (_name(r), r.summary.reals_called_fake, r.summary.inconclusive, r.summary.unscored)
                for r in studies.everyday
            ],
        ),
        _attacks("attacks", f"White-box attacks on one cached clip a video of {split}", studies.attacks),
        _attacks("art_attacks", f"Our attacks beside ART's APGD and Square, on {split}", studies.art_attacks),
        Table(
            "forger",
            f"Fakes of {split} that had been called FAKE, after a forger writes perturbed faces into them and encodes "
            f"them as H.264 at CRF {options.forge_crf}. {INTERVALS}",
            ("Treatment", "Bound (/255)", "Now REAL", "Now INCONCLUSIVE", "Still FAKE"),
            [(r.treatment, f"{r.epsilon_255:g}", r.real, r.inconclusive, r.still_fake) for r in studies.forger],
        ),
    ]


def _metrics(name: str, caption: str, sets: Mapping[str, Summary]) -> Table:
    return Table(
        name,
        f"{caption}. Accuracy, precision, recall and F1 are at a score of {THRESHOLD}; an unscored video counts as "
        f"wrong. {INTERVALS}",
        ("Set", "Real", "Fake", "Unscored", "AUC", "EER", "Accuracy", "Precision", "Recall", "F1"),
        [
            (title, s.reals, s.fakes, s.unscored, s.auc, s.eer, s.accuracy, s.precision, s.recall, s.f1)
            for title, s in sets.items()
        ],
    )


def _verdicts(name: str, caption: str, sets: Mapping[str, Summary]) -> Table:
    rows = [(title, s.groups, *_verdict_cells(s)) for title, s in sets.items()]
    return Table(name, f"{caption}. Unscored videos are INCONCLUSIVE. {INTERVALS}", ("Set", "Groups", *_VERDICTS), rows)


def _verdict_cells(summary: Summary) -> tuple[Cell, ...]:
    return summary.reals_called_fake, summary.fakes_called_real, summary.inconclusive


def _name(row: Degraded) -> str:
    return f"{row.family} {row.level}".strip()


def _attacks(name: str, caption: str, rows: Sequence[Attacked]) -> Table:
    return Table(
        name,
        f"{caption}. Worst takes, for each video, the attack that hurts it most. {INTERVALS}",
        ("Attack", "Bound (/255)", "Videos", "AUC", "Accuracy"),
        [(row.attack, f"{row.epsilon_255:g}", row.videos, row.auc, row.accuracy) for row in rows],
    )
