"""What a split by frame adds: python -m benchmarks.frame_split PREPARED CHECKPOINT

One detector judges single frames that it has not trained on: first from its training videos, as a split by frame
would have it, then from test videos of other people. Only data sets that are in both splits count.
"""

import sys
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from blinktrace.checkpoint import Checkpoint
from blinktrace.clips import Clip
from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.models import Detector, fake_logit
from blinktrace.video import Video
from blinktrace_training.cache import Cache, Entry
from blinktrace_training.evaluation.intervals import estimate
from blinktrace_training.evaluation.metrics import Scores
from blinktrace_training.evaluation.tables import Cell, Table

FRAMES = 2  # of each video


@torch.no_grad()
def uncached_frames(detector: Detector, mesh: FaceMesh, cache: Cache, entry: Entry) -> list[float]:
    """The fake probability of frames that lie between the cached ones, which are all that training reads."""
    cached_s = cache.track(entry).times_s
    with Video(entry.item.path) as video:
        between = (frame for frame in video.frames() if np.abs(cached_s - frame.time_s).min() > 0.005)
        steps = islice((step for step in follow_faces(between, mesh) if step.samples), FRAMES)
        faces = [max(step.samples, key=lambda sample: sample.eye_distance_px) for step in steps]
    clips = [Clip([face.face], np.array([face.ear]), face.landmarks[None, :, :2]) for face in faces]
    return [fake_logit(detector(clip.batch(detector.streams))).sigmoid().item() for clip in clips]


def main(data: Path, checkpoint: Path) -> None:
    cache, detector, mesh = Cache.open(data), Checkpoint.load(checkpoint).detector, FaceMesh()
    videos = {s: [e for e in cache.entries if e.item.split == s and not e.item.is_still] for s in ("train", "test")}
    shared = set.intersection(*({e.item.dataset for e in entries if e.item.label} for entries in videos.values()))
    rows: list[list[Cell]] = []
    for title, split in (("By frame", "train"), ("By people", "test")):
        entries = [entry for entry in videos[split] if entry.item.dataset in shared]
        judged = [(entry.item, p) for entry in entries for p in uncached_frames(detector, mesh, cache, entry)]
        scores = Scores.of([item.label for item, _ in judged], [p for _, p in judged])
        groups = [item.group for item, _ in judged]
        rows.append([title, len(judged), estimate(scores.auc, groups), estimate(scores.accuracy, groups)])
    caption = f"Single frames of {', '.join(sorted(shared))}."
    print(Table("frame_split", caption, ["Split", "Frames", "AUC", "Accuracy"], rows).markdown())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
