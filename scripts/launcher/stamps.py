"""Remembers which inputs a step was last finished with, so that it is skipped until they change."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


class Stamp:
    """Kept inside the step's own output, so that deleting the output forgets the step."""

    def __init__(self, path: Path, inputs: Iterable[Path], extra: str = "") -> None:
        self._path = path
        digest = hashlib.sha256(extra.encode(errors="replace"))
        for file in sorted(inputs):
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        self._digest = digest.hexdigest()

    @property
    def current(self) -> bool:
        return self._path.is_file() and self._path.read_text() == self._digest

    def write(self) -> None:
        self._path.write_text(self._digest)
