"""FaceForensics++ as its download script lays it out, and its official split."""

from dataclasses import replace
from pathlib import Path

from blinktrace_training.items import SPLITS
from blinktrace_training.sources.documents import read_json
from blinktrace_training.sources.listing import REAL_METHOD, Listing, Source, media_files
from blinktrace_training.sources.names import cast_of

_LABELS = {"original_sequences": 0, "manipulated_sequences": 1}
_COMPRESSIONS = ("raw", "c0", "c23", "c40")  # beside them lie `masks`, which are videos too
_ACTOR_FOLDERS = ("actors", "DeepFakeDetection")


def matches(root: Path) -> bool:
    return any((root / name).is_dir() for name in _LABELS)


def read(root: Path) -> Source:
    return Source(
        [
            listing(path, label, videos.parent.parent.name, compression)
            for name, label in _LABELS.items()
            for compression in _COMPRESSIONS
            for videos in sorted((root / name).glob(f"*/{compression}/videos"))
            for path in media_files(videos)
        ]
    )


def listing(path: Path, label: int, folder: str, compression: str) -> Listing:
    """Google and Jigsaw's actors come in the same download, but are a data set of their own."""
    dataset = "dfd" if folder in _ACTOR_FOLDERS else "ffpp"
    return Listing(path, label, dataset, folder if label else REAL_METHOD, cast_of(path.stem, dataset), compression)


def has_official_split(folder: Path) -> bool:
    return any((folder / f"{split}.json").exists() for split in SPLITS)


def with_official_split(listings: list[Listing], folder: Path) -> list[Listing]:
    """`folder` holds train.json, val.json and test.json: the pairs of videos whose faces were exchanged."""
    official = {
        f"ffpp:{video}": (split, tuple(f"ffpp:{member}" for member in pair))
        for split in SPLITS
        for pair in read_json(folder / f"{split}.json", list[tuple[str, str]], "a FaceForensics++ list of pairs")
        for video in pair
    }

    def placed(listing: Listing) -> Listing:
        if listing.cast.scene not in official:
            return listing
        split, pair = official[listing.cast.scene]
        return replace(listing, cast=replace(listing.cast, people=pair), splits=(split,))

    return [placed(listing) for listing in listings]
