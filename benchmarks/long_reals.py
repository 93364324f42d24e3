"""Whether length raises false alarms: python -m benchmarks.long_reals PREPARED

Each real test video's cached crops are played back and forth, out of step with the windows, so that each pass
shows the networks other frames. That adds chances, but no new light or poses.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from blinktrace import clips, decision
from blinktrace.checkpoint import Checkpoint
from blinktrace.crops import STEPS_PER_S
from blinktrace.models.folding import fold_batch_norm
from blinktrace_training.cache import Cache
from blinktrace_training.validation import score_track

LENGTHS_S = (2, 10, 60)


def main(data: Path) -> None:
    cache, checkpoint = Cache.open(data), Checkpoint.load()
    fold_batch_norm(checkpoint.detector)
    calibration = checkpoint.calibration
    verdicts: dict[int, Counter[str]] = {length_s: Counter() for length_s in LENGTHS_S}
    for entry in cache.entries:
        if entry.item.split != "test" or entry.item.is_still or entry.item.label:
            continue
        track = cache.track(entry)
        run = np.array(max(clips.runs(track.times_s), key=len))
        there_and_back = np.concatenate([run, run[:0:-1]])  # of odd length, so it never lines up with the windows
        scores = score_track(
            checkpoint.detector, track.replayed(np.resize(there_and_back, LENGTHS_S[-1] * STEPS_PER_S))
        )
        for length_s, counts in verdicts.items():
            heard = [score for score in scores if score.end_s < length_s + 0.05]
            logit = decision.pool(heard, calibration.real_spread).logit if heard else None
            counts["INCONCLUSIVE" if logit is None else calibration.verdict(calibration.probability(logit))] += 1
    print("| Length | REAL | INCONCLUSIVE | FAKE |\n|---|---:|---:|---:|")
    for length_s, counts in verdicts.items():
        print(f"| {length_s} s | {counts['REAL']} | {counts['INCONCLUSIVE']} | {counts['FAKE']} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
