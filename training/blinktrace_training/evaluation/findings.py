"""Everything that an evaluation found. `metrics.json` is this, field for field."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic_core import to_json

from blinktrace.report import ModelInfo
from blinktrace_training.evaluation.degradation import Degraded
from blinktrace_training.evaluation.false_alarms import Shortcut, Slice
from blinktrace_training.evaluation.options import Options
from blinktrace_training.evaluation.robustness import Attacked, Forged
from blinktrace_training.evaluation.summary import Calibration, Summary


@dataclass(frozen=True)
class Studies:
    degradations: list[Degraded] = field(default_factory=list)
    everyday: list[Degraded] = field(default_factory=list)
    attacks: list[Attacked] = field(default_factory=list)
    art_attacks: list[Attacked] = field(default_factory=list)
    forger: list[Forged] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    model: ModelInfo
    data_hash: str
    options: Options
    overall: Summary
    by_pool: dict[str, Summary]
    by_dataset: dict[str, Summary]
    by_method: dict[str, Summary]
    errors: dict[str, int]  # by code
    calibration: Calibration
    false_alarms: list[Slice]
    shortcuts: list[Shortcut]
    studies: Studies


def save_json(path: Path, findings: object) -> None:
    path.write_bytes(to_json(findings, indent=2, inf_nan_mode="null"))
