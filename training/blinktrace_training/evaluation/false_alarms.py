"""Whose real videos are accused, and whether their scores follow anything that they should not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from blinktrace.errors import DataError
from blinktrace_training.evaluation.intervals import Estimate, Rate, estimate
from blinktrace_training.evaluation.metrics import correlation
from blinktrace_training.evaluation.results import Result, groups_of, scores_of
from blinktrace_training.evaluation.summary import verdict_rate
from blinktrace_training.evaluation.traits import Traits
from blinktrace_training.items import Item
from blinktrace_training.sources.sheet import read_sheet

Tags = Mapping[Item, Mapping[str, str]]
SKIN_TONE = "apparent skin tone (model-labelled)"
SHORTCUTS = {
    "face_size_px": "Face size (pixels between the eyes)",
    "resolution_px": "Resolution (shorter side, pixels)",
    "sharpness": "Sharpness (variance of the Laplacian)",
    "bit_rate_kbps": "Bit rate (kbit/s)",
}


@dataclass(frozen=True)
class Slice:
    """The real videos that share one value of one attribute."""

    by: str
    value: str
    called_fake: Rate
    inconclusive: Rate
    score_quartiles: tuple[float, ...]  # empty when none was scored


@dataclass(frozen=True)
class Shortcut:
    trait: str
    videos: int
    rank_correlation: Estimate


def read_tags(sheet: Path, items: Sequence[Item]) -> Tags:
    """A row names a video by its path from the sheet, or by the end of its path. Each other column is a tag."""
    by_name = defaultdict(list)
    for item in items:
        by_name[Path(item.path).name].append(item)
    tags = {}
    for row in read_sheet(sheet):
        parts, beside = row.file.parts, (sheet.parent / row.file).resolve()
        alike = by_name[row.file.name]
        named = [item for item in alike if Path(item.path).resolve() == beside]
        named = named or [item for item in alike if Path(item.path).parts[-len(parts) :] == parts]
        if len(named) > 1:
            raise row.error(f"{row.file} could be any of {len(named)} videos. Give more of its path.")
        for item in named:
            tags[item] = {name: value.lower() for name, value in row.cells.items() if name != "file" and value}
    if not tags:
        raise DataError(f"No row of {sheet} names a video of this split. Write each file as in the manifest.")
    return tags


def slices(reals: Sequence[Result], traits: Mapping[Item, Traits], tags: Tags) -> list[Slice]:
    attributes = {
        "data set": {result.item: result.item.dataset for result in reals},
        SKIN_TONE: {item: trait.skin_tone for item, trait in traits.items()},
    }
    for item, row in tags.items():
        for name, value in row.items():
            attributes.setdefault(name, {})[item] = value
    found = []
    for name, value_of in attributes.items():
        members = defaultdict(list)
        for result in reals:
            members[value_of.get(result.item, "unknown")].append(result)
        found += [_slice(name, value, members[value]) for value in sorted(members)]
    return found


def _slice(by: str, value: str, reals: list[Result]) -> Slice:
    scores = [result.outcome.score for result in reals if result.outcome.score is not None]
    quartiles = tuple(np.percentile(scores, [25, 50, 75]).tolist()) if scores else ()
    return Slice(by, value, verdict_rate(reals, "FAKE"), verdict_rate(reals, "INCONCLUSIVE"), quartiles)


def shortcuts(reals: Sequence[Result], traits: Mapping[Item, Traits]) -> list[Shortcut]:
    scored = [result for result in reals if result.outcome.score is not None and result.item in traits]
    score_ranks = rankdata(scores_of(scored).values)

    def spearman(trait: str) -> Estimate:
        ranks = rankdata([getattr(traits[result.item], trait) for result in scored])
        return estimate(lambda weights: correlation(weights, score_ranks, ranks), groups_of(scored))

    return [Shortcut(trait, len(scored), spearman(trait)) for trait in SHORTCUTS]
