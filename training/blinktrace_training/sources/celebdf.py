"""Celeb-DF v2. Its only official split is a list of test videos."""

from pathlib import Path

from blinktrace.errors import DataError
from blinktrace_training.items import SPLITS
from blinktrace_training.sources.listing import REAL_METHOD, Listing, Source, media_files
from blinktrace_training.sources.names import cast_of

TEST_LIST = "List_of_testing_videos.txt"
_LABELS = {"Celeb-real": 0, "YouTube-real": 0, "Celeb-synthesis": 1}


def matches(root: Path) -> bool:
    return any((root / name).is_dir() for name in _LABELS)


def read(root: Path, official_splits: Path | None) -> Source:
    lists = [folder / TEST_LIST for folder in (official_splits, root) if folder and (folder / TEST_LIST).exists()]
    tested = _test_videos(lists[0]) if lists else set()
    listings = [
        Listing(
            path,
            label,
            "celebdf",
            name if label else REAL_METHOD,
            cast_of(path.stem, "celebdf"),
            splits=("test",) if f"{name}/{path.name}" in tested else ("train", "val") if tested else SPLITS,
        )
        for name, label in _LABELS.items()
        if (root / name).is_dir()
        for path in media_files(root / name)
    ]
    if not tested:
        return Source(listings, [f"{root.name} has no {TEST_LIST}, so it is split by people, not officially."])
    absent = len(tested) - sum(listing.splits == ("test",) for listing in listings)
    return Source(
        listings, [f"{absent} of the {len(tested)} official test videos are not in {root}."] if absent else []
    )


def _test_videos(path: Path) -> set[str]:
    videos = set()
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        if not line.strip():
            continue
        is_real, *rest = line.replace("\\", "/").split()
        label = _LABELS.get(rest[0].partition("/")[0]) if len(rest) == 1 else None
        if label is None or is_real != str(1 - label):  # in this list 1 means real
            raise DataError(
                f"{path}, line {number}: expected a line such as '1 Celeb-real/id0_0001.mp4' (1 is real) "
                f"or '0 Celeb-synthesis/id1_id0_0007.mp4', not {line!r}."
            )
        videos.add(rest[0])
    return videos
