"""Writes a video again with its pictures altered. They stay in YUV, so that nothing else about them changes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from blinktrace.frame import Frame
from blinktrace.video import Video

Alteration = Callable[[np.ndarray, float], np.ndarray]  # a picture (H, W, YUV) and its time in seconds
RGB_TO_YUV = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])  # BT.601
_CLOCK = Fraction(1, 90_000)
_BT601, _LIMITED_RANGE = 6, 1  # FFmpeg's numbers


@dataclass(frozen=True)
class Encoding:
    codec: str = "libx264"
    suffix: str = ".mp4"
    options: dict[str, str] = field(default_factory=dict)


def h264(crf: int, **options: str) -> Encoding:
    return Encoding(options={"crf": str(crf), "preset": "veryfast", **options})


def reencode(source: str, stem: Path, alter: Alteration, encoding: Encoding) -> Path:
    """Every frame keeps its time. The result is upright, with square pixels."""
    target = stem.with_suffix(encoding.suffix)
    with Video(source) as video, av.open(str(target), "w") as container:
        stream = None
        for frame in video.frames():
            picture = alter(_picture(frame), frame.time_s)
            even = picture[: len(picture) // 2 * 2, : picture.shape[1] // 2 * 2]
            stored = av.VideoFrame.from_ndarray(np.ascontiguousarray(even.transpose(2, 0, 1)), format="yuv444p")
            stored.pts, stored.time_base = round(frame.time_s / _CLOCK), _CLOCK
            stored.colorspace, stored.color_range = _BT601, _LIMITED_RANGE
            stream = stream or _add_stream(container, encoding, stored, frame.stored.color_trc)
            container.mux(stream.encode(stored))
        container.mux(stream.encode() if stream else [])
    return target


def _picture(frame: Frame) -> np.ndarray:
    ranges = {"src_color_range": frame.stored.color_range, "dst_color_range": _LIMITED_RANGE}
    stored = frame.stored.reformat(format="yuv444p", dst_colorspace="ITU601", threads=1, **ranges)
    picture = cv2.merge(list(stored.to_ndarray()))
    picture = np.ascontiguousarray(np.rot90(picture[::-1] if frame.flipped else picture, frame.quarter_turns))
    return picture if picture.shape[1::-1] == frame.size else cv2.resize(picture, frame.size)


def _add_stream(
    container: av.container.OutputContainer, encoding: Encoding, first: av.VideoFrame, transfer: int
) -> av.VideoStream:
    stream = container.add_stream(encoding.codec, 30, dict(encoding.options))
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height, stream.pix_fmt = first.width, first.height, "yuv420p"
    context = stream.codec_context
    context.time_base, context.thread_count = _CLOCK, 1  # with more threads the output would depend on the machine
    context.colorspace, context.color_range, context.color_trc = _BT601, _LIMITED_RANGE, transfer
    return stream
