"""Tells whether the face in a video is a deepfake, and shows why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from blinktrace.analysis import Analyzer
    from blinktrace.blinks import detect_blinks
    from blinktrace.errors import BlinktraceError
    from blinktrace.limits import Limits
    from blinktrace.report import Blink, Report

__all__ = ["Analyzer", "Blink", "BlinktraceError", "Limits", "Report", "detect_blinks"]
_HOMES = dict(zip(__all__, ["analysis", "report", "errors", "limits", "report", "blinks"], strict=True))


def __getattr__(name: str) -> Any:
    # On demand, so that importing one module does not load torch, MediaPipe and FFmpeg.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
