"""The registry: detectors are built by name."""

from collections.abc import Mapping
from typing import Any

from blinktrace.models.base import Batch, Detector, Output, fake_logit
from blinktrace.models.lrcn_vit import LrcnVit

__all__ = ["DETECTORS", "Batch", "Detector", "Output", "build_detector", "fake_logit"]

DETECTORS: dict[str, type[Detector]] = {detector.name: detector for detector in (LrcnVit,)}


def build_detector(name: str, options: Mapping[str, Any], *, pretrained: bool = False) -> Detector:
    """With `pretrained`, backbones are downloaded from the Hugging Face hub; otherwise weights are random."""
    if name not in DETECTORS:
        raise ValueError(f"There is no detector called {name!r}. Choose from: {', '.join(DETECTORS)}.")
    build: Any = DETECTORS[name]
    return build(build.options_type.model_validate(options), pretrained)
