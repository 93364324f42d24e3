"""Times warm /predict, overlays included, beside the plain pipeline in the same run.

python -m benchmarks.speed ../shared/tools/plain_pipeline.py ../shared/corpus/timing/*.mp4
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import httpx
import psutil
from tests.server import running_server

_REPEATS = 5


def predict_s(client: httpx.Client, video: Path) -> float:
    with video.open("rb") as file:
        start = time.perf_counter()
        response = client.post("/predict", files={"file": file})
    seconds = time.perf_counter() - start
    response.raise_for_status()
    return seconds


def peak_mb(pid: int) -> float:
    """The high-water marks of a process and its children, summed. Linux only."""
    server = psutil.Process(pid)
    statuses = [Path(f"/proc/{process.pid}/status").read_text() for process in (server, *server.children(True))]
    return sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) / 1024


def main(plain_pipeline: str, videos: list[Path]) -> None:
    plain = subprocess.run([sys.executable, plain_pipeline, *videos], capture_output=True, check=True).stdout
    print("| Video | Plain pipeline | `/predict` | Ratio |\n|---|---:|---:|---:|")
    with running_server() as server, httpx.Client(base_url=server.url, timeout=None) as client:
        for video, line in zip(videos, plain.splitlines(), strict=True):
            ours_s = median(predict_s(client, video) for _ in range(_REPEATS))
            plain_s = json.loads(line)["seconds"]
            print(f"| {video.name} | {plain_s:.2f} s | {ours_s:.2f} s | {plain_s / ours_s:.1f} |")
        print(f"\nThe server's peak memory: {peak_mb(server.process.pid):.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1], [Path(name) for name in sys.argv[2:]])
