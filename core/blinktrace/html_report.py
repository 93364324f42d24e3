"""A report as one printable HTML file that loads nothing from anywhere."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined

from blinktrace.report import Face, Report, Span

# Blinks a minute: the activity, and the usual range in it.
HUMAN_BLINK_RATES = (("at rest", "8 to 21"), ("in conversation", "10 to 33"), ("when reading", "about 4.5"))


@dataclass(frozen=True)
class _Timeline:
    """One face's chart. Across, 0 to 1 is the video's length; up, 0 to 1 is a panel's height."""

    face: Face
    duration_s: float

    def across(self, time_s: float) -> float:
        return round(time_s / self.duration_s, 5)

    @property
    def bars(self) -> list[tuple[Span, float]]:
        """Where sequences overlap, each gives up half, so that no bar hides another."""
        sequences = self.face.sequences
        starts, ends = [s.start_s for s in sequences], [s.end_s for s in sequences]
        for i, (earlier, later) in enumerate(pairwise(sequences)):
            if later.start_s < earlier.end_s:
                ends[i] = starts[i + 1] = (later.start_s + earlier.end_s) / 2
        return [
            (Span(start_s=start, end_s=end), sequence.fake_probability)
            for start, end, sequence in zip(starts, ends, sequences, strict=True)
        ]

    @property
    def eye_lines(self) -> list[str]:
        """SVG points for each unbroken run of eye openness."""
        top = 1.1 * max([0.1, *(sample.ear or 0 for sample in self.face.eye_openness)])
        return [
            " ".join(f"{self.across(sample.time_s)},{1 - (sample.ear or 0) / top:.3f}" for sample in run)
            for seen, run in groupby(self.face.eye_openness, key=lambda sample: sample.ear is not None)
            if seen
        ]

    @property
    def ticks_s(self) -> list[float]:
        steps_s = (0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)
        step_s = next((s for s in steps_s if self.duration_s / s <= 10), self.duration_s / 10)
        return [i * step_s for i in range(math.floor(self.duration_s / step_s) + 1)]


def _percent(probability: float) -> str:
    """Never rounded to a certainty that the model does not have."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def _clock(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s, 1), 60)
    return f"{minutes:.0f}:{seconds:04.1f}".removesuffix(".0") if minutes else f"{seconds:g} s"


_environment = Environment(
    loader=PackageLoader("blinktrace"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_environment.filters.update(percent=_percent, clock=_clock)


def render_html(report: Report, file_name: str) -> str:
    """The whole report, with the deciding face first."""
    faces = sorted(report.faces, key=lambda face: face.id != report.deciding_face)
    return _environment.get_template("report.html.jinja").render(
        report=report,
        # A name from a file system may hold bytes that UTF-8 cannot write.
        file_name=file_name.encode(errors="replace").decode(),
        timelines=[_Timeline(face, max(report.video.duration_s, 0.1)) for face in faces],
        human_blink_rates=HUMAN_BLINK_RATES,
    )
