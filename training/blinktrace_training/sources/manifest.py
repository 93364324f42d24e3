"""A CSV manifest: a row for each video or still."""

import re
from pathlib import Path

from blinktrace_training.items import Split
from blinktrace_training.sources.listing import REAL_METHOD, SPLIT_NAMES, Cast, Listing, Source, allowed_splits
from blinktrace_training.sources.names import cast_of
from blinktrace_training.sources.sheet import Row, read_sheet

_LABELS = {"real": 0, "0": 0, "fake": 1, "1": 1}
_NUMBER_FORMAT = re.compile(r"(?<=\d)([.,]0+)?(e\+0+)?$")  # as in 1.0, 1,00 and 1E+00


def read(path: Path) -> Source:
    rows = read_sheet(path, required=("label",))
    real_stems = {row.file.stem for row in rows if not label_of(row)}
    given = {_split(row) for row in rows}
    listings = [_listing(row, real_stems, given) for row in rows]
    notes = []
    if any(row.cells["label"][0].isdigit() for row in rows):
        notes.append(f"{path.name}: label 1 is read as fake, and 0 as real.")
    if not any(row.cells.get("group") for row in rows):
        notes.append(f"{path.name} has no `group` column, so people are told apart by scene and file name alone.")
    return Source(listings, notes)


def label_of(row: Row) -> int:
    if (label := _LABELS.get(_NUMBER_FORMAT.sub("", row.cells["label"].lower()))) is None:
        raise row.error(f"the label is {row.cells['label']!r}. Write real or fake, or delete the row.")
    return label


def _split(row: Row) -> Split | None:
    name = row.cells.get("split", "")
    if name and name.lower() not in SPLIT_NAMES:
        raise row.error(f"the split is {name!r}. Write train, val or test, or leave it blank.")
    return SPLIT_NAMES.get(name.lower())


def _listing(row: Row, real_stems: set[str], given: set[Split | None]) -> Listing:
    label, cell = label_of(row), row.cells.get
    dataset = cell("dataset") or row.sheet.stem
    named = cast_of(row.file.stem, dataset, real_stems if label else ())
    people = (cell("group", ""),) if cell("group") else named.people
    # A guessed scene must not join groups that the manifest keeps apart.
    scene = cell("scene") or (f"{people[0]}/{named.scene}" if cell("group") else named.scene)
    return Listing(
        row.sheet.parent / row.file,
        label,
        dataset,
        cell("method") or ("unknown" if label else REAL_METHOD),
        Cast(people, scene),
        cell("compression", ""),
        allowed_splits(_split(row), given),
    )
