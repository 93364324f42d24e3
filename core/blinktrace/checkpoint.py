"""A trained detector as one safetensors file. Loading never unpickles and never touches the network."""

import hashlib
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from blinktrace import crops
from blinktrace.decision import Calibration
from blinktrace.errors import CheckpointError
from blinktrace.files import replacing
from blinktrace.models import Detector, build_detector
from blinktrace.report import ModelInfo
from blinktrace.weights import SHIPPED

FORMAT_VERSION = 4  # each has only added options, so earlier files load as they are


class Metadata(BaseModel):
    format: int
    detector: str
    options: dict[str, Any]
    crops: dict[str, int]
    calibration: Calibration
    known_misses: list[str]
    training: dict[str, Any]  # the data, recipe, commit and validation figures
    weights_crc32: int


@dataclass(frozen=True)
class Checkpoint:
    detector: Detector  # on the CPU, in eval mode
    metadata: Metadata
    sha256: str
    path: Path

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """The shipped checkpoint, unless `path` names another."""
        path = SHIPPED if path is None else Path(path)
        if not path.is_file():
            raise CheckpointError(f"There is no checkpoint file at {path}.")
        try:
            with safe_open(path, "pt") as file:
                header = file.metadata() or {}
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
            metadata = Metadata.model_validate_json(header["blinktrace"])
            if metadata.format > FORMAT_VERSION or metadata.crops != crops.SETTINGS:
                raise CheckpointError(f"The checkpoint {path} was written by a newer blinktrace. Upgrade to load it.")
            if metadata.weights_crc32 != _crc32(weights):
                raise ValueError("the weights do not match their checksum")
            detector = build_detector(metadata.detector, metadata.options)
            detector.load_state_dict(weights)
        except (SafetensorError, OSError, KeyError, ValueError, RuntimeError) as error:
            raise CheckpointError(f"{path} is damaged, or is not a checkpoint from `blinktrace train`.") from error
        with path.open("rb") as raw:
            return cls(detector.eval(), metadata, hashlib.file_digest(raw, "sha256").hexdigest(), path)

    @property
    def calibration(self) -> Calibration:
        return self.metadata.calibration

    @property
    def info(self) -> ModelInfo:
        return ModelInfo(
            name=self.metadata.detector,
            sha256=self.sha256,
            real_below=self.calibration.real_below,
            fake_above=self.calibration.fake_above,
            known_misses=self.metadata.known_misses,
        )


def save_checkpoint(
    path: Path, detector: Detector, calibration: Calibration, known_misses: list[str], training: dict[str, Any]
) -> None:
    """Weight matrices are stored in half precision; biases and normalisation statistics keep all their digits."""
    weights = {
        name: tensor.to("cpu", torch.float16 if tensor.ndim > 1 and tensor.numel() > 4096 else None).contiguous()
        for name, tensor in detector.state_dict().items()
    }
    metadata = Metadata(
        format=FORMAT_VERSION,
        detector=detector.name,
        options=detector.options.model_dump(),
        crops=crops.SETTINGS,
        calibration=calibration,
        known_misses=known_misses,
        training=training,
        weights_crc32=_crc32(weights),
    )
    with replacing(path) as partial:
        save_file(weights, partial, {"blinktrace": metadata.model_dump_json()})
        partial.chmod(0o644)  # a container's user must be able to read a mounted checkpoint


def _crc32(weights: dict[str, Tensor]) -> int:
    checksum = 0
    for name in sorted(weights):
        checksum = zlib.crc32(weights[name].numpy().tobytes(), checksum)
    return checksum
