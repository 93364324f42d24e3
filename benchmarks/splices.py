"""Whether a fake is found beside, or inside, its own real footage: python -m benchmarks.splices CORPUS"""

import csv
import sys
import tempfile
from itertools import islice
from pathlib import Path

import av
import numpy as np
from tests.videos import write_video

from blinktrace import Analyzer

FPS = 10
FAKE_FROM_S = 36
Frames = list[np.ndarray]


def scenes(corpus: Path) -> dict[str, dict[str, Path]]:
    """FaceForensics++'s c23 validation videos, by scene and method."""
    found: dict[str, dict[str, Path]] = {}
    with (corpus / "videos.csv").open() as file:
        for row in csv.DictReader(file):
            if (row["dataset"], row["split"], row["compression"]) == ("ffpp", "val", "c23"):
                found.setdefault(row["scene"], {})[row["method"]] = corpus / row["file"]
    return found


def three_seconds(path: Path) -> Frames:
    """Every third frame, at most 854 pixels wide."""
    with av.open(path) as video:
        stream = video.streams.video[0]
        scale = min(854 / stream.width, 1)
        width, height = (round(side * scale / 2) * 2 for side in (stream.width, stream.height))
        frames = islice(video.decode(stream), 0, 90, 3)
        return [frame.reformat(width, height, "rgb24").to_ndarray() for frame in frames]


def beside(real: Frames, fake: Frames) -> Frames:
    return [np.hstack(pair) for pair in zip(real, fake, strict=True)]


def inside_a_minute(real: Frames, fake: Frames) -> Frames:
    back_and_forth = real + real[::-1]
    return back_and_forth * (FAKE_FROM_S // 6) + fake + real[::-1] + back_and_forth * 3


def main(corpus: Path) -> None:
    analyzer = Analyzer()
    print("| Scene | Real | Fake | Side by side | 3 s in a real minute |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for scene, files in scenes(corpus).items():
            real, fake = three_seconds(files["original"]), three_seconds(files["Deepfakes"])
            cells: list[str] = []
            for frames in (real, fake, beside(real, fake), inside_a_minute(real, fake)):
                if len(cells) >= 2 and not cells[1].startswith("FAKE"):
                    break  # a fake that is missed alone says nothing about finding it
                report = analyzer.analyze(write_video(Path(folder, "v.mp4"), frames, FPS), overlays=False)
                cells.append(f"{report.verdict} {report.fake_probability}")
            print(f"| {scene} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
