"""How length changes time, memory, the report's size and the score of a real video.

    python -m benchmarks.length REAL_VIDEO MINUTES...

The video is looped without re-encoding, and each length goes to a fresh server.
"""

import sys
import tempfile
import time
from pathlib import Path

import av
import httpx
from tests.server import running_server

from benchmarks.speed import peak_mb


def loop_video(source: Path, target: Path, seconds: float) -> None:
    with av.open(source) as original, av.open(target, "w") as output:
        stream = output.add_stream_from_template(original.streams.video[0])
        packets = [(bytes(p), p.pts or 0, p.dts or 0, p.is_keyframe) for p in original.demux(video=0) if p.size]
        time_base = original.streams.video[0].time_base
        assert time_base
        period = round((packets[-1][2] - packets[0][2]) * len(packets) / (len(packets) - 1))
        for turn in range(max(round(seconds / (period * time_base)), 1)):
            for data, pts, dts, is_keyframe in packets:
                packet = av.Packet(data)
                packet.pts, packet.dts, packet.is_keyframe = pts + turn * period, dts + turn * period, is_keyframe
                packet.stream, packet.time_base = stream, time_base
                output.mux(packet)


def main(source: Path, lengths_min: list[float]) -> None:
    print("| Length | `/predict` | Peak memory | Report | Fake probability |\n|---|---:|---:|---:|---:|")
    for minutes in lengths_min:
        with tempfile.TemporaryDirectory() as folder, running_server() as server:
            loop_video(source, Path(folder, "long.mp4"), 60 * minutes)
            with Path(folder, "long.mp4").open("rb") as file:
                start = time.perf_counter()
                response = httpx.post(f"{server.url}/predict", files={"file": file}, timeout=None).raise_for_status()
            print(
                f"| {minutes:g} min | {time.perf_counter() - start:.1f} s | {peak_mb(server.process.pid):.0f} MB "
                f"| {len(response.content) / 1000:.0f} kB | {response.json()['fake_probability']} |"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [float(minutes) for minutes in sys.argv[2:]])
