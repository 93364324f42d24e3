"""Training batches: real/fake pairs of one scene, under one augmentation, so the manipulation is all that differs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import Dataset

from blinktrace import clips
from blinktrace.clips import Clip
from blinktrace.errors import DataError
from blinktrace.models import Batch, Detector
from blinktrace_training.augment import AUGMENTATIONS, draw_gentle
from blinktrace_training.beauty import draw_filter
from blinktrace_training.blend import blend
from blinktrace_training.cache import Cache, Entry, Track
from blinktrace_training.recipe import Data, Phase

_DONOR_SHARE = 0.3  # of blends, those that take another person's face
_DONORS = 8


@dataclass(frozen=True)
class Examples:
    batch: Batch
    labels: Tensor  # (B,); real and fake alternate
    eye_labels: Tensor  # (B,); 0 where only the mouth was faked

    def take(self, rows: slice | Tensor) -> "Examples":
        batch = {name: tensor[rows] for name, tensor in self.batch.items()}
        return Examples(batch, self.labels[rows], self.eye_labels[rows])

    def parts(self, size: int) -> Iterator["Examples"]:
        return (self.take(slice(start, start + size)) for start in range(0, len(self.labels), size))

    def to(self, device: torch.device) -> "Examples":
        batch = {name: tensor.to(device) for name, tensor in self.batch.items()}
        return Examples(batch, self.labels.to(device), self.eye_labels.to(device))


def clip_of(track: Track, steps: range | np.ndarray) -> Clip:
    return Clip([track.face(step) for step in steps], track.ear[steps], track.landmarks[steps].astype(np.float32))


def fixed_clips(cache: Cache, entry: Entry, detector: Detector, window: int | None = None) -> Iterator[Batch]:
    """Each window of a cached video as it is, a batch of one at a time."""
    track = cache.track(entry)
    for run in clips.runs(track.times_s):
        for span in clips.windows(len(run), window or detector.window):
            yield clip_of(track, run[span.start : span.stop]).batch(detector.streams)


class _Pool:
    """Draws a data set, then a scene in it, then one of its files, so that large sets do not drown small ones."""

    def __init__(self, entries: list[Entry], data: Data) -> None:
        sets: dict[tuple[str, bool], dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        for entry in entries:
            sets[entry.item.dataset, entry.item.is_still][entry.item.scene].append(entry)
        self._sets = [list(scenes.values()) for scenes in sets.values()]
        weights = np.array([data.weights.get(name, 1) * len(s) ** data.balance for (name, _), s in sets.items()])
        self._shares = weights / weights.sum()

    def __bool__(self) -> bool:
        return bool(self._sets)

    def draw(self, rng: Generator) -> Entry:
        scenes = self._sets[rng.choice(len(self._sets), p=self._shares)]
        files = scenes[rng.integers(len(scenes))]
        return files[rng.integers(len(files))]


class Pairs(Dataset[Examples]):
    """Item `n` is the batch of step `n`. It depends on the seed and `n` alone, which lets a run resume exactly."""

    def __init__(self, cache: Cache, detector: Detector, data: Data, phase: Phase, seed: tuple[int, ...]) -> None:
        self._cache, self._data, self._seed = cache, data, seed
        if unknown := set(phase.streams) - set(detector.streams):
            raise DataError(f"This model has no stream {min(unknown)}. It has: {', '.join(detector.streams)}.")
        self._streams = {name: detector.streams[name] for name in phase.streams or detector.streams}
        if not phase.prefilter:
            self._streams = {name: replace(stream, prefilter=None) for name, stream in self._streams.items()}
        self._pairs, self._steps = phase.batch // 2, phase.steps_per_clip or detector.window
        self._gentle_share, self._smooths = phase.gentle_share, phase.loss.smoothing > 0
        entries = [
            entry
            for entry in cache.entries
            if entry.item.split == "train"
            and data.weights.get(entry.item.dataset, 1) > 0
            and (self._steps == 1 or not entry.item.is_still)
        ]
        self.files = len(entries)
        reals = [entry for entry in entries if not entry.item.label]
        self._reals = _Pool(reals, data)
        self._fakes = _Pool([entry for entry in entries if entry.item.label], data)
        if not self._reals or not (self._fakes or data.blend_share == 1):
            kind = "videos" if self._steps > 1 else "videos or stills"
            raise DataError(f"The train split of {cache.folder} has no {'fake' if reals else 'real'} {kind}.")
        # A blend's face is often a smoothed real one, which would contradict what the probes must learn.
        self._blend_share = 0 if self._smooths and self._fakes else data.blend_share
        self._by_scene: dict[tuple[str, bool], list[Entry]] = defaultdict(list)
        self._by_dataset: dict[tuple[str, bool], list[Entry]] = defaultdict(list)
        for entry in reals:
            self._by_scene[entry.item.scene, entry.item.is_still].append(entry)
            self._by_dataset[entry.item.dataset, entry.item.is_still].append(entry)

    def __getitem__(self, step: int) -> Examples:
        rng = np.random.default_rng([*self._seed, step])
        batches, eye_labels = [], []
        for _ in range(self._pairs):
            real, fake, mouth_only = (self._blended if rng.random() < self._blend_share else self._filmed)(rng)
            if self._smooths:
                real = replace(real, faces=list(map(draw_filter(rng), real.faces)))
            gentle = self._gentle_share and rng.random() < self._gentle_share
            augmentation = (draw_gentle if gentle else AUGMENTATIONS[self._data.augment])(rng)
            for clip in (real, fake):
                faces = [augmentation(face) for face in clip.faces]
                batches.append(Clip(faces, clip.ear, clip.landmarks).batch(self._streams))
            eye_labels += [0, int(not mouth_only)]
        return Examples(clips.join(batches), torch.tensor([0, 1] * self._pairs), torch.tensor(eye_labels))

    def _filmed(self, rng: Generator) -> tuple[Clip, Clip, bool]:
        fake = self._fakes.draw(rng)
        item = fake.item
        if same_scene := self._by_scene.get((item.scene, item.is_still)):
            partners = [real for real in same_scene if real.item.compression == item.compression] or same_scene
        else:  # a real of the same data set, so that the set's look does not give the label away
            partners = self._by_dataset.get((item.dataset, item.is_still), [])
            partners = partners if len(partners) >= 10 or (partners and rng.random() < 0.6) else []
        real = partners[rng.integers(len(partners))] if partners else self._reals.draw(rng)
        place = rng.random()
        mouth_only = item.dataset in self._data.mouth_only or item.method in self._data.mouth_only
        return self._clip(real, place, self._steps), self._clip(fake, place, self._steps), mouth_only

    def _blended(self, rng: Generator) -> tuple[Clip, Clip, bool]:
        entry = self._reals.draw(rng)
        real = self._clip(entry, rng.random(), self._steps)
        others = [self._reals.draw(rng) for _ in range(_DONORS * (rng.random() < _DONOR_SHARE))]
        donors = [self._clip(other, rng.random(), 1) for other in others if other.item.group != entry.item.group]
        blended = blend(real, donors, rng)
        return real, blended.clip, blended.mouth_only

    def _clip(self, entry: Entry, place: float, steps: int) -> Clip:
        """`steps` steps, `place` of the way through the file. A shorter run is played back and forth."""
        track = self._cache.track(entry)
        runs = clips.runs(track.times_s)
        if starts := [start for run in runs for start in run[: max(len(run) - steps + 1, 0)]]:
            start = starts[int(place * len(starts))]
            return clip_of(track, range(start, start + steps))
        longest = np.array(max(runs, key=len))
        return clip_of(track, np.pad(longest, (0, steps - len(longest)), "symmetric"))
