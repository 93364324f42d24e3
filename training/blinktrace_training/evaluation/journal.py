"""Keeps each measurement as it is made, so that a second run, or a killed one, repeats nothing."""

import hashlib
import json
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from blinktrace_training.items import Item


class Journal:
    """A measurement holds for one checkpoint, one version of blinktrace, and one state of the video's file."""

    def __init__(self, path: Path, checkpoint_sha256: str) -> None:
        self._path = path
        self._scope = (checkpoint_sha256, version("blinktrace"))
        self._values: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path.exists() else []:
            with suppress(ValueError):  # a kill may have cut a line short
                key, value = json.loads(line)
                self._values[key] = value

    def get(self, item: Item, measurement: str) -> Any:
        return self._values.get(self._key(item, measurement))

    def put(self, item: Item, measurement: str, value: object) -> None:
        key = self._key(item, measurement)
        self._values[key] = to_jsonable_python(value)
        with self._path.open("a") as file:
            file.write("\n" + json.dumps([key, self._values[key]]))

    def _key(self, item: Item, measurement: str) -> str:
        state = None
        with suppress(OSError):
            stat = Path(item.path).stat()
            state = (stat.st_size, stat.st_mtime_ns)
        return hashlib.sha256(repr((self._scope, item.path, item.label, state, measurement)).encode()).hexdigest()
