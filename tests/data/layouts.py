"""Data sets in their published layouts. Listing and splitting never open a video, so the files are empty."""

import json
from collections import Counter

from blinktrace_training.sources.catalogue import Choice, catalogue

METHODS = ("Deepfakes", "Face2Face", "FaceSwap", "FaceShifter", "NeuralTextures")


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def read(*sources, **choice):
    return catalogue([str(source) for source in sources], Choice(**choice), sources[0].parent / "downloads")


def counts(items):
    return Counter((item.split, item.label) for item in items)


def pairs(count):
    return [(f"{i:03}", f"{999 - i:03}") for i in range(count)]


def faceforensics(root, pairs, methods=("Deepfakes",), compression="c23"):
    for one, other in pairs:
        for target, donor in ((one, other), (other, one)):
            touch(root, f"original_sequences/youtube/{compression}/videos/{target}.mp4")
            touch(root, *(f"manipulated_sequences/{m}/{compression}/videos/{target}_{donor}.mp4" for m in methods))
    return root


def dfdc_part(folder, originals):
    metadata = {}
    for name in originals:
        metadata[f"{name}.mp4"] = {"label": "REAL", "split": "train", "original": None}
        metadata[f"{name[::-1]}x.mp4"] = {"label": "FAKE", "split": "train", "original": f"{name}.mp4"}
    touch(folder, *metadata)
    (folder / "metadata.json").write_text(json.dumps(metadata))
