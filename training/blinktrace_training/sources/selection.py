"""Takes part of a data set. This comes after the split, so that taking more never moves a video to another split."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from blinktrace_training.items import Item


def of_methods(items: list[Item], methods: Sequence[str]) -> list[Item]:
    wanted = {method.lower() for method in methods}
    return [item for item in items if not wanted or not item.label or item.method.lower() in wanted]


def per_class(items: list[Item], count: int, seed: int) -> list[Item]:
    """At most `count` reals and as many fakes, with the splits in proportion and, if it can, from the same scenes."""
    paired = {item.scene for item in items if item.label} & {item.scene for item in items if not item.label}
    in_scene: Counter[tuple[int, str]] = Counter()
    preference = {}
    for item in sorted(items, key=lambda x: draw(seed, x.method, x.compression, Path(x.path).name)):
        # One file from every scene comes before a second from any: variety of people counts for most.
        preference[item] = (in_scene[item.label, item.scene], item.scene not in paired, draw(seed, item.scene))
        in_scene[item.label, item.scene] += 1

    sizes = Counter((item.label, item.split) for item in items)
    in_split: Counter[tuple[int, str]] = Counter()
    turn = {}
    for item in sorted(items, key=preference.__getitem__):
        key = (item.label, item.split)
        turn[item] = ((in_split[key] + 0.5) / sizes[key], item.split)
        in_split[key] += 1
    queues = [sorted((item for item in items if item.label == label), key=turn.__getitem__) for label in (0, 1)]
    chosen = {item for queue in queues for item in queue[:count]}
    return [item for item in items if item in chosen]


def draw(seed: int, *names: str) -> bytes:
    """A seeded random sort key that does not depend on what else is in the list."""
    return hashlib.sha256(repr((seed, *names)).encode()).digest()
