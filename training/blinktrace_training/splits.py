"""Splits by people: a fake, its source and its donor stay together, and so does everyone they are linked to."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from blinktrace_training.items import SPLITS, Item, Split
from blinktrace_training.sources.listing import Listing

Shares = dict[Split, float]
DEFAULT_SHARES: Shares = {"train": 70, "val": 15, "test": 15}
_CUTTABLE_PEOPLE = 6
_Placed = dict[Split, list[Listing]]


@dataclass(frozen=True)
class Division:
    items: list[Item]  # in the order of the listings
    straddling: list[Item]  # left out, because their people lie in different splits; their own split means nothing


def split_by_people(listings: list[Listing], shares: Shares = DEFAULT_SHARES, seed: int = 0) -> Division:
    """Keeps the splits that sources fix, and deals out the other files by whole groups of linked people."""
    pools: dict[tuple[Split, ...], list[Listing]] = defaultdict(list)
    for listing in listings:
        pools[listing.splits].append(listing)
    placed: _Placed = {split: [] for split in SPLITS}
    for allowed in sorted(pools, key=lambda splits: (len(splits), splits)):  # the fixed first: others follow them
        taken = {link: split for split in allowed for listing in placed[split] for link in _links(listing)}
        free = []
        for group in _groups(pools[allowed]):
            known = [taken[link] for listing in group for link in _links(listing) if link in taken]
            if known or len(allowed) == 1:
                placed[known[0] if known else allowed[0]] += group
            else:
                free.append(group)
        wanted = {split: shares[split] for split in allowed if shares[split]} or {allowed[0]: 1.0}
        for split, dealt in _divide(free, wanted, random.Random(seed)).items():
            placed[split] += dealt

    items = {}
    for split, members in placed.items():
        for group in _groups(members):
            name = min(person for listing in group for person in listing.cast.people)
            items.update({listing: _item(listing, split, name) for listing in group})
    straddling = [_item(x, x.splits[0], "+".join(x.cast.people)) for x in listings if x not in items]
    return Division([items[x] for x in listings if x in items], straddling)


def _item(x: Listing, split: Split, group: str) -> Item:
    return Item(str(x.path), x.label, split, group, x.dataset, x.method, x.cast.scene, x.compression)


def _links(listing: Listing) -> list[tuple[str, str]]:
    return [("scene", listing.cast.scene), *(("person", person) for person in listing.cast.people)]


def _groups(listings: list[Listing]) -> list[list[Listing]]:
    """Links are transitive: if A's face is on B and B's on C, all three are one group."""
    linked = DisjointSet(link for listing in listings for link in _links(listing))
    for listing in listings:
        scene, *people = _links(listing)
        for person in people:
            linked.merge(scene, person)
    groups = defaultdict(list)
    for listing in listings:
        groups[linked[_links(listing)[0]]].append(listing)
    # By name, so that the order in which files are listed does not matter.
    return sorted(groups.values(), key=lambda group: min(listing.cast.scene for listing in group))


def _strata(listings: Iterable[Listing]) -> Counter[tuple[str, int]]:
    return Counter((listing.dataset, listing.label) for listing in listings)


def _divide(groups: list[list[Listing]], shares: Shares, rng: random.Random) -> _Placed:
    """Whole groups if that gives each split half its share or more. Otherwise large groups are cut."""
    whole = sum(shares.values())
    shares = {split: share / whole for split, share in shares.items()}
    placed = _deal(groups, shares, rng)
    totals = _strata(listing for group in groups for listing in group)
    counts = {split: _strata(listings) for split, listings in placed.items()}
    starved = {
        stratum
        for stratum, total in totals.items()
        if any(counts[split][stratum] < share * total / 2 for split, share in shares.items())
    }

    def in_the_way(group: list[Listing]) -> bool:
        return len({person for listing in group for person in listing.cast.people}) >= _CUTTABLE_PEOPLE and any(
            stratum in starved and count > min(shares.values()) * totals[stratum]
            for stratum, count in _strata(group).items()
        )

    large = [listing for group in groups if in_the_way(group) for listing in group]
    if not large:
        return placed
    placed = _deal([group for group in groups if not in_the_way(group)], shares, rng)
    *smaller, largest = sorted(shares, key=shares.__getitem__)
    left = 1.0
    for split in smaller:
        piece, large = _carve(large, shares[split] / left, rng)
        placed[split] += piece
        left -= shares[split]
    placed[largest] += large
    return placed


def _deal(groups: list[list[Listing]], shares: Shares, rng: random.Random) -> _Placed:
    """Each group goes to the split that is furthest behind in its data sets and classes (Sainte-Laguë's rule)."""
    placed: _Placed = {split: [] for split in shares}
    counts: dict[Split, Counter[tuple[str, int]]] = {split: Counter() for split in shares}
    for group in sorted(rng.sample(groups, len(groups)), key=len, reverse=True):
        strata = _strata(group)
        fullness = {
            split: sum(n * (counts[split][stratum] + n / 2) for stratum, n in strata.items()) / share
            for split, share in shares.items()
        }
        split = min(fullness, key=fullness.__getitem__)
        placed[split] += group
        counts[split] += strata
    return placed


def _carve(listings: list[Listing], share: float, rng: random.Random) -> tuple[list[Listing], list[Listing]]:
    """Grows a circle of closely linked people. Returns the files wholly inside it, and those wholly outside."""
    people = sorted({person for listing in listings for person in listing.cast.people})
    rng.shuffle(people)
    circle: set[str] = set()
    inside: list[Listing] = []
    across: list[Listing] = []
    outside = listings
    while len(inside) < share * (len(inside) + len(outside)):
        ties = Counter(person for listing in across for person in listing.cast.people)
        circle.add(max((person for person in people if person not in circle), key=ties.__getitem__))
        inside = [x for x in listings if circle.issuperset(x.cast.people)]
        outside = [x for x in listings if circle.isdisjoint(x.cast.people)]
        across = [x for x in listings if not (circle.issuperset(x.cast.people) or circle.isdisjoint(x.cast.people))]
    return inside, outside
