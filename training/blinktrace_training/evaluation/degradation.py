"""What happens to scores and verdicts when the same videos are degraded."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from blinktrace_training.evaluation.bench import Bench
from blinktrace_training.evaluation.conditions import Condition
from blinktrace_training.evaluation.pipeline import Trial
from blinktrace_training.evaluation.results import Result
from blinktrace_training.evaluation.summary import Summary


@dataclass(frozen=True)
class Degraded:
    family: str
    level: str
    summary: Summary


def degrade(bench: Bench, clean: Sequence[Result], conditions: Sequence[Condition], seed: int) -> list[Degraded]:
    """The first row is the same videos untouched."""
    trials = [
        Trial(r.item, f"{condition.name}, seed {seed}", partial(condition.apply, boxes=r.outcome.boxes, seed=seed))
        for r in clean
        for condition in conditions
    ]
    results = bench.score("Degrading and scoring", trials)
    return [
        Degraded("Untouched", "", Summary.of(clean)),
        *(Degraded(c.family, c.level, Summary.of(results[i :: len(conditions)])) for i, c in enumerate(conditions)),
    ]
