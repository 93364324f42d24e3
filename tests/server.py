"""Starts a real `blinktrace serve` on a free loopback port."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

BLINKTRACE = (sys.executable, "-m", "blinktrace_cli")


def wait_until(condition, timeout_s=120):
    """Returns the condition's first true value."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"Still not true after {timeout_s} s"
        time.sleep(0.05)
    return value


def has_ended(process):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen
    log_path: Path
    temp_dir: Path

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def log(self):
        return self.log_path.read_text(errors="replace")

    def requests(self):
        """The request log so far, as dictionaries."""
        return [json.loads(line) for line in re.findall(r'^\S+ \S+ (\{"id".*\})$', self.log(), re.MULTILINE)]

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def uploads(self):
        """Files in the temporary folder, and those without a name there that the server holds open."""
        held = []
        for link in Path(f"/proc/{self.process.pid}/fd").glob("*"):
            target = os.path.realpath(link)
            held += [target] if target.startswith(str(self.temp_dir)) else []
        return held + [str(path) for path in self.temp_dir.iterdir()]


@contextmanager
def running_server(*arguments, **settings):
    """Yields a `Server` with its model loaded. `queue_size=0` sets BLINKTRACE_QUEUE_SIZE, and so on."""
    with tempfile.TemporaryDirectory() as folder:
        log_path, temp_dir = Path(folder, "log"), Path(folder, "uploads").resolve()
        temp_dir.mkdir()
        env = {name: value for name, value in os.environ.items() if not name.startswith("BLINKTRACE_")}
        env |= {
            f"BLINKTRACE_{name.upper()}": str(value) for name, value in {"upload_dir": temp_dir, **settings}.items()
        }
        with log_path.open("ab") as log:
            process = subprocess.Popen(
                [*BLINKTRACE, "serve", "--port", "0", *map(str, arguments)], env=env, stdout=log, stderr=log
            )

        def address():
            text = log_path.read_text(errors="replace")
            assert process.poll() is None, f"The server stopped:\n{text}"
            return re.search(r"Serving on (\S+)\n", text)

        try:
            yield Server(wait_until(address, 300)[1], process, log_path, temp_dir)
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
