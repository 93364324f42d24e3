"""Small jobs for the tests of the workers. They live here because a worker must be able to import them."""

import os
import signal
import time
from pathlib import Path

from blinktrace.errors import CheckpointError, NoFaceError


def note_setup(folder):
    Path(folder, f"setup-{os.getpid()}").touch()
    return Path(folder)


def fail_setup():
    raise CheckpointError("No model.")


def act(folder, item, heartbeat):
    """Does what a text item names, and squares a number."""
    match item:
        case "refuse":
            raise NoFaceError("Nobody there.")
        case "bug":
            raise KeyError("/a/private/path")
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "crash once" if not (folder / "crashed").exists():
            (folder / "crashed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(600)
        case "slow" | "endless":
            for step in range(30 if item == "slow" else 6000):
                heartbeat(step)
                time.sleep(0.1)
        case "print":
            print("noise", flush=True)
        case "pid":
            return os.getpid()
        case int():
            return item**2
    return "done"
