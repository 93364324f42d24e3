"""What `blinktrace analyze` does: finds the videos, hands them to workers, and writes each result as it comes."""

import hashlib
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import typer

from blinktrace.errors import BlinktraceError, CheckpointError, FileUnreadableError
from blinktrace.limits import Limits
from blinktrace.report import Progress, Report
from blinktrace.workers import run_all
from blinktrace.workers.analysing import analyze_video, load_analyzer
from blinktrace_cli.finding import find_videos
from blinktrace_cli.results_csv import ResultsCsv
from blinktrace_cli.settings import read_settings
from blinktrace_cli.summary import headline, summary
from blinktrace_cli.terminal import Bar, complain, note, printable, progress_bar

Outcome = Report | BlinktraceError


@dataclass(frozen=True)
class Outputs:
    as_json: bool
    csv: Path | None
    html: Path | None


def screen(
    paths: list[Path], outputs: Outputs, checkpoint: Path | None, workers: int | None, ray_address: str | None
) -> bool:
    """Whether every video of this run got a verdict."""
    limits = read_settings(Limits)
    names = _videos(paths)
    checkpoint = checkpoint and checkpoint.absolute()
    tally: Counter[str] = Counter()
    began_s = time.monotonic()
    with ExitStack() as stack:
        with _writing():
            if outputs.html:
                outputs.html.mkdir(parents=True, exist_ok=True)
        table = stack.enter_context(_table(outputs.csv, checkpoint)) if outputs.csv else None
        videos = [video for video in names if table is None or video not in table]
        if len(videos) < len(names):
            note(f"{len(names) - len(videos)} of {len(names)} files are already in {outputs.csv}.")
        bar = stack.enter_context(progress_bar(f"0 of {len(videos)} videos" if len(videos) > 1 else "Starting"))
        stdout = sys.stdout
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints news of lost workers, which is no result
        overlays = outputs.as_json or outputs.html is not None  # nothing else shows them
        outcomes = _outcomes(videos, checkpoint, limits, overlays, workers, ray_address, bar)
        for video, outcome in stack.enter_context(closing(outcomes)):
            with _writing():
                html_path = _write_html(outputs.html, video, outcome)
                if table:  # last, because a row says that the video needs no more work
                    table.add(video, outcome)
            if outputs.as_json:
                print(json.dumps({"file": names[video], **_fields(outcome)}), file=stdout, flush=True)
            elif isinstance(outcome, BlinktraceError):
                complain(f"{printable(names[video])}: {outcome}")
            elif outputs.csv and len(names) > 1:
                typer.echo(headline(names[video], outcome), stdout)
            else:
                typer.echo(summary(names[video], outcome, html_path), stdout)
            tally["failed" if isinstance(outcome, BlinktraceError) else outcome.verdict] += 1
            if len(videos) > 1:
                bar.update(tally.total(), len(videos), f"{tally.total()} of {len(videos)} videos")
    if len(videos) > 1:
        took_s = time.monotonic() - began_s
        counts = ", ".join(f"{count} {word}" for word, count in sorted(tally.items()))
        note(f"{len(videos)} files in {took_s:.0f} s ({60 * len(videos) / took_s:.1f} videos a minute): {counts}.")
    return not tally["failed"]


def _videos(paths: list[Path]) -> dict[Path, str]:
    found = find_videos(paths)
    if not found.videos:
        raise BlinktraceError("No videos were found. A file without a video's extension must be named outright.")
    if found.passed_over:
        note(f"Files passed over as hidden or not named like videos: {found.passed_over}.")
    return found.videos


def _outcomes(
    videos: list[Path],
    checkpoint: Path | None,
    limits: Limits,
    overlays: bool,
    workers: int | None,
    ray_address: str | None,
    bar: Bar,
) -> Generator[tuple[Path, Outcome], None, None]:
    present = []
    for video in videos:
        # Here and not in a worker: a typing slip need not wait for the model, and opening a pipe would hang.
        if os.path.isfile(video):  # noqa: PTH113 (Path.is_file raises where permission is lacking)
            present.append(video)
        else:
            yield video, FileUnreadableError("There is no readable file at this path. Check its spelling and rights.")
    alone = len(videos) == 1 and ray_address is None  # then it has every core, and a bar of its own

    def show_progress(_: Path, progress: Progress) -> None:
        bar.update(progress.done_s, progress.total_s, progress.stage.capitalize())

    if present:
        yield from run_all(
            partial(load_analyzer, checkpoint, limits, None if alone else 1),
            partial(analyze_video, overlays=overlays),
            present,
            workers=1 if alone else workers,
            ray_address=ray_address,
            on_progress=show_progress if alone else None,
            one_core=not alone,
        )


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BlinktraceError(f"Cannot write {error.filename or 'the results'}: {error.strerror}.") from error


def _table(path: Path, checkpoint: Path | None) -> closing[ResultsCsv]:
    from blinktrace.weights import SHIPPED

    try:
        with (checkpoint or SHIPPED).open("rb") as file:
            model_sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise CheckpointError(f"The checkpoint {error.filename} cannot be read: {error.strerror}.") from error
    with _writing():
        return closing(ResultsCsv(path, model_sha256))


def _write_html(folder: Path | None, video: Path, outcome: Outcome) -> Path | None:
    if folder is None or isinstance(outcome, BlinktraceError):
        return None
    from blinktrace.html_report import render_html

    name = os.fsencode(video.name).decode(errors="replace")
    # The tag keeps apart videos of one name in different folders, in this run or another.
    tag = hashlib.sha256(os.fsencode(video)).hexdigest()[:8]
    path = folder / f"{video.stem[:50]}-{tag}.html"
    path.write_text(render_html(outcome, name), encoding="utf-8")
    return path


def _fields(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, BlinktraceError):
        return {"error": {"code": outcome.code, "message": str(outcome)}}
    return outcome.model_dump(mode="json")
