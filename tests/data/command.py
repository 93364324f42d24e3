import os
import subprocess

from tests.server import BLINKTRACE


def run(*arguments, **environment):
    command = [*BLINKTRACE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=600)
