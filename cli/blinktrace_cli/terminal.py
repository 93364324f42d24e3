"""What commands show on stderr: progress, notes and errors. Stdout is kept for results."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, Task, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

# Control characters, line and direction marks, and the surrogates that stand for a name's undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LOG_EVERY_S = 30


def printable(text: str) -> str:
    """One line that cannot steer a terminal: whatever is unprintable becomes a backslash escape."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    note("Error: " + " ".join(line.strip() for line in message.splitlines()))


class _TimeLeft(TimeRemainingColumn):
    def render(self, task: Task) -> Text:
        return Text() if task.time_remaining is None else super().render(task).append(" left")


class Bar:
    """One progress bar. Where stderr is a file, it writes a line now and then instead."""

    def __init__(self, progress: Progress, description: str, total: float | None) -> None:
        self._progress = progress
        self._id = progress.add_task(printable(description), total=total)
        self._logged_s = time.monotonic()

    def advance(self, steps: float = 1) -> None:
        self.update(self._progress.tasks[0].completed + steps)

    def update(self, done: float, total: float | None = None, description: str | None = None) -> None:
        self._progress.update(self._id, completed=done, total=total, description=description and printable(description))
        task = self._progress.tasks[0]
        if self._progress.disable and time.monotonic() - self._logged_s > _LOG_EVERY_S and task.time_remaining:
            self._logged_s = time.monotonic()
            note(f"{task.description}: {task.percentage:.0f}%, {_TimeLeft().render(task)}")


@contextmanager
def progress_bar(description: str, total: float | None = None) -> Iterator[Bar]:
    """A bar with the time left, which goes when the block ends. What is printed meanwhile appears above it."""
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        _TimeLeft(),
        console=console,
        transient=True,
        disable=not console.is_interactive,
        redirect_stdout=sys.stdout.isatty(),  # otherwise piped results would end up on stderr
        speed_estimate_period=600,
    ) as progress:
        yield Bar(progress, description, total)
