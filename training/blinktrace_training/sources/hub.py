"""FaceForensics++ as one zip in a Hugging Face data set, of which only the wanted videos are downloaded."""

import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from blinktrace.errors import DataError
from blinktrace.files import replacing
from blinktrace.suffixes import VIDEO_SUFFIXES
from blinktrace_training.sources import faceforensics
from blinktrace_training.sources.listing import Listing, Source

PLAN_DATASET = "bitmind/FaceForensicsC23"
_PREFIXES = ("hf://datasets/", "https://huggingface.co/datasets/", "hf://", "hf:")
_BLOCK_BYTES = 2**18  # each range request reads this far ahead
_COPY_BYTES = 2**24


def repo_of(source: str) -> str | None:
    """The data set that `source` names, if it names one."""
    if source == PLAN_DATASET and not Path(source).exists():
        return source
    return next((source.removeprefix(prefix).strip("/") for prefix in _PREFIXES if source.startswith(prefix)), None)


class HubArchive:
    def __init__(self, repo: str, downloads: Path) -> None:
        self._repo = repo
        self._folder = downloads / repo.replace("/", "--")
        self._members: dict[Path, str] = {}

    def read(self) -> Source:
        """Lists each video under the path that `download` will give it."""
        with self._open() as archive:
            members = sorted(archive.namelist())
        listings = []
        for member in members:
            if listing := self._listing(PurePosixPath(member)):
                self._members[listing.path] = member
                listings.append(listing)
        if not listings:
            raise DataError(f"The zip in {self._repo} has no videos under real/ or fake/METHOD/.")
        return Source(listings)

    def missing(self, paths: Iterable[Path]) -> list[Path]:
        return [path for path in paths if path in self._members and not path.exists()]

    def download(self, paths: list[Path]) -> Iterator[Path]:
        """Yields each path once its file is whole."""
        if not paths:
            return
        with self._open() as archive:
            for path in paths:
                path.parent.mkdir(parents=True, exist_ok=True)
                with (
                    replacing(path) as partial,
                    archive.open(self._members[path]) as remote,
                    partial.open("wb") as local,
                ):
                    shutil.copyfileobj(remote, local, _COPY_BYTES)
                yield path

    def _listing(self, member: PurePosixPath) -> Listing | None:
        # The local path is built from two checked names, so that no member can be written outside the folder.
        if member.suffix.lower() not in VIDEO_SUFFIXES or any(
            part.startswith(".") or "\\" in part or ":" in part for part in member.parts
        ):
            return None
        folder = member.parent
        if folder.name.lower() == "real":
            return faceforensics.listing(self._folder / "real" / member.name, 0, folder.name, "c23")
        if folder.parent.name.lower() == "fake":
            return faceforensics.listing(self._folder / "fake" / folder.name / member.name, 1, folder.name, "c23")
        return None

    @contextmanager
    def _open(self) -> Iterator[zipfile.ZipFile]:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            from datasets.data_files import resolve_pattern
            from huggingface_hub import HfFileSystem
            from huggingface_hub.utils import httpx
        except ImportError as error:
            raise DataError("Reading from the hub needs `pip install datasets huggingface-hub`.") from error
        try:
            address, *others = resolve_pattern("*.zip", f"hf://datasets/{self._repo}")
            if others:
                raise DataError(f"{self._repo} holds several zip files. Download them, and prepare the folder.")
            with HfFileSystem().open(address, block_size=_BLOCK_BYTES) as file, zipfile.ZipFile(file) as archive:
                yield archive
        except FileNotFoundError as error:
            raise DataError(
                f"The hub has no data set {self._repo} with a zip file. If it is gated, run `hf auth login`."
            ) from error
        except (OSError, ValueError, httpx.HTTPError, zipfile.BadZipFile) as error:
            raise DataError(
                f"{self._repo} could not be downloaded ({error}). Check the network and the free disk space, "
                "then run the command again: it keeps what it has."
            ) from error
