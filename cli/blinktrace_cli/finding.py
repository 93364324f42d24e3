"""Turns the command's paths into a list of videos."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from blinktrace.suffixes import VIDEO_SUFFIXES


@dataclass(frozen=True)
class Found:
    videos: dict[Path, str]  # from the absolute path to the path as the user would type it
    passed_over: int  # files in folders that are not named like videos


def find_videos(paths: list[Path]) -> Found:
    """Files named outright are taken whatever their names. A file that is reached twice is listed once."""
    videos: dict[Path, str] = {}
    passed_over = 0
    for root in paths:
        if not os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises where permission is lacking)
            videos.setdefault(Path(os.path.realpath(root.parent), root.name), str(root))
            continue
        real_root = root.resolve()
        for path, is_video in _walk(real_root):
            if is_video:
                videos.setdefault(path, str(root / path.relative_to(real_root)))
            else:
                passed_over += 1
    return Found(videos, passed_over)


def _walk(root: Path) -> Iterator[tuple[Path, bool]]:
    unlistable: list[OSError] = []
    for folder, subfolders, names in os.walk(root, onerror=unlistable.append):
        # Hidden names hold bins, thumbnails and the "._" twins that macOS leaves on shared disks.
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            path = Path(folder, name)
            yield path, path.suffix.lower() in VIDEO_SUFFIXES and not name.startswith(".")
    for error in unlistable:  # these get an error row, so that their videos are not lost in silence
        yield Path(error.filename), True
