"""Names parts of a split: by data set, compression and method, or as the user pools them."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from blinktrace.errors import DataError
from blinktrace_training.items import Item
from blinktrace_training.sources.selection import draw

Subsets = dict[str, list[Item]]
ALL = "all"


def select(items: Sequence[Item], selector: str) -> list[Item]:
    """`dfd+dfdc` pools two data sets. `ffpp/c23` narrows one to a compression, a method, `real` or `fake`."""
    chosen: set[Item] = set()
    for term in selector.split("+"):
        dataset, *qualifiers = (part.strip().lower() for part in term.split("/"))
        within = [item for item in items if dataset in (ALL, item.dataset.lower())]
        if not (found := [item for item in within if set(qualifiers) <= _qualifiers(item)]):
            known = {word for item in within for word in _qualifiers(item)} or {item.dataset for item in items}
            raise DataError(f"No video of this split matches {term!r}. Choose from: {', '.join(sorted(known))}.")
        chosen.update(found)
    return [item for item in items if item in chosen]


def pooled(items: Sequence[Item], pools: Sequence[str]) -> Subsets:
    """Each pool is a selector, or `NAME=SELECTOR`."""
    return {pool.partition("=")[0]: select(items, pool.rpartition("=")[2]) for pool in pools}


def by_dataset(items: Sequence[Item]) -> Subsets:
    subsets = {}
    for dataset in sorted({item.dataset for item in items}):
        subsets[dataset] = within = [item for item in items if item.dataset == dataset]
        if len(compressions := sorted({item.compression for item in within})) > 1:
            subsets |= {f"{dataset}/{c or 'other'}": [x for x in within if x.compression == c] for c in compressions}
    return subsets


def by_method(items: Sequence[Item]) -> Subsets:
    """Each method's fakes, against their data set's reals: those of the same compression, if it has any."""
    subsets = {}
    for dataset, compression, method in sorted({(x.dataset, x.compression, x.method) for x in items if x.label}):
        within = [item for item in items if item.dataset == dataset]
        alike = [item for item in within if item.compression == compression]
        reals = [item for item in alike if not item.label] or [item for item in within if not item.label]
        name = "/".join(filter(None, [dataset, compression if len(alike) < len(within) else "", method]))
        subsets[name] = reals + [item for item in alike if item.label and item.method == method]
    return subsets


def with_both_classes(items: Sequence[Item], pools: Sequence[str]) -> Subsets:
    """The sets that have an AUC of their own: everything, then the user's pools, then the data sets."""
    parts = {name: part for name, part in by_dataset(items).items() if len(part) < len(items)}
    subsets = {ALL: list(items), **pooled(items, pools), **parts}
    return {name: subset for name, subset in subsets.items() if len({item.label for item in subset}) == 2}


def sample(items: Sequence[Item], count: int, seed: int) -> list[Item]:
    """Reals and fakes in turn. A larger sample holds the smaller, so raising a cap only adds work."""
    shuffled = sorted(items, key=lambda item: draw(seed, item.dataset, item.method, Path(item.path).name))
    turns = zip_longest(*([item for item in shuffled if item.label == label] for label in (0, 1)))
    return [item for turn in turns for item in turn if item][:count]


def _qualifiers(item: Item) -> set[str]:
    return {item.method.lower(), item.compression.lower() or "other", "fake" if item.label else "real"}
