"""The registry: detectors are built by name."""

from collections.abc import Mapping
from typing import Any

from blinktrace.models.base import Batch, Detector, Output, fake_logit
from blinktrace.models.cvit import Cvit
from blinktrace.models.inception import Inception
from blinktrace.models.lrcn_vit import LrcnVit
from blinktrace.models.three_branch import ThreeBranch
from blinktrace.models.viper import Viper

__all__ = ["DETECTORS", "Batch", "Detector", "Output", "build_detector", "fake_logit"]

DETECTORS: dict[str, type[Detector]] = {each.name: each for each in (LrcnVit, Cvit, Viper, ThreeBranch, Inception)}


def build_detector(name: str, options: Mapping[str, Any], *, pretrained: bool = False) -> Detector:
    """With `pretrained`, backbones are downloaded from the Hugging Face hub; otherwise weights are random."""
    if name not in DETECTORS:
        raise ValueError(f"There is no detector called {name!r}. Choose from: {', '.join(DETECTORS)}.")
    build: Any = DETECTORS[name]
    return build(build.options_type.model_validate(options), pretrained)
