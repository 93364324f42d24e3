"""What the pipeline said of one labelled video."""

from collections.abc import Sequence
from dataclasses import dataclass

from blinktrace.report import Box, Report, Verdict
from blinktrace_training.evaluation.metrics import Scores
from blinktrace_training.items import Item

_BOX_PERIOD_S = 0.3


@dataclass(frozen=True)
class Outcome:
    """A video that the pipeline refused has an `error`, no score, and counts as INCONCLUSIVE."""

    verdict: Verdict = "INCONCLUSIVE"
    score: float | None = None
    error: str = ""
    warnings: tuple[str, ...] = ()
    seconds: float | None = None
    duration_s: float | None = None
    shorter_side_px: int | None = None
    boxes: tuple[Box, ...] = ()  # of the deciding face, for the conditions that treat a face and its background apart

    @classmethod
    def of(cls, report: Report, seconds: float) -> "Outcome":
        boxes = [box for face in report.faces if face.id == report.deciding_face for box in face.boxes]
        return cls(
            report.verdict,
            report.fake_probability,
            warnings=tuple(warning.code for warning in report.warnings),
            seconds=seconds,
            duration_s=report.video.duration_s,
            shorter_side_px=min(report.video.width, report.video.height),
            boxes=tuple({box.time_s // _BOX_PERIOD_S: box for box in boxes}.values()),
        )


@dataclass(frozen=True)
class Result:
    item: Item
    outcome: Outcome


def scores_of(results: Sequence[Result]) -> Scores:
    values = [float("nan") if result.outcome.score is None else result.outcome.score for result in results]
    return Scores.of([result.item.label for result in results], values)


def groups_of(results: Sequence[Result]) -> list[str]:
    return [result.item.group for result in results]
