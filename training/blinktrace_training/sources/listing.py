"""What a source says of its files, before they are split."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from blinktrace.suffixes import VIDEO_SUFFIXES
from blinktrace_training.items import SPLITS, STILL_SUFFIXES, Split

SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
REAL_METHOD = "original"


@dataclass(frozen=True)
class Cast:
    """Who is in a video, and which footage it shows."""

    people: tuple[str, ...]
    scene: str


@dataclass(frozen=True)
class Listing:
    path: Path
    label: int
    dataset: str
    method: str
    cast: Cast
    compression: str = ""
    splits: tuple[Split, ...] = SPLITS  # those it may go to; just one where the source has an official split


@dataclass(frozen=True)
class Source:
    listings: list[Listing]
    notes: list[str] = field(default_factory=list)  # what the user should know about how it was read


def allowed_splits(split: Split | None, given: Collection[Split | None]) -> tuple[Split, ...]:
    """Where a file of `split` may go. Training needs val, so a source with only train and test gives some of train."""
    if split is None:
        return SPLITS
    return ("train", "val") if split == "train" and set(given) == {"train", "test"} else (split,)


def media_files(folder: Path) -> Iterator[Path]:
    """Videos and stills at any depth, less hidden files such as macOS's `._x.mp4`."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from media_files(path)
        elif path.suffix.lower() in VIDEO_SUFFIXES + STILL_SUFFIXES:
            yield path


def subfolders(folder: Path) -> dict[str, Path]:
    """By lower-case name, because `Real` and `real` mean the same."""
    return {path.name.lower(): path for path in sorted(folder.iterdir()) if path.is_dir()}
