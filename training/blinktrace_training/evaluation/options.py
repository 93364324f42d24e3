"""What to measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from blinktrace_training.items import Split


@dataclass(frozen=True)
class Options:
    split: Split = "test"
    only: str = "all"  # a selector, like `pools` and `study_on`
    limit: int | None = None
    pools: Sequence[str] = ()
    tags: Path | None = None
    seed: int = 0

    # The costly studies. Each is the most videos that it may use, and 0 leaves it out.
    degrade: int = 0
    everyday: int = 0
    attack: int = 0
    art: int = 0
    forge: int = 0
    study_on: str = "all"

    attack_steps: int = 10
    clip_steps: int | None = None
    art_epsilons_255: Sequence[float] = (1, 8)
    square_queries: int = 200
    forge_epsilon_255: float = 2
    forge_crf: int = 23
