"""A report in a few lines for the terminal."""

from pathlib import Path

import typer

from blinktrace.report import Finding, Report
from blinktrace_cli.terminal import printable

_COLOURS = {"REAL": "green", "FAKE": "red", "INCONCLUSIVE": "yellow"}


def headline(name: str, report: Report) -> str:
    return f"{printable(name)}: {_verdict(report)}"


def summary(name: str, report: Report, html_path: Path | None) -> str:
    video = report.video
    rate = "too brief for a rate" if report.blink_rate is None else f"{report.blink_rate:.1f} a minute"
    rows = [
        ("Video", f"{video.duration_s:.1f} s, {video.width}x{video.height}"),
        ("Blinks", f"{len(report.blinks)}, {rate}"),
    ]
    if scores := [sequence.fake_probability for sequence in report.sequences]:
        rows.append(("Sequences", f"{len(scores)}, fake probability {min(scores):.2f} to {max(scores):.2f}"))
    if len(report.faces) > 1:
        rows += [(f"Face {face.id}", _verdict(face)) for face in report.faces]
    rows += [("Warning", warning.message) for warning in report.warnings]
    if html_path:
        rows.append(("Report", printable(str(html_path))))
    return "\n".join(
        [headline(name, report), f"  {report.summary}", *(f"  {label:<10} {text}" for label, text in rows)]
    )


def _verdict(finding: Finding) -> str:
    word = typer.style(finding.verdict, fg=_COLOURS[finding.verdict], bold=True)
    return word if finding.fake_probability is None else f"{word} (fake probability {finding.fake_probability:.2f})"
