import random
from collections import defaultdict
from pathlib import Path

import pytest

from blinktrace_training.sources.listing import Cast, Listing
from blinktrace_training.splits import split_by_people
from tests.data.layouts import counts


def video(*people):
    name = "_".join(map(str, people))
    return Listing(Path(name), len(people) - 1, "set", "m", Cast(tuple(map(str, people)), str(people[0])))


def split_of(listings, **options):
    return {item.path: item.split for item in split_by_people(listings, **options).items}


@pytest.mark.parametrize("seed", range(30))
def test_no_person_lies_in_two_splits(seed):
    rng = random.Random(seed)
    people = range(rng.randint(2, 60))
    swaps = {tuple(rng.sample(people, 2)) for _ in range(rng.randint(1, 200))}
    listings = [video(person) for person in people] + [video(*swap) for swap in sorted(swaps)]
    division = split_by_people(listings, seed=seed)
    splits_of = defaultdict(set)
    for item in division.items:
        for name in (*item.path.split("_"), item.group):
            splits_of[name].add(item.split)
    assert all(len(splits) == 1 for splits in splits_of.values())
    assert len(division.items) + len(division.straddling) == len(listings)
    assert all(len({min(splits_of[p]) for p in item.path.split("_")}) == 2 for item in division.straddling)
    assert split_of(rng.sample(listings, len(listings)), seed=seed) == split_of(listings, seed=seed)


def test_links_are_transitive():
    assert len({item.group for item in split_by_people([video(1, 2), video(3, 2), video(3, 4), video(4)]).items}) == 1


def test_the_shares_and_the_seed_decide():
    listings = [video(i) for i in range(100)] + [video(i, i) for i in range(100)]
    items = split_by_people(listings).items
    assert [counts(items)[split, 1] for split in ("train", "val", "test")] == [70, 15, 15]
    assert split_of(listings, seed=1) != split_of(listings, seed=2)
    assert set(split_of(listings, shares={"train": 0, "val": 0, "test": 100}).values()) == {"test"}
