"""Blink F1 on Eyeblink8's series: python -m benchmarks.blinks ../shared/corpus/blinks [dev|test]"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from blinktrace import detect_blinks

_SLACK_FRAMES = 3


@dataclass(frozen=True)
class Counts:
    right: int
    found: int
    labelled: int

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.labelled)


def count(series: list[np.ndarray], column: str = "ear_mediapipe", every: int = 1) -> Counts:
    """A found blink is right if it overlaps a labelled run, widened by 3 frames, that no other has claimed."""
    right = found = labelled = 0
    for table in series:
        times = table["time_s"]
        runs = [run for (run,) in ndimage.find_objects(ndimage.label(table["blink"] > 0)[0])]
        free = [times[np.clip([r.start - _SLACK_FRAMES, r.stop - 1 + _SLACK_FRAMES], 0, len(times) - 1)] for r in runs]
        blinks = detect_blinks(times[::every], table[column][::every])
        for blink in blinks:
            hit = next((i for i, (a, b) in enumerate(free) if blink.start_s <= b and blink.end_s >= a), None)
            if hit is not None:
                del free[hit]
        right, found, labelled = right + len(runs) - len(free), found + len(blinks), labelled + len(runs)
    return Counts(right, found, labelled)


def read(folder: Path, split: str) -> list[np.ndarray]:
    return [np.genfromtxt(path, delimiter=",", names=True) for path in sorted(folder.glob(f"{split}_*.csv"))]


if __name__ == "__main__":
    tables = read(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "test")
    for landmarks, stride in (("ear_mediapipe", 1), ("ear_mediapipe", 2), ("ear_mediapipe", 3), ("ear_dlib", 1)):
        counts = count(tables, landmarks, stride)
        print(f"{landmarks} at {30 // stride} fps: F1 {counts.f1:.3f}, {counts}")
