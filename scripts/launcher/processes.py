"""Child processes that never outlive the script."""

import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_GRACE_S = 20  # longer than the server takes to finish or cancel its work

Command = Sequence[str | Path]


class SetupError(Exception):
    """The message says what went wrong and what to do."""


def say(message: str) -> None:
    print(message, flush=True)


@contextmanager
def plain_exits() -> Iterator[None]:
    """Ends with one line for a SetupError, and unwinds on a kill or a closed terminal as on Ctrl-C."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # ignored under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        yield
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def running(command: Command, cwd: Path | None = None) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(command, cwd=cwd)
    try:
        yield process
    finally:
        try:
            process.terminate()
            process.wait(_GRACE_S)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            process.kill()
            process.wait()


def run(command: Command, *, otherwise: str, cwd: Path = ROOT) -> None:
    with running(command, cwd) as process:
        if process.wait() != 0:
            raise SetupError(otherwise)
