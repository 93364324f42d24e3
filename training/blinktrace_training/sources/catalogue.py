"""From the sources that a user names to the items to prepare: read, split by people, then take a part."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from blinktrace.errors import DataError
from blinktrace_training.cache import Skipped
from blinktrace_training.items import SPLITS, Item
from blinktrace_training.sources import faceforensics, selection
from blinktrace_training.sources.hub import HubArchive, repo_of
from blinktrace_training.sources.layouts import read_local
from blinktrace_training.sources.listing import Listing, Source
from blinktrace_training.splits import DEFAULT_SHARES, Shares, split_by_people

# The whole zip is 17.9 GB, so unless told otherwise the hub gives what the research plan asks for.
_HUB_PER_CLASS = 200
_HUB_METHODS = ("Deepfakes",)


@dataclass(frozen=True)
class Choice:
    """Which files to take, and how to split them."""

    shares: Shares = field(default_factory=DEFAULT_SHARES.copy)
    seed: int = 0
    per_class: int | None = None  # from each source
    methods: Sequence[str] = ()
    official_splits: Path | None = None
    resplit: bool = False  # ignore the splits that the sources give


@dataclass(frozen=True)
class Catalogue:
    items: list[Item]
    left_out: list[Skipped]  # these belong to no split, so they are not part of the cache
    notes: list[str]
    archives: list[HubArchive]


def catalogue(names: Sequence[str], choice: Choice, downloads: Path) -> Catalogue:
    if choice.official_splits and not choice.official_splits.is_dir():
        raise DataError(f"{choice.official_splits} is not a folder. Name the folder that holds the split files.")
    archives = {name: HubArchive(repo, downloads) for name in names if (repo := repo_of(name))}
    sources = {name: _read(name, archives.get(name), choice) for name in names}
    listings = _each_once([listing for source in sources.values() for listing in source.listings])
    division = split_by_people(listings, choice.shares, choice.seed)

    offered = {item.method for item in division.items if item.label}
    if unknown := [name for name in choice.methods if name.lower() not in map(str.lower, offered)]:
        raise DataError(f"No fake has the method {unknown[0]!r}. Choose from: {', '.join(sorted(offered))}.")
    notes = [note for source in sources.values() for note in source.notes]
    taken: set[Item] = set()
    for name, source in sources.items():
        methods, count = choice.methods, choice.per_class
        if name in archives:
            methods, count = methods or _HUB_METHODS, count or _HUB_PER_CLASS
            notes.append(f"{name}: up to {count} reals and {count} fakes ({', '.join(methods)}), kept in {downloads}.")
        paths = {str(listing.path) for listing in source.listings}
        own = selection.of_methods([item for item in division.items if item.path in paths], methods)
        taken.update(selection.per_class(own, count, choice.seed) if count else own)

    items = [item for item in division.items if item in taken]
    reason = "Its people lie in different splits, so it would leak from one to another."
    left_out = [Skipped(item, "people_in_two_splits", reason) for item in division.straddling]
    return Catalogue(items, left_out, notes + _shared_people(listings, items), list(archives.values()))


def _read(name: str, archive: HubArchive | None, choice: Choice) -> Source:
    root = Path(name).expanduser().resolve()
    source = archive.read() if archive else read_local(root, choice.official_splits)
    if not source.listings:
        raise DataError(f"{name} holds no videos or stills.")
    listings, notes = source.listings, list(source.notes)
    if choice.resplit:
        return Source([replace(listing, splits=SPLITS) for listing in listings], notes)
    if any(listing.cast.scene.startswith("ffpp:") and listing.splits == SPLITS for listing in listings):
        folders = [choice.official_splits, root / "splits", root]
        if folder := next((path for path in folders if path and faceforensics.has_official_split(path)), None):
            listings = faceforensics.with_official_split(listings, folder)
        elif archive or (root.is_dir() and faceforensics.matches(root)):
            notes.append(f"{name} is split by people. For FaceForensics++'s official split, give --official-splits.")
    if any(listing.splits == ("train", "val") for listing in listings):
        notes.append(f"{name} has no val split, so some of its training people are set aside as one.")
    return Source(listings, notes)


def _each_once(listings: list[Listing]) -> list[Listing]:
    first: dict[Path, Listing] = {}
    for listing in listings:
        known = first.setdefault(listing.path, listing)
        if (known.label, known.splits) != (listing.label, listing.splits):
            raise DataError(f"{listing.path} is listed twice, with different labels or splits. Keep one.")
    return list(first.values())


def _shared_people(listings: list[Listing], items: list[Item]) -> list[str]:
    people_in = {str(listing.path): listing.cast.people for listing in listings}
    splits_of = defaultdict(set)
    for item in items:
        for person in people_in[item.path]:
            splits_of[person].add(item.split)
    if not (shared := sorted(person for person, splits in splits_of.items() if len(splits) > 1)):
        return []
    return [
        f"The given splits put the same people in more than one split ({len(shared)}, such as {shared[0]}), "
        "which flatters test figures. --resplit splits by people instead."
    ]
