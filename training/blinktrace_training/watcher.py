"""How long-running work tells its user what is happening, without knowing about terminals."""

from contextlib import AbstractContextManager, nullcontext
from typing import Protocol, Self


class Bar(Protocol):
    def advance(self) -> None: ...


class Watcher(Protocol):
    def note(self, text: str) -> None: ...
    def progress_bar(self, description: str, total: float) -> AbstractContextManager[Bar]: ...


class _Nobody:
    def note(self, text: str) -> None:
        pass

    def progress_bar(self, description: str, total: float) -> AbstractContextManager[Self]:
        return nullcontext(self)

    def advance(self) -> None:
        pass


NOBODY: Watcher = _Nobody()
