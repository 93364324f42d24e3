"""Reads the JSON files that come with a data set."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from blinktrace.errors import DataError

_T = TypeVar("_T")


def read_json(path: Path, shape: type[_T], expected: str) -> _T:
    try:
        return TypeAdapter(shape).validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DataError(f"{path} cannot be read ({error.strerror}). It should be {expected}.") from error
    except (ValidationError, UnicodeDecodeError) as error:
        raise DataError(f"{path} is not {expected}. Download it again.") from error
