"""Reads settings from options and the environment, and names the one that is wrong."""

from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_settings import BaseSettings

from blinktrace.errors import BlinktraceError

S = TypeVar("S", bound=BaseSettings)


def read_settings(kind: type[S], **options: Any) -> S:
    """An option that is not None wins over its variable."""
    try:
        return kind(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"BLINKTRACE_{fault['loc'][0]}".upper()
        raise BlinktraceError(f"{name} cannot be {fault['input']!r}. {fault['msg']}.") from error
