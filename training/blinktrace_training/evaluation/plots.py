"""The figures, sized for a printed page. Series differ by line and marker as well as by colour."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, groupby
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from blinktrace.report import ModelInfo
from blinktrace_training.evaluation.degradation import Degraded
from blinktrace_training.evaluation.false_alarms import SHORTCUTS, Shortcut
from blinktrace_training.evaluation.intervals import Estimate, Rate
from blinktrace_training.evaluation.metrics import THRESHOLD, Scores
from blinktrace_training.evaluation.results import Result, scores_of
from blinktrace_training.evaluation.robustness import Attacked
from blinktrace_training.evaluation.summary import Calibration
from blinktrace_training.evaluation.tables import text_of
from blinktrace_training.evaluation.traits import Traits
from blinktrace_training.items import Item

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe and Ito's
_BLUE, _RED = _COLOURS[:2]
_GUIDE: dict[str, Any] = {"color": "0.55", "linewidth": 0.8, "linestyle": ":", "zorder": 1}
_WHISKERS: dict[str, Any] = {"fmt": "o", "capsize": 2, "elinewidth": 0.8}
_UNIT = (-0.02, 1.02)
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.hspace": 0.07,
    "figure.constrained_layout.wspace": 0.05,
    "lines.markersize": 4,
    "text.parse_math": False,  # a $ in a data set's name is text
}


@contextmanager
def _figure(path: Path, width_in: float, height_in: float) -> Iterator[Figure]:
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        yield figure
        figure.savefig(path, dpi=300, bbox_inches="tight")


def _looks() -> Iterator[dict[str, Any]]:
    for colour, line, marker in zip(cycle(_COLOURS), cycle(("-", "--", "-.", ":")), cycle("os^Dv")):
        yield {"color": colour, "linestyle": line, "marker": marker}


def _band(axes: Axes, estimates: Sequence[Estimate], label: str, look: dict[str, Any]) -> None:
    values, lows, highs = np.array([(each.value, each.low, each.high) for each in estimates]).T
    axes.plot(values, label=label, **look)
    axes.fill_between(range(len(values)), lows, highs, color=look["color"], alpha=0.12, linewidth=0)


def roc(path: Path, curves: Mapping[str, tuple[Scores, Estimate]]) -> None:
    with _figure(path, 6.3, 3.7) as figure:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], **_GUIDE)
        lines: list[Line2D] = []
        labels = []
        for (name, (scores, auc)), look in zip(curves.items(), _looks(), strict=False):
            false, true = scores.roc(np.ones((1, len(scores.fake))))
            look |= {"marker": "", "linewidth": 1.2 if lines else 2.2, "zorder": 2 if lines else 3}
            lines += axes.plot(false[0], true[0], **look)
            labels.append(f"{name}: {text_of(auc)}")
        axes.set(xlabel="False positive rate (reals flagged)", ylabel="True positive rate (fakes caught)")
        axes.set(xlim=_UNIT, ylim=_UNIT, aspect="equal")
        axes.legend(
            lines, labels, title="AUC [95% interval]", alignment="left", loc="center left", bbox_to_anchor=(1.02, 0.5)
        )


def confusion(path: Path, results: Sequence[Result]) -> None:
    scores = scores_of(results)
    verdicts = np.array([result.outcome.verdict for result in results])
    at_threshold = {"real": scores.called_real, "fake": scores.called_fake}
    if (unscored := np.isnan(scores.values)).any():
        at_threshold["unscored"] = unscored
    by_verdict = {verdict: verdicts == verdict for verdict in ("REAL", "INCONCLUSIVE", "FAKE")}
    panels = {f"Score against {THRESHOLD}": at_threshold, "Verdict": by_verdict}
    with _figure(path, 6.3, 2.3) as figure:
        row = figure.subplots(1, 2, width_ratios=[len(at_threshold), 3.6])
        for axes, (title, columns) in zip(row, panels.items(), strict=True):
            counts = np.array([[np.sum(c & (scores.fake == label)) for c in columns.values()] for label in (0, 1)])
            shares = counts / counts.sum(1, keepdims=True).clip(1)
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
            for (y, x), count in np.ndenumerate(counts):
                colour = "white" if shares[y, x] > 0.55 else "black"
                axes.text(x, y, f"{count}\n({shares[y, x]:.0%})", ha="center", va="center", color=colour)
            axes.set_xticks(range(len(columns)), list(columns))
            axes.set_yticks([0, 1], ["real", "fake"])
            axes.set(xlabel=title, ylabel="Truth")
            axes.tick_params(length=0)
            axes.spines[:].set_visible(False)


def calibration(path: Path, calibrated: Calibration, scores: Scores, model: ModelInfo) -> None:
    with _figure(path, 6.3, 3.1) as figure:
        curve, spread = figure.subplots(1, 2)
        curve.plot([0, 1], [0, 1], **_GUIDE)
        shares, errors = _whiskers(each.fakes for each in calibrated.bins)
        means = [each.mean_score for each in calibrated.bins]
        curve.errorbar(means, shares, errors, color=_BLUE, **_WHISKERS | {"fmt": "o-"})
        curve.set(xlabel="Mean fake probability in the bin", ylabel="Share that is fake", xlim=_UNIT, ylim=_UNIT)
        curve.set_title(f"ECE {calibrated.expected_error:.3f}, Brier score {calibrated.brier:.3f}")

        spread.axvspan(model.real_below, model.fake_above, color="0.92", label="INCONCLUSIVE", zorder=0)
        for label, name, colour, hatch in ((0, "real", _BLUE, "////"), (1, "fake", _RED, "\\\\\\\\")):
            values = scores.values[(scores.fake == label) & ~np.isnan(scores.values)]
            spread.hist(values, 20, range=(0, 1), histtype="step", color=colour, hatch=hatch, label=name)
        spread.set(xlabel="Fake probability", ylabel="Videos", xlim=_UNIT)
        spread.yaxis.set_major_locator(MaxNLocator(integer=True))
        spread.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), columnspacing=1)


def _whiskers(rates: Iterable[Rate]) -> tuple[np.ndarray, np.ndarray]:
    values, lows, highs = np.array([(rate.value, rate.low, rate.high) for rate in rates]).reshape(-1, 3).T
    return values, np.clip([values - lows, highs - values], 0, None)


def attacks(path: Path, curves: Mapping[str, Sequence[Attacked]]) -> None:
    with _figure(path, 6.3, 3) as figure:
        row = figure.subplots(1, 2)
        for axes, metric, title in zip(row, ("auc", "accuracy"), ("AUC", "Accuracy"), strict=True):
            axes.axhline(0.5, **_GUIDE)
            for (name, points), look in zip(curves.items(), _looks(), strict=False):
                _band(axes, [getattr(point, metric) for point in points], name, look)
                axes.set_xticks(range(len(points)), [f"{point.epsilon_255:g}" for point in points])
            axes.set(xlabel="Perturbation bound (/255)", ylabel=title, ylim=_UNIT)
        figure.legend(row[0].lines[1:], list(curves), loc="outside upper center", ncols=4)


def degradations(path: Path, rows: Sequence[Degraded]) -> None:
    untouched, *degraded = rows
    families = [(family, [untouched, *levels]) for family, levels in groupby(degraded, lambda row: row.family)]
    series = {"auc": "AUC", "reals_called_fake": "Reals called FAKE", "fakes_called_real": "Fakes called REAL"}
    series["inconclusive"] = "INCONCLUSIVE"
    with _figure(path, 6.3, 4.6) as figure:
        grid = figure.subplots(2, 2, sharey=True)
        for axes, (family, points) in zip(grid.flat, families, strict=True):
            for (metric, label), look in zip(series.items(), _looks(), strict=False):
                values = [getattr(point.summary, metric) for point in points]
                # One band: four would hide the lines. The table has every interval.
                _band(axes, values if metric == "auc" else [Estimate(each.value) for each in values], label, look)
            axes.set_xticks(range(len(points)), [point.level or "untouched" for point in points])
            axes.set(xlabel=family, ylim=_UNIT)
        figure.supylabel("AUC, or share of videos", fontsize=9)
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)


def false_alarms(path: Path, sections: Mapping[str, Mapping[str, Rate]]) -> None:
    heights = [len(rates) + 0.5 for rates in sections.values()]
    with _figure(path, 6.3, 0.5 + 0.2 * sum(heights) + 0.3 * len(heights)) as figure:
        column = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for axes, (title, rates) in zip(column, sections.items(), strict=True):
            values, errors = _whiskers(rates.values())
            axes.errorbar(values, range(len(rates)), xerr=errors, color=_RED, **_WHISKERS)
            axes.set_yticks(range(len(rates)), [f"{name} ({rate.count}/{rate.of})" for name, rate in rates.items()])
            axes.set_ylim(len(rates) - 0.25, -0.75)
            axes.set_title(f"By {title}", loc="left", fontsize=9, fontweight="bold")
            axes.grid(axis="x", color="0.9")
        axes.set_xlabel("Real videos called FAKE, with 95% interval")
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))


def shortcuts(path: Path, found: Sequence[Shortcut], reals: Sequence[Result], traits: Mapping[Item, Traits]) -> None:
    measured = [result for result in reals if result.item in traits]
    with _figure(path, 6.3, 4.8) as figure:
        for axes, shortcut in zip(figure.subplots(2, 2, sharey=True).flat, found, strict=True):
            values = [getattr(traits[result.item], shortcut.trait) for result in measured]
            axes.scatter(values, scores_of(measured).values, 12, color=_BLUE, alpha=0.6, linewidths=0)
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set(xlabel=SHORTCUTS[shortcut.trait], ylim=_UNIT)
            axes.set_title(f"Spearman {text_of(shortcut.rank_correlation)}", fontsize=9)
        figure.supylabel("Fake probability of a real video", fontsize=9)
