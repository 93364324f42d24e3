"""Opens a video file and streams its frames, timed by their timestamps."""

import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import av
import av.filter
import numpy as np
from av.stream import Disposition

from blinktrace.errors import DamagedVideoError, EmptyFileError, FileUnreadableError, NotAVideoError
from blinktrace.frame import Frame
from blinktrace.limits import Limits

# Only formats that hold their own pictures: a playlist would make FFmpeg open other files.
_CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,flv,swf,asf,wtv,rm,ogg,nut,mxf,dv,ivf,gif,apng,mpegvideo,m4v,h264,hevc,yuv4mpegpipe"
)
_MAX_JUMP_S = 10.0
_CUT_SHORT = "The video is cut short or damaged. Export or copy it again."
_PHOTO = "The file is a picture, not a video. Send a video of at least two seconds."


class Video:
    """An open video. `duration_s` and `damaged` describe what `frames` has read so far."""

    def __init__(self, path: str | os.PathLike[str], limits: Limits | None = None, threads: int = 1) -> None:
        self._limits = limits or Limits()
        self.duration_s = 0.0
        self.damaged = False
        with ExitStack() as opened:
            self._container = _open(Path(path), self._limits, opened)
            self._stream = self._pick_stream()
            self.stated_duration_s = self._stated_duration_s()
            self._limits.check_resolution(self._stream.width, self._stream.height)
            self._limits.check_duration(self.stated_duration_s or 0)
            self._opened = opened.pop_all()
        self._stream.thread_type = "AUTO"
        self._stream.codec_context.thread_count = threads

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def frames(self) -> Iterator[Frame]:
        """Every picture in order. Time starts at zero and always rises."""
        aspect = float(self._stream.sample_aspect_ratio or 1)
        aspect = aspect if 0.25 <= aspect <= 4 else 1.0
        period_s = 1 / min(max(float(self._stream.guessed_rate or 30), 1), 120)
        # MPEG streams may restart their clock where recordings were joined; elsewhere a jump is a held picture.
        clock_may_jump = self._container.format.name in ("mpegts", "mpeg")
        tick_s = float(self._stream.time_base or period_s)
        count, time_s, clock_s = 0, 0.0, 0.0
        for stored in _deinterlaced(_restamped(self._decode())):
            self._limits.check_resolution(stored.width, stored.height)
            stamp_s = clock_s + period_s if stored.pts is None else stored.pts * tick_s
            step_s = stamp_s - clock_s
            if count and -0.5 < step_s <= 0:  # out of order: the clock holds until the stamps catch up
                time_s += 1e-3
                stamp_s = clock_s + 1e-3
            elif count:
                time_s += period_s if step_s < 0 or (clock_may_jump and step_s > _MAX_JUMP_S) else step_s
            count, clock_s = count + 1, stamp_s
            self.duration_s = time_s + (time_s / (count - 1) if count > 1 else period_s)
            self._limits.check_duration(time_s)
            yield Frame(time_s, stored, aspect, round(stored.rotation / 90) % 4, _is_flipped(stored))
        if count == 0:
            raise DamagedVideoError("No picture in this video could be decoded. Export or copy it again.")
        if count == 1 and not self.damaged:
            raise NotAVideoError(_PHOTO)
        if self.stated_duration_s and self.duration_s < min(0.8 * self.stated_duration_s, self.stated_duration_s - 1):
            self.damaged = True

    def _pick_stream(self) -> av.VideoStream:
        if not self._container.streams:
            raise DamagedVideoError(_CUT_SHORT)
        streams = [s for s in self._container.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams:
            raise NotAVideoError("The file has no moving picture, only sound or data. Send a video.")
        if not (decodable := [s for s in streams if s.codec_context is not None]):
            raise DamagedVideoError("The video's codec is unknown or its header is damaged. Export it as H.264 MP4.")
        return max(decodable, key=lambda s: (s.frames != 1, s.width * s.height))

    def _stated_duration_s(self) -> float | None:
        if self._stream.duration and self._stream.time_base:
            return max(float(self._stream.duration * self._stream.time_base), 0) or None
        return max((self._container.duration or 0) / av.time_base, 0) or None

    def _decode(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(self._stream):
                self.damaged |= packet.is_corrupt
                try:
                    for stored in packet.decode():
                        self.damaged |= stored.is_corrupt
                        yield stored
                except av.FFmpegError:
                    self.damaged = True
        except (av.FFmpegError, OSError, IndexError):  # PyAV raises IndexError when damage invents a new stream
            self.damaged = True
            with suppress(av.FFmpegError):
                yield from self._stream.decode(None)


def _open(path: Path, limits: Limits, opened: ExitStack) -> av.container.InputContainer:
    try:
        size = path.stat().st_size
        file = opened.enter_context(path.open("rb", buffering=0))
        head = file.read(12)
        file.seek(0)
    except OSError as error:
        raise FileUnreadableError(f"The file cannot be read ({error.strerror}). Check its path.") from error
    if not head:
        raise EmptyFileError("The file is empty (0 bytes). Check that the recording or the copy finished.")
    limits.check_size(size)
    file.name = "video"  # FFmpeg would take "http:x" for an address and "%d.jpg" for a series of photos
    try:
        only_videos = {"format_whitelist": _CONTAINERS}
        return opened.enter_context(
            av.open(file, "r", options=only_videos, metadata_errors="ignore", buffer_size=2**18)
        )
    except (av.FFmpegError, OSError) as error:
        if head.startswith((b"\xff\xd8\xff", b"\x89PNG")) or head[8:12] == b"WEBP":
            raise NotAVideoError(_PHOTO) from error
        if head[4:8] == b"ftyp" or head.startswith(b"\x1a\x45\xdf\xa3"):
            raise DamagedVideoError(_CUT_SHORT) from error
        raise NotAVideoError("The file is not a video. Send an MP4, MOV, WebM, MKV or AVI file.") from error


def _is_flipped(frame: av.VideoFrame) -> bool:
    """A front camera may leave it to the player to mirror its picture."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return matrix is not None and bool(np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)) < 0)


def _restamped(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """AVI, and a raw stream that was wrapped later, stamp pictures in the order of decoding, which B-frames shuffle.

    Once that shows, the decoder's own stamps are used.
    """
    shuffled, last_pts, last_dts = False, -math.inf, -math.inf
    for frame in frames:
        if frame.pts is not None and frame.dts is not None:
            shuffled |= frame.pts < last_pts and frame.dts > last_dts
            last_pts, last_dts = frame.pts, frame.dts
        if shuffled:
            frame.pts = frame.dts
        yield frame


def _deinterlaced(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """Weaves out the combing of interlaced pictures, and passes the others as they are."""
    graph, shape = None, None
    for frame in frames:
        wanted = (frame.width, frame.height, frame.format.name) if frame.interlaced_frame or graph else None
        if wanted != shape:
            yield from _filtered(graph, None)
            graph, shape = av.filter.Graph(), wanted
            source = graph.add_buffer(
                width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
            )
            halve_stamps = graph.add("settb", str(frame.time_base))  # bwdif doubles them
            bwdif = graph.add("bwdif", "mode=send_frame:deint=interlaced")
            graph.link_nodes(source, bwdif, halve_stamps, graph.add("buffersink")).configure()
        yield from _filtered(graph, frame)
    yield from _filtered(graph, None)


def _filtered(graph: av.filter.Graph | None, frame: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
    if graph is None:
        yield from [frame] if frame else []
        return
    graph.vpush(frame)
    with suppress(av.BlockingIOError, av.EOFError):
        while True:
            yield graph.vpull()
