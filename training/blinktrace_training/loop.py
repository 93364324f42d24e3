"""The one training loop: a recipe's phases in order, validated each epoch, saved as it goes."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader

from blinktrace.checkpoint import Checkpoint, save_checkpoint
from blinktrace.errors import DataError
from blinktrace.models import Detector, build_detector
from blinktrace_training import hardware as machines
from blinktrace_training.cache import Cache
from blinktrace_training.dataset import Pairs
from blinktrace_training.learner import Learner
from blinktrace_training.recipe import Recipe
from blinktrace_training.run_folder import RunFolder, code_version
from blinktrace_training.validation import validate, validation_entries

_SAVE_EVERY_S = 60


@dataclass(frozen=True)
class Watcher:
    """Told of progress, on the leading process only."""

    on_step: Callable[[str, int, int, float], None] = lambda phase, done, steps, loss: None
    on_epoch: Callable[[dict[str, Any]], None] = lambda row: None


@dataclass
class _Position:
    phase: int = 0
    step: int = 0  # done, in this phase
    epoch: int = 0  # begun, in this phase
    best_auc: float = -1.0  # in this phase
    cpu_s: float = 0.0
    sums: dict[str, float] = field(default_factory=dict)  # of this epoch's loss terms
    curves: list[dict[str, Any]] = field(default_factory=list)


def train(
    recipe: Recipe,
    data: Path,
    out: Path,
    *,
    init: Path | None = None,
    device: str | None = None,
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> RunFolder:
    """Trains, or resumes the run in `out`. `best.safetensors` is the last phase's epoch of highest val AUC."""
    with machines.claim(device) as hardware:
        cache = Cache.open(data).training_on(recipe.data.val_in_train)
        run = _Run(recipe, cache, RunFolder(out), init, hardware, watcher or Watcher())
        if workers is None:  # on a CPU the cores are the network's
            workers = 0 if hardware.device.type == "cpu" else min((os.cpu_count() or 1) // 2, 8)
        while run.at.phase < len(recipe.phases):
            run.train_phase(workers)
        return run.folder


class _Run:
    def __init__(
        self,
        recipe: Recipe,
        cache: Cache,
        folder: RunFolder,
        init: Path | None,
        hardware: machines.Hardware,
        watcher: Watcher,
    ) -> None:
        self.recipe, self.cache, self.folder, self.hardware, self.watcher = recipe, cache, folder, hardware, watcher
        cv2.setNumThreads(1)
        self.val_entries = validation_entries(cache, recipe.val_videos)
        start = Checkpoint.load(init) if init else None
        self.facts = code_version() | {
            "seed": recipe.seed,
            "data_hash": cache.data_hash,
            "train_files": dict(Counter(e.item.dataset for e in cache.entries if e.item.split == "train")),
            "init_sha256": start.sha256 if start else None,
            "device": hardware.device.type,
            "processes": hardware.processes,
        }
        self.ancestry = {"init": start.metadata.training} if start else {}
        state = folder.resume(recipe, self.facts)
        self.saved = state and state["learner"]
        self.at = _Position(**{key: state[key] for key in asdict(_Position())}) if state else _Position()
        self.cpu_started_s = time.process_time() - self.at.cpu_s

        torch.manual_seed(recipe.seed)
        self.detector = _initial_detector(recipe, start, resuming=state is not None).to(hardware.device)
        if hardware.processes > 1:
            torch.distributed.barrier()  # every process has read the folder before the leader writes to it
        if hardware.leads:
            folder.begin(recipe, self.facts)

    def train_phase(self, workers: int) -> None:
        at, hardware = self.at, self.hardware
        name, phase = list(self.recipe.phases.items())[at.phase]
        seed = (self.recipe.seed, at.phase, hardware.rank)
        pairs = Pairs(self.cache, self.detector, self.recipe.data, phase, seed)
        per_epoch = math.ceil((phase.samples or pairs.files) / (phase.batch * hardware.processes))
        steps = per_epoch * phase.epochs
        learner = Learner(self.detector, phase, per_epoch, hardware)
        if self.saved:
            learner.load_state_dict(self.saved)
            self.saved = None

        saved_at = time.monotonic()
        for examples in DataLoader(pairs, batch_size=None, sampler=range(at.step, steps), num_workers=workers):
            torch.manual_seed(int(np.random.SeedSequence([*seed, at.step]).generate_state(1)[0]))
            terms = learner.step(examples, at.step)
            at.step, at.epoch = at.step + 1, at.step // per_epoch + 1
            at.sums = {key: at.sums.get(key, 0) + value for key, value in terms.items()}
            if not hardware.leads:
                continue
            self.watcher.on_step(name, at.step, steps, terms["loss"])
            at.cpu_s = time.process_time() - self.cpu_started_s
            if at.step % per_epoch == 0:
                self._end_epoch(name, learner.result, per_epoch)
            if at.step % per_epoch == 0 or time.monotonic() - saved_at > _SAVE_EVERY_S:
                self.folder.save_state(asdict(at) | {"learner": learner.state_dict()})
                saved_at = time.monotonic()
        self.detector.load_state_dict(learner.result.state_dict())
        self.at = _Position(phase=at.phase + 1, cpu_s=at.cpu_s, curves=at.curves)

    def _end_epoch(self, phase: str, detector: Detector, steps: int) -> None:
        at = self.at
        val = validate(detector, self.cache, self.val_entries, self.recipe.data)
        row = {"phase": phase, "epoch": at.epoch, "cpu_minutes": round(at.cpu_s / 60, 2)}
        row |= {key: round(total / steps, 5) for key, total in at.sums.items()} | {"val_auc": round(val.auc, 4)}
        row |= {f"val_auc_{dataset}": round(auc, 4) for dataset, auc in val.auc_by_dataset.items()}
        at.curves.append(row)
        at.sums = {}
        training = self.facts | self.ancestry | {"recipe": self.recipe.model_dump(mode="json"), "reached": row}
        for path in [self.folder.last, *[self.folder.best] * (val.auc >= at.best_auc)]:
            save_checkpoint(path, detector, val.calibration, val.known_misses, training)
        at.best_auc = max(at.best_auc, val.auc)
        self.folder.save_curves(at.curves)
        self.watcher.on_epoch(row)


def _initial_detector(recipe: Recipe, start: Checkpoint | None, *, resuming: bool) -> Detector:
    pretrained = recipe.pretrained and start is None and not resuming
    try:
        detector = build_detector(recipe.detector, recipe.model, pretrained=pretrained)
    except (OSError, RuntimeError) as error:
        raise DataError(
            f"The recipe's backbones cannot be built ({str(error).splitlines()[0]}). Check their names; "
            "pretrained weights are downloaded from huggingface.co on first use."
        ) from error
    if start:
        try:
            missing, spare = detector.load_state_dict(start.detector.state_dict(), strict=False)
            if differing := {key.split(".")[0] for key in missing + spare} - set(detector.add_ons):
                raise RuntimeError(f"they differ in {differing}")
        except RuntimeError as error:
            raise DataError("The --init checkpoint has another architecture than the recipe's model.") from error
    return detector
