"""The project's .venv."""

import os
import sys

from launcher.processes import ROOT, Command, run, say
from launcher.stamps import Stamp

VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_INSTALL: Command = [PYTHON, "-m", "pip", "install", "--no-deps", "--no-compile", "--disable-pip-version-check"]


def set_up_python() -> None:
    # Compiling every package would take longer than installing it. So only what is imported is compiled, on first
    # use, and that has to be kept: otherwise each process would compile torch again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    lock = Stamp(VENV / "lock.stamp", [ROOT / "requirements.txt"])
    # An editable install holds the checkout's path, so it is redone when the folder has moved.
    project = Stamp(VENV / "project.stamp", [ROOT / "pyproject.toml"], extra=str(ROOT))

    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        say("Making .venv")
        run(
            [sys.executable, "-m", "venv", "--clear", VENV],
            otherwise="Could not make .venv. On Debian or Ubuntu, install python3-venv and run this again.",
        )
    if not lock.current:
        say("Installing the Python packages. The first time, this takes a few minutes and up to 7 GB of disk.")
        run(
            [*_INSTALL, "--requirement", "requirements.txt"],
            otherwise="Could not install the Python packages. Check the network and the disk, and run this again.",
        )
        lock.write()
    if not project.current:
        say("Installing blinktrace")
        run(
            [*_INSTALL, "--quiet", "--no-build-isolation", "--editable", "."],
            otherwise="Could not install blinktrace into .venv. Delete .venv and run this again.",
        )
        project.write()
