"""Times the library, the command and a folder: python -m benchmarks.interfaces SHORT_VIDEO [OTHER_VIDEO...]"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests.server import BLINKTRACE

from blinktrace import Analyzer

_FOLDER_VIDEOS = 16


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_s(*arguments: str | Path) -> float:
    return seconds(partial(subprocess.run, [*BLINKTRACE, *arguments], check=True, capture_output=True))


def main(videos: list[Path]) -> None:
    print(f"--help: {command_s('--help'):.2f} s")
    print(f"analyze {videos[0].name}, cold: {command_s('analyze', videos[0]):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for number in range(_FOLDER_VIDEOS):
            shutil.copy(videos[0], Path(folder, f"{number}{videos[0].suffix}"))
        took_s = command_s("analyze", folder, "--csv", Path(folder, "results.csv"))
    print(f"A folder of {_FOLDER_VIDEOS}, start-up included: {60 * _FOLDER_VIDEOS / took_s:.0f} videos a minute")
    analyzer = Analyzer()
    analyzer.warm_up()
    for video in videos:
        print(f"Library, {video.name}: {seconds(partial(analyzer.analyze, video)):.2f} s")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
