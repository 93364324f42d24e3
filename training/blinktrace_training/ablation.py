"""Trains LRCN-ViT with one part taken away at a time, and measures what each part was worth."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from blinktrace import decision
from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import DataError
from blinktrace.models import build_detector
from blinktrace_training.cache import Cache
from blinktrace_training.evaluation import subsets
from blinktrace_training.evaluation.intervals import difference, estimate
from blinktrace_training.evaluation.metrics import Scores
from blinktrace_training.evaluation.tables import Cell, Table
from blinktrace_training.items import Item
from blinktrace_training.recipe import Recipe
from blinktrace_training.validation import score_track


@dataclass(frozen=True)
class Variant:
    title: str
    encoders: dict[str, Any] = field(default_factory=dict)  # model options that change what reads a frame
    temporal: dict[str, Any] = field(default_factory=dict)  # those that change only what reads a clip
    without: tuple[str, ...] = ()  # loss terms


VARIANTS = {
    "full": Variant("Full model"),
    "no_aat": Variant("No AAT", without=("adversarial", "attention")),
    "no_vit": Variant("No ViT (ResNet-18)", encoders={"eye_backbone": "resnet18.a1_in1k"}),
    "no_blink_regulariser": Variant("No blink regulariser", without=("blink",)),
    "ear_alone": Variant("EAR alone", encoders={"eye_backbone": None, "face_backbone": None}),
    "no_ear": Variant("No EAR", temporal={"use_ear": False}, without=("blink",)),
    "eyes_alone": Variant("Eyes alone", encoders={"face_backbone": None}),
    "one_frame": Variant("One frame", temporal={"window": 1}),
    "shuffled_frames": Variant("Shuffled frames", temporal={"shuffle_frames": True}),
}


def ablate(
    recipe: Recipe,
    data: Path,
    out: Path,
    train: Callable[[str, Recipe, Path, Path | None], None],
    *,
    names: Sequence[str] = (),
    split: str = "test",
    pools: Sequence[str] = (),
) -> Table:
    """`train(title, recipe, folder, init)` runs or resumes one training. Every variant sees the same clips."""
    if recipe.detector != "lrcn_vit":
        raise DataError(f"The ablations are LRCN-ViT's, and this recipe trains {recipe.detector}.")
    if unknown := set(names) - set(VARIANTS):
        raise DataError(f"There is no ablation {', '.join(sorted(unknown))}. Choose from: {', '.join(VARIANTS)}.")
    cache = Cache.open(data).training_on(recipe.data.val_in_train)
    listed = [entry.item for entry in cache.entries] + [skipped.item for skipped in cache.skipped]
    items = [item for item in listed if item.split == split and not item.is_still]
    if not (sets := subsets.pooled(items, ["all", *pools]) if items else {}):
        raise DataError(f"The {split} split of {data} holds no video.")

    scores = {}
    stems: dict[str, Path] = {}
    for name in dict.fromkeys(["full", *(names or VARIANTS)]):
        stem, rest = recipes_of(recipe, VARIANTS[name])
        init = None
        if stem:  # variants that train the same encoders share that run
            folder = stems.setdefault(stem.model_dump_json(), out / f"encoders-{name}")
            train(f"{name} (encoders)", stem, folder, None)
            init = folder / "last.safetensors"
        train(name, rest, out / name, init)
        scores[name] = _scores(out / name, cache, split)
    table = _table(scores, sets, split)
    table.save(out)
    return table


def recipes_of(recipe: Recipe, variant: Variant) -> tuple[Recipe | None, Recipe]:
    """The phases that train the variant's encoders, if any, and its phases on clips."""

    model = recipe.model | variant.encoders
    with torch.device("meta"):
        streams = build_detector(recipe.detector, model).streams

    frames, clips = {}, {}
    for name, phase in recipe.phases.items():
        loss = phase.loss.model_copy(update=dict.fromkeys(variant.without, 0.0))
        changed = phase.model_copy(update={"loss": loss, "streams": [s for s in phase.streams if s in streams]})
        if not phase.streams and phase.steps_per_clip != 1:
            clips[name] = changed
        elif changed.streams or (streams and not phase.streams):
            frames[name] = changed
    if not clips:
        raise DataError("The recipe has no phase on whole clips, so there is no temporal path to ablate.")
    stem = recipe.model_copy(update={"model": model, "phases": frames}) if frames else None
    return stem, recipe.model_copy(update={"model": model | variant.temporal, "phases": clips})


def _scores(run: Path, cache: Cache, split: str) -> dict[str, float]:
    """Each cached video's probability, by path. They are kept beside the checkpoint that gave them."""
    checkpoint = Checkpoint.load(run / "best.safetensors")
    saved = run / f"{split}-scores-{checkpoint.sha256[:8]}.json"
    if not saved.exists():
        calibration, scores = checkpoint.calibration, {}
        for entry in cache.entries:
            if entry.item.split == split and not entry.item.is_still:
                track = cache.track(entry)
                if checkpoint.detector.window == 1:  # one frame of the video, not a mean over many
                    track = track.replayed([len(track) // 2])
                if windows := score_track(checkpoint.detector, track):
                    pooled = decision.pool(windows, calibration.real_spread)
                    scores[entry.item.path] = calibration.probability(pooled.logit)
        saved.write_text(json.dumps(scores))
    return json.loads(saved.read_bytes())


def _table(scores: dict[str, dict[str, float]], sets: dict[str, list[Item]], split: str) -> Table:
    def on(name: str, items: list[Item]) -> Scores:
        return Scores.of([item.label for item in items], [scores[name].get(item.path, np.nan) for item in items])

    everything = sets[subsets.ALL]
    rows: list[list[Cell]] = [
        [
            VARIANTS[name].title,
            *(estimate(on(name, items).auc, [item.group for item in items]) for items in sets.values()),
            difference(on(name, everything).auc, on("full", everything).auc, [item.group for item in everything])
            if name != "full"
            else "",
        ]
        for name in scores
    ]
    header = ["Variant", *(f"{name} ({len(items)})" for name, items in sets.items()), "Change on all"]
    caption = f"Ablations: video AUC on the cached crops of the {split} split, with 95% intervals resampled by group."
    return Table("ablations", caption, header, rows)
