"""Sends 40 uploads at once to a real server, and times /health meanwhile: python -m benchmarks.load VIDEO"""

import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
from tests.server import running_server

UPLOADS = 40


def main(video: Path) -> None:
    with running_server() as server, httpx.Client(base_url=server.url, timeout=None) as client:

        def upload() -> httpx.Response:
            return client.post("/predict", files={"file": video.read_bytes()})

        alone, waits_s = upload().json(), []
        with ThreadPoolExecutor(UPLOADS) as senders:
            sent = [senders.submit(upload) for _ in range(UPLOADS)]
            while not all(future.done() for future in sent):
                waits_s.append(client.get("/health").raise_for_status().elapsed.total_seconds())
                time.sleep(0.05)
    responses = [future.result() for future in sent]
    print("Statuses:", dict(Counter(response.status_code for response in responses)))
    print("Reports equal to the one sent alone:", sum(response.json() == alone for response in responses))
    print(
        f"/health, {len(waits_s)} times: median {median(waits_s) * 1000:.0f} ms, slowest {max(waits_s) * 1000:.0f} ms"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
