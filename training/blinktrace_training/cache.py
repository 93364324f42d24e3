"""The prepared cache: `index.json`, and one file of aligned faces for each video or still.

Reading it needs neither a video decoder nor MediaPipe, so training runs on a bare machine.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from blinktrace import crops, jpeg
from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import DataError
from blinktrace.files import replacing
from blinktrace.samples import FaceSample
from blinktrace_training.items import Item

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Track:
    """The kept steps of one face."""

    times_s: np.ndarray
    ear: np.ndarray
    landmarks: np.ndarray  # (steps, 468, 2) in the aligned face
    eye_distance_px: np.ndarray
    jpegs: np.ndarray  # end to end
    ends: np.ndarray

    @classmethod
    def of(cls, samples: list[FaceSample]) -> Self:
        return cls(
            np.array([sample.time_s for sample in samples]),
            np.array([sample.ear for sample in samples], np.float32),
            np.array([sample.landmarks[:, :2] for sample in samples], np.float16),
            np.array([sample.eye_distance_px for sample in samples], np.float32),
            *_end_to_end([jpeg.encode(sample.face) for sample in samples]),
        )

    def __len__(self) -> int:
        return len(self.times_s)

    def face(self, step: int) -> np.ndarray:
        return jpeg.decode(self._jpeg(step))

    def replayed(self, steps: Sequence[int] | np.ndarray) -> Self:
        """These steps, in this order, as one unbroken run."""
        return type(self)(
            np.arange(len(steps)) / crops.STEPS_PER_S,
            self.ear[steps],
            self.landmarks[steps],
            self.eye_distance_px[steps],
            *_end_to_end([self._jpeg(step) for step in steps]),
        )

    def save(self, path: Path) -> None:
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, **vars(self))

    def _jpeg(self, step: int) -> np.ndarray:
        return self.jpegs[self.ends[step - 1] if step else 0 : self.ends[step]]


def _end_to_end(jpegs: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate(jpegs), np.cumsum([len(each) for each in jpegs])


@dataclass(frozen=True)
class Entry:
    item: Item
    key: str  # the SHA-256 of the source file, which names its crops


@dataclass(frozen=True)
class Skipped:
    item: Item
    code: str
    reason: str


@dataclass(frozen=True)
class Cache:
    folder: Path
    entries: list[Entry]
    skipped: list[Skipped]

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            index = json.loads((folder / "index.json").read_bytes())
        except (OSError, ValueError) as error:
            raise DataError(f"{folder} holds no prepared data. Make it with `blinktrace prepare`.") from error
        if index["format"] > FORMAT_VERSION or index["crops"] != crops.SETTINGS:
            raise DataError(f"{folder} was prepared by a newer blinktrace. Upgrade, or prepare it again.")
        return cls(
            folder,
            [Entry(Item(**row["item"]), row["key"]) for row in index["entries"]],
            [Skipped(Item(**row["item"]), row["code"], row["reason"]) for row in index["skipped"]],
        )

    @classmethod
    def open_for(cls, folder: Path, checkpoints: Iterable[Checkpoint]) -> Self:
        """As the checkpoints saw it: val rows that any of them trained on count as train."""
        settings = (each.metadata.training.get("recipe", {}).get("data", {}) for each in checkpoints)
        return cls.open(folder).training_on({name for data in settings for name in data.get("val_in_train", [])})

    def save(self) -> None:
        index = {
            "format": FORMAT_VERSION,
            "crops": crops.SETTINGS,
            "entries": [asdict(entry) for entry in self.entries],
            "skipped": [asdict(skipped) for skipped in self.skipped],
        }
        with replacing(self.folder / "index.json") as partial:
            partial.write_text(json.dumps(index))

    def training_on(self, val_of: Collection[str]) -> Self:
        """This cache, with the val rows of some data sets moved to train."""
        moved = [entry for entry in self.entries if entry.item.split == "val" and entry.item.dataset in val_of]
        as_train = {entry: replace(entry, item=replace(entry.item, split="train")) for entry in moved}
        return replace(self, entries=[as_train.get(entry, entry) for entry in self.entries])

    @property
    def data_hash(self) -> str:
        """Changes with any file's content, label or split, but not with where the files lie."""
        rows = sorted(f"{entry.key} {entry.item.label} {entry.item.split}" for entry in self.entries)
        return hashlib.sha256("\n".join(rows).encode()).hexdigest()

    def track(self, entry: Entry) -> Track:
        with np.load(track_path(self.folder, entry.key)) as arrays:
            return Track(**arrays)


def track_path(folder: Path, key: str) -> Path:
    return folder / "tracks" / f"{key}.npz"
