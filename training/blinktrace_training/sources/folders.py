"""`real/` and `fake/` folders, by themselves or inside `train/`, `val/` and `test/`."""

from pathlib import Path

from blinktrace_training.items import Split
from blinktrace_training.sources.listing import (
    REAL_METHOD,
    SPLIT_NAMES,
    Listing,
    Source,
    allowed_splits,
    media_files,
    subfolders,
)
from blinktrace_training.sources.names import cast_of

_LABELS = {"real": 0, "fake": 1}


def matches(root: Path) -> bool:
    return bool(_class_folders(root))


def read(root: Path) -> Source:
    folders = _class_folders(root)
    files = [(path, folder, label, split) for folder, label, split in folders for path in media_files(folder)]
    real_stems = {path.stem for path, _, label, _ in files if not label}
    given = {split for _, _, split in folders}
    listings = []
    for path, folder, label, split in files:
        *inside, _ = path.relative_to(folder).parts
        method = (inside[0] if inside else "unknown") if label else REAL_METHOD
        cast = cast_of(path.stem, root.name, real_stems if label else ())
        listings.append(Listing(path, label, root.name, method, cast, splits=allowed_splits(split, given)))

    real_people = {person for listing in listings if not listing.label for person in listing.cast.people}
    if real_people and None in given and not any(x.label and real_people & set(x.cast.people) for x in listings):
        note = (
            f"{root.name}: no fake's name includes a real video's, so each file counts as a different person. "
            "If people recur, list the files in a manifest with a `group` column."
        )
        return Source(listings, [note])
    return Source(listings)


def _class_folders(root: Path) -> list[tuple[Path, int, Split | None]]:
    parents = [(root, None), *((path, SPLIT_NAMES[n]) for n, path in subfolders(root).items() if n in SPLIT_NAMES)]
    return [
        (folder, _LABELS[name], split)
        for parent, split in parents
        for name, folder in subfolders(parent).items()
        if name in _LABELS
    ]
