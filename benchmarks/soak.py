"""Sends 500 mixed requests to a real server and shows whether memory, open files and uploads stay flat.

From the checkout, on Linux:  .venv/bin/python -m benchmarks.soak
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, fields
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from tests.api import client
from tests.server import Server, running_server, wait_until
from tests.videos import portrait_frames, write_video


@dataclass(frozen=True)
class Reading:
    """Of the server and its workers together."""

    requests: int
    memory_mb: int
    open_files: int
    uploads: int


def soak(server: Server, face_video: Path, no_face_video: Path, requests: int, every: int) -> Iterator[Reading]:
    """A reading after each `every` requests. Raises if one of them gets the wrong answer."""
    for count, send in zip(range(1, requests + 1), cycle(_mix(server, face_video, no_face_video))):
        send()
        if count % every == 0:
            yield _read(server, count)


def _mix(server: Server, face_video: Path, no_face_video: Path) -> list[Callable[[], None]]:
    def expect(status: int, video: Path | bytes, route: str = "/predict") -> Callable[[], None]:
        def send() -> None:
            response = client.predict(server, video, route)
            assert response.status_code == status, response.text

        return send

    def cancel_analysis() -> None:
        with client.streaming(server, face_video) as events:
            client.until_analysing(events)

    def abandon_upload() -> None:
        with client.open_post(server, client.HEAD + bytes(200_000), length=10**6):
            pass

    def overstate_size() -> None:
        with client.open_post(server, b"", length=10**13) as connection:
            assert client.answer(connection).status_code == 413

    return [
        cancel_analysis,
        abandon_upload,
        overstate_size,
        expect(400, b""),
        expect(415, b"no video " * 100_000),
        expect(422, face_video.read_bytes()[:40]),
        expect(422, no_face_video),
        expect(404, b"", "/nothing"),
        expect(200, face_video, "/predict/stream"),
        expect(200, face_video),
    ]


def _read(server: Server, requests: int) -> Reading:
    api = psutil.Process(server.process.pid)
    wait_until(lambda: all(connection.status == "LISTEN" for connection in api.net_connections()), 60)
    processes = [api, *server.workers()]
    memory_mb = sum(process.memory_info().rss for process in processes) // 2**20
    return Reading(requests, memory_mb, sum(process.num_fds() for process in processes), len(server.uploads()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=500)
    parser.add_argument("--video", type=Path, help="a video with a face; by default, two seconds of a portrait")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, running_server() as server:
        face_video, no_face_video = options.video or Path(folder, "face.mp4"), Path(folder, "grey.mp4")
        if options.video is None:
            write_video(face_video, portrait_frames(2, fps=10), fps=10)
        write_video(no_face_video, [np.full((120, 160, 3), 128, np.uint8)] * 10, fps=10)
        print(*(f"{field.name:>12}" for field in fields(Reading)))
        for reading in soak(server, face_video, no_face_video, options.requests, every=50):
            print(*(f"{value:12}" for value in astuple(reading)), flush=True)


if __name__ == "__main__":
    main()
