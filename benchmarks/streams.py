"""What each stream, and the order of the frames, is worth: python -m benchmarks.streams PREPARED [CHECKPOINT]"""

import copy
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from blinktrace.checkpoint import Checkpoint
from blinktrace.models import Detector, Output, fake_logit
from blinktrace.models.lrcn_vit import EYES, FACE, MOTION
from blinktrace.scoring import features_of
from blinktrace_training.cache import Cache, Track
from blinktrace_training.evaluation import subsets
from blinktrace_training.evaluation.intervals import difference, estimate
from blinktrace_training.evaluation.metrics import Scores
from blinktrace_training.evaluation.tables import Cell, Table
from blinktrace_training.validation import windows_of

WHOLE = "Whole model"
POOLS = ["all", "ffpp/c23", "dfd+dfdc", "modern=hidf+fakeavceleb+lipsync", "talkinghead+celebvtext"]


@torch.no_grad()
def logits(detector: Detector, votes_only: Detector, track: Track) -> dict[str, float]:
    """The mean over the track's windows of the model's logit, and of each kind of vote."""
    windows = [features_of(window.moments, detector) for window in windows_of(detector, track)]
    outputs = [detector.classify(features) for features in windows]

    def vote(prefix: str) -> float:
        frames = [each for output in outputs for s, each in output["frame_logits"].items() if s.startswith(prefix)]
        return float(np.mean([each.mean().item() for each in frames or [torch.zeros(1)]]))

    def mean(outputs: Iterable[Output]) -> float:
        return float(np.mean([fake_logit(output).item() for output in outputs] or 0))

    return {
        WHOLE: mean(outputs),
        "Without the LSTM and EAR": mean(map(votes_only.classify, windows)),
        "Faces alone": vote(FACE),
        "Motion alone": vote(MOTION),
        "Eyes alone": vote(EYES),
    }


def main(data: Path, checkpoint: Path | None = None) -> None:
    cache, detector, rng = Cache.open(data), Checkpoint.load(checkpoint).detector, np.random.default_rng(0)
    votes_only = copy.deepcopy(detector)
    for parameter in votes_only.get_submodule("classifier").parameters():
        torch.nn.init.zeros_(parameter)
    scores = {}
    for entry in cache.entries:
        if entry.item.split == "test" and not entry.item.is_still:
            track = cache.track(entry)
            shuffled = logits(detector, votes_only, track.replayed(rng.permutation(len(track))))
            scores[entry.item] = logits(detector, votes_only, track) | {
                f"{name}, frames shuffled": shuffled[name] for name in (WHOLE, "Motion alone")
            }
    sets = subsets.pooled(list(scores), POOLS)
    rows: list[list[Cell]] = []
    for name in next(iter(scores.values())):
        row: list[Cell] = [name]
        for items in sets.values():
            of = {key: Scores.of([x.label for x in items], [scores[x][key] for x in items]) for key in (name, WHOLE)}
            row.append(estimate(of[name].auc, groups := [item.group for item in items]))
            if items is sets["all"]:
                row.append(difference(of[name].auc, of[WHOLE].auc, groups) if name != WHOLE else "")
        rows.append(row)
    first, *rest = (f"{name} ({len(items)})" for name, items in sets.items())
    print(
        Table("streams", "Video AUC on the test split's cached crops.", ["", first, "Change", *rest], rows).markdown()
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
