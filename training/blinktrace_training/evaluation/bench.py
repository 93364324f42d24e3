"""One checkpoint on one cache. It makes the measurements that the journal does not hold yet."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import BlinktraceError, DataError, FileUnreadableError
from blinktrace.workers import WorkerCrashedError, WorkerHungError, WorkFailedError, run_all
from blinktrace_training.cache import Cache, Entry
from blinktrace_training.evaluation import pipeline
from blinktrace_training.evaluation.journal import Journal
from blinktrace_training.evaluation.pipeline import Trial
from blinktrace_training.evaluation.results import Outcome, Result
from blinktrace_training.items import Item
from blinktrace_training.watcher import Watcher

_JOURNAL = "journal.jsonl"
_STALL_S = 3600  # rewriting a video gives no heartbeat
_OUTCOME = TypeAdapter(Outcome)
_MAY_PASS = (FileUnreadableError, WorkerCrashedError, WorkerHungError, WorkFailedError)


@dataclass(frozen=True)
class Bench:
    cache: Cache
    checkpoint: Checkpoint
    journal: Journal
    workers: int | None
    watcher: Watcher

    @classmethod
    def open(cls, cache: Cache, checkpoint: Checkpoint, out: Path, workers: int | None, watcher: Watcher) -> Self:
        try:
            out.mkdir(parents=True, exist_ok=True)
            (out / _JOURNAL).touch()
        except OSError as error:
            raise DataError(f"{out} cannot be written ({error.strerror}). Choose another folder.") from error
        return cls(cache, checkpoint, Journal(out / _JOURNAL, checkpoint.sha256), workers, watcher)

    @cached_property
    def entries(self) -> dict[Item, Entry]:
        return {entry.item: entry for entry in self.cache.entries}

    def score(self, description: str, trials: Sequence[Trial]) -> list[Result]:
        """Through the whole pipeline. A video that fails is a result too."""
        known = [self.journal.get(trial.item, trial.name) for trial in trials]
        outcomes = {
            (trial.item, trial.name): _OUTCOME.validate_python(value)
            for trial, value in zip(trials, known, strict=True)
            if value
        }
        todo = [trial for trial, value in zip(trials, known, strict=True) if not value]
        start = partial(pipeline.start, self.checkpoint.path)
        answers = run_all(start, pipeline.run_trial, todo, workers=self.workers, stall_s=_STALL_S)
        with self.watcher.progress_bar(description, len(todo)) as bar, closing(answers):
            for trial, answer in answers:
                outcome = Outcome(error=answer.code) if isinstance(answer, BlinktraceError) else answer
                outcomes[trial.item, trial.name] = outcome
                if isinstance(answer, _MAY_PASS):
                    self.watcher.note(f"Unscored: {trial.item.path} ({trial.name}). {answer}")
                else:
                    self.journal.put(trial.item, trial.name, outcome)
                bar.advance()
        return [Result(trial.item, outcomes[trial.item, trial.name]) for trial in trials]

    def measure(self, item: Item, name: str, compute: Callable[[], float]) -> float:
        """In this process."""
        if self.journal.get(item, name) is None:
            self.journal.put(item, name, compute())
        return float(self.journal.get(item, name))
