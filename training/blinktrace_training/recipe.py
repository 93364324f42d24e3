"""Recipes: typed YAML that says what to train and how."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError
from pydantic import model_validator as validator

from blinktrace.errors import DataError
from blinktrace.models import DETECTORS

_BUILT_IN = Path(__file__).parent / "recipes"
Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Data(_Section):
    augment: Literal["none", "plan", "camera", "varied"] = "plan"
    blend_share: Share = 0  # of the pairs, those whose fake is a self-blend
    balance: Share = 1  # a data set is drawn in proportion to its scenes to this power
    weights: dict[str, NonNegativeFloat] = {}  # by data set; 0 leaves it out
    val_in_train: list[str] = []  # data sets whose val rows are trained on, and so not validated on
    mouth_only: list[str] = []  # data sets and methods whose fakes have real eyes
    kinds: dict[str, str] = {}  # what to call a data set's fakes, should the model miss them


class Loss(_Section):
    """The weight of each term."""

    clip: NonNegativeFloat = 1
    frames: NonNegativeFloat = 0
    adversarial: NonNegativeFloat = 0
    attention: NonNegativeFloat = 0
    blink: NonNegativeFloat = 0
    smoothing: NonNegativeFloat = 0  # with it, every real clip passes through a beauty filter
    label_smoothing: Share = 0
    fake_weight: PositiveFloat = 1


class Attack(_Section):
    epsilon: PositiveFloat = 8  # in 255ths
    steps: PositiveInt = 10
    share: Share = 1  # of the eligible clips in a batch
    fakes_only: bool = False
    ramp: Share = 0  # the share of the phase over which epsilon rises from zero


class Phase(_Section):
    epochs: PositiveInt
    samples: PositiveInt | None = None  # an epoch's clips; by default, one for each training window
    batch: Annotated[int, Field(ge=2, multiple_of=2)] = 16  # on each process; half real, half fake
    steps_per_clip: PositiveInt | None = None  # by default a whole window; 1 lets stills count
    gentle_share: Share = 0  # of the pairs, those that are only recoloured and mirrored, not degraded
    prefilter: bool = False  # faces pass the model's prefilter, as they do when they are scored
    streams: list[str] = []  # those whose frame votes learn, at the cost of those alone; by default all
    train: list[str] = ["*"]  # patterns of the parameters that learn
    freeze_norm: bool = False  # batch norm uses its running statistics, as it will when serving
    optimiser: Literal["adamw", "adam", "muon"] = "adamw"
    lr: PositiveFloat = 3e-4
    lr_scale: dict[str, PositiveFloat] = {}  # by pattern
    weight_decay: NonNegativeFloat = 1e-4
    schedule: Literal["constant", "cosine", "linear", "step"] = "cosine"
    warmup_steps: Annotated[int, Field(ge=0)] = 0
    step_epochs: PositiveInt = 15  # for "step": the rate falls tenfold this often
    gradient_norm: PositiveFloat = 1
    average: Annotated[float, Field(ge=0, lt=1)] = 0  # decay of the moving average of weights that is validated
    loss: Loss = Loss()
    attack: Attack = Attack()


class Recipe(_Section):
    detector: str
    model: dict[str, Any] = {}
    pretrained: bool = True
    seed: Annotated[int, Field(ge=0)] = 0
    data: Data = Data()
    val_videos: PositiveInt | None = None  # a cap, for quick runs
    phases: Annotated[dict[str, Phase], Field(min_length=1)]

    @validator(mode="after")
    def _known_detector(self) -> Self:
        if self.detector not in DETECTORS:
            raise ValueError(f"detector {self.detector!r} is not one of: {', '.join(DETECTORS)}")
        DETECTORS[self.detector].options_type.model_validate(self.model)
        return self


def load_recipe(name: str | os.PathLike[str], overrides: Sequence[str] = ()) -> Recipe:
    """A built-in recipe or a YAML file, with overrides such as `phases.main.epochs=2`."""
    settings = _read(name, Path(), ())
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals:
            raise DataError(f"The override {override!r} must look like key=value.")
        change = _parse(text, f"The override {override!r}")
        for part in reversed(key.strip().split(".")):
            change = {part: change}
        settings = _merged(settings, change)
    # A phase set to null is dropped.
    if isinstance(settings.get("phases"), dict):
        settings["phases"] = {key: phase for key, phase in settings["phases"].items() if phase is not None}
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        described = "; ".join(
            f"{'.'.join(map(str, problem['loc']))}: "
            + ("there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"])
            for problem in problems
        )
        raise DataError(f"The recipe {name} is not valid. {described}.") from error


def _read(name: str | os.PathLike[str], beside: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    path = beside / name if (beside / name).is_file() else _BUILT_IN / f"{name}.yaml"
    if not path.is_file():
        known = ", ".join(sorted(file.stem for file in _BUILT_IN.glob("*.yaml")))
        raise DataError(f"There is no recipe {name}. Give a YAML file, or one of: {known}.")
    if path.resolve() in seen:
        raise DataError(f"The recipe {path} extends itself.")
    settings = _parse(path.read_bytes(), f"The recipe {path}")
    if not isinstance(settings, dict):
        raise DataError(f"The recipe {path} must be a mapping of settings.")
    parent = settings.pop("extends", None)
    return _merged(_read(str(parent), path.parent, (*seen, path.resolve())), settings) if parent else settings


class _Loader(yaml.SafeLoader):
    """PyYAML lets the later of two equal keys win in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.YAMLError(f"{key.value} is given again on line {key.start_mark.line + 1}.")
        return node


def _parse(text: str | bytes, what: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise DataError(f"{what} is not valid YAML: {' '.join(str(error).split())}") from error


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }
