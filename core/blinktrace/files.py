"""Writing a file so that it is never seen half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write to, which becomes `path` if the block ends well."""
    partial = path.with_suffix(".partial")
    yield partial
    partial.replace(path)
