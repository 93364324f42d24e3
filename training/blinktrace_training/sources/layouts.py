"""Recognises the layout of a file or folder."""

from pathlib import Path

from blinktrace.errors import DataError
from blinktrace.suffixes import VIDEO_SUFFIXES
from blinktrace_training.sources import celebdf, dfdc, faceforensics, folders, manifest
from blinktrace_training.sources.listing import Source

_LAYOUTS = (
    "Give a CSV manifest, a folder that holds real/ and fake/, the top folder of FaceForensics++, Celeb-DF v2 "
    "or DFDC, or hf:bitmind/FaceForensicsC23."
)


def read_local(path: Path, official_splits: Path | None) -> Source:
    if not path.exists():
        raise DataError(f"{path} does not exist. {_LAYOUTS}")
    if path.is_file():
        if path.suffix.lower() in (".zip", *VIDEO_SUFFIXES):
            raise DataError(f"{path} is a video or an archive, not a data set. {_LAYOUTS}")
        return manifest.read(path)
    if faceforensics.matches(path):
        return faceforensics.read(path)
    if celebdf.matches(path):
        return celebdf.read(path, official_splits)
    if folders.matches(path):
        return folders.read(path)
    if dfdc.matches(path):
        return dfdc.read(path)
    raise DataError(f"{path} is in no known layout. {_LAYOUTS}")
