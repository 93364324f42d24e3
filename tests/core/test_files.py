"""The same footage gets the same answer however it was saved, and a bad file gets a named error."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from blinktrace import Analyzer, BlinktraceError, Limits
from blinktrace.frame import scaling
from blinktrace.video import Video
from tests.videos import SIDE, portrait_frames, write_video

BLINKS_AT = (0.6, 1.5)
BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def footage(fps=30):
    return portrait_frames(2, fps, BLINKS_AT)


def turned(path, degrees, mirrored=False):
    frames = (np.rot90(frame[:, ::-1] if mirrored else frame, -degrees // 90) for frame in footage())
    return write_video(path / "v.mp4", frames, setup=lambda stream: stream.set_display_rotation(degrees, mirrored))


def stamped(path, times_ms, codec, name, **container):
    def frames():
        for picture, time_ms in zip(footage(), times_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = int(time_ms), Fraction(1, 1000)
            yield frame

    quick = {"deadline": "realtime", "cpu-used": "16", "b": "60M"} if codec == "libvpx" else None
    return write_video(path / name, frames(), 1000, codec, options=quick, **container)


def anamorphic(path):
    frames = (cv2.resize(frame, (240, SIDE), interpolation=cv2.INTER_AREA) for frame in footage())
    return write_video(path / "v.mp4", frames, setup=lambda s: setattr(s, "sample_aspect_ratio", Fraction(4, 3)))


def interlaced(path):
    fields = list(footage(60))
    for first, second in zip(fields[::2], fields[1::2], strict=True):
        first[1::2] = second[1::2]
    return write_video(path / "v.mp4", fields[::2], options={"crf": "14", "x264-params": "tff=1"})


def hlg(path, white_nits):
    def signal(frame):
        light = cv2.transform((frame / 255) ** 2.4, BT709_TO_BT2020) * white_nits / 1000
        scene = light ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
        rgb = np.rint(65535 * np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper).clip(0, 1)).astype(np.uint16)
        return av.VideoFrame.from_ndarray(rgb, format="rgb48le")

    def tag(stream):
        stream.codec_context.color_trc = 18

    return write_video(path / "v.mov", map(signal, footage(15)), 15, pix_fmt="yuv420p10le", setup=tag)


def placed(path, size, zoom):
    matrix = np.array([[zoom, 0, size[0] / 5], [0, zoom, size[1] / 4]])
    frames = (cv2.warpAffine(f, matrix, size, flags=cv2.INTER_CUBIC, borderValue=(128,) * 3) for f in footage(15))
    return write_video(path / "v.mp4", frames, 15)


JITTER_MS = np.arange(60) * 1000 / 30 + np.random.default_rng(0).uniform(0, 20, 60)
HEVC = {"crf": "18", "preset": "ultrafast", "x265-params": "log-level=none"}
FINEST = {"qmin": "1", "qmax": "1"}
SAME = {
    "turned 90": lambda path: turned(path, 90),
    "turned 180": lambda path: turned(path, 180),
    "turned 270": lambda path: turned(path, 270),
    "mirrored by the player": lambda path: turned(path, 0, mirrored=True),
    "turned and mirrored": lambda path: turned(path, 90, mirrored=True),
    "browser webm": lambda path: stamped(
        path, JITTER_MS, "libvpx", "v.mp4", format="webm", container_options={"live": "1"}
    ),
    "late start": lambda path: stamped(path, 3.6e6 + JITTER_MS, "libx264", "v.ts"),
    "15 fps": lambda path: write_video(path / "v.mp4", footage(15), 15),
    "120 fps": lambda path: write_video(path / "v.mkv", footage(120), 120),
    "10 bit": lambda path: write_video(path / "v.mov", footage(), pix_fmt="yuv420p10le"),
    "hevc": lambda path: write_video(path / "v.mov", footage(), codec="libx265", options=HEVC),
    "full range mjpeg": lambda path: write_video(path / "v.avi", footage(), codec="mjpeg", pix_fmt="yuvj422p"),
    "rgb screen capture": lambda path: write_video(path / "v.mov", footage(), codec="qtrle", pix_fmt="rgb24"),
    "raw h264": lambda path: write_video(path / "v.h264", footage()),
    "nut": lambda path: write_video(path / "v.nut", footage()),
    "realmedia": lambda path: write_video(path / "v.rm", footage(), codec="rv20", options=FINEST),
    "flash": lambda path: write_video(path / "v.swf", footage(), codec="flv", options=FINEST),
    "recorded tv": lambda path: write_video(path / "v.wtv", footage(), codec="mpeg2video", options=FINEST),
    "animated png": lambda path: write_video(path / "v.apng", footage(15), 15, "apng", pix_fmt="rgb24"),
    "hdr": lambda path: hlg(path, white_nits=203),
    "bright hdr": lambda path: hlg(path, white_nits=1000),
    "odd size": lambda path: write_video(path / "v.mp4", (f[:-1, :-3] for f in footage()), pix_fmt="yuv444p"),
    "anamorphic": anamorphic,
    "interlaced": interlaced,
    "mirrored": lambda path: write_video(path / "v.mp4", (frame[:, ::-1] for frame in footage())),
    "small in 1080p": lambda path: placed(path, (1920, 1080), 1),
    "4k": lambda path: placed(path, (3840, 2160), 4),
    "odd name": lambda path: write_video(path / "v.mp4", footage()).rename(path / "http:été %d (2).JPG"),
}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return write_video(
        tmp_path_factory.mktemp("reference") / "v.mp4", footage(), container_options={"movflags": "faststart"}
    )


@pytest.fixture(scope="module")
def expected(analyzer, reference):
    return analyzer.analyze(reference, overlays=False)


@pytest.mark.parametrize("kind", SAME)
def test_same_footage_same_answer(analyzer, expected, tmp_path, kind):
    report = analyzer.analyze(SAME[kind](tmp_path), overlays=False)
    assert [(b.start_s + b.end_s) / 2 for b in report.blinks] == pytest.approx(BLINKS_AT, abs=0.1)
    assert report.video.duration_s == pytest.approx(2, abs=0.1)
    assert {warning.code for warning in report.warnings} <= {"uncertain"}
    assert report.verdict != "FAKE"
    assert report.fake_probability == pytest.approx(expected.fake_probability, abs=0.2)


@pytest.mark.parametrize(
    "kind", ["turned 90", "turned 270", "mirrored by the player", "turned and mirrored", "anamorphic"]
)
def test_boxes_are_those_of_the_picture_as_shown(analyzer, expected, tmp_path, kind):
    report = analyzer.analyze(SAME[kind](tmp_path), overlays=False)
    assert (report.video.width, report.video.height) == (SIDE, SIDE)
    assert report.faces[0].boxes[5].model_dump() == pytest.approx(expected.faces[0].boxes[5].model_dump(), abs=0.02)


@pytest.mark.parametrize(("transfer", "white"), [(18, 0.75), (16, 0.58)])
def test_hdr_reference_white_is_shown_near_white(tmp_path, transfer, white):
    def tag(stream):
        stream.codec_context.color_trc, stream.codec_context.colorspace = transfer, 9

    grey = [np.full((64, 64, 3), round(255 * white), np.uint8)] * 2
    with Video(write_video(tmp_path / "v.mov", grey, pix_fmt="yuv420p10le", setup=tag)) as video:
        assert next(video.frames()).cut(scaling(8, 8), 8).mean() == pytest.approx(250, abs=4)


@pytest.mark.parametrize("name", ["v.avi", "v.asf", "v.mp4"])
def test_b_frames_are_evenly_timed_in_any_container(tmp_path, name):
    with Video(write_video(tmp_path / name, footage(25), 25, options={"x264-params": "bframes=3:b-adapt=0"})) as video:
        times_s = [frame.time_s for frame in video.frames()]
    assert np.diff(times_s[4:]) == pytest.approx(1 / 25, abs=2e-3)
    assert (video.duration_s, video.damaged) == (pytest.approx(2, abs=0.1), False)


def test_a_cut_short_file_is_analysed_with_a_warning(analyzer, reference, tmp_path):
    (tmp_path / "v.mp4").write_bytes(reference.read_bytes()[: reference.stat().st_size * 3 // 4])
    assert "damaged_video" in {warning.code for warning in analyzer.analyze(tmp_path / "v.mp4").warnings}


def test_a_change_of_size_midway_keeps_the_person(analyzer, tmp_path):
    frames = list(footage())
    first = write_video(tmp_path / "1.h264", frames[:30])
    second = write_video(tmp_path / "2.h264", (cv2.resize(frame, (200, 200)) for frame in frames[30:]))
    (tmp_path / "v").write_bytes(first.read_bytes() + second.read_bytes())
    report = analyzer.analyze(tmp_path / "v")
    assert len(report.faces) == 1
    assert "resolution_changed" in {warning.code for warning in report.warnings}


def sound(path):
    with av.open(str(path), "w", format="mp4") as output:
        stream = output.add_stream("aac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), format="fltp", layout="mono")
        frame.sample_rate = 8000
        output.mux(stream.encode(frame) + stream.encode(None))


REFUSED = {
    "missing": ("file_unreadable", lambda path, good: None),
    "folder": ("file_unreadable", lambda path, good: path.mkdir()),
    "empty": ("empty_file", lambda path, good: path.touch()),
    "text": ("not_a_video", lambda path, good: path.write_text("Not a video.")),
    "photo": ("not_a_video", lambda path, good: path.write_bytes(cv2.imencode(".jpg", next(footage()))[1])),
    "one frame": ("not_a_video", lambda path, good: write_video(path, [next(footage())])),
    "sound": ("not_a_video", lambda path, good: sound(path)),
    "playlist": ("not_a_video", lambda path, good: path.write_text(f"ffconcat version 1.0\nfile '{good}'\n")),
    "header only": ("damaged_video", lambda path, good: path.write_bytes(good.read_bytes()[:60])),
    "no face": ("no_face", lambda path, good: write_video(path, [np.full((90, 160, 3), 140, np.uint8)] * 9)),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_cannot_be_analysed_is_refused_by_name(analyzer, reference, tmp_path, kind):
    code, make = REFUSED[kind]
    make(tmp_path / "v.mp4", reference)
    with pytest.raises(BlinktraceError) as refusal:
        analyzer.analyze(tmp_path / "v.mp4")
    assert refusal.value.code == code
    assert str(tmp_path) not in str(refusal.value)


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ({"max_file_mb": 0.01}, "file_too_large"),
        ({"max_minutes": 0.01}, "video_too_long"),
        ({"max_side_px": 300}, "resolution_too_high"),
    ],
)
@pytest.mark.parametrize("kind", ["15 fps", "browser webm"])  # the second states no length
def test_a_limit_is_named(tmp_path, kind, limit, code):
    with pytest.raises(BlinktraceError, match=next(iter(limit)).upper()) as refusal:  # noqa: SIM117
        with Video(SAME[kind](tmp_path), Limits(**limit)) as video:
            list(video.frames())
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("name", "codec"), [("v.mp4", "libx264"), ("v.webm", "libvpx"), ("v.ts", "libx264"), ("v.avi", "mpeg4")]
)
def test_damaged_files_end_in_a_report_or_a_named_error(analyzer: Analyzer, tmp_path, name, codec):
    whole = np.frombuffer(write_video(tmp_path / name, portrait_frames(0.6, 10), 10, codec).read_bytes(), np.uint8)
    rng, outcomes = np.random.default_rng(0), set()
    for trial in range(18):
        damaged = whole[: rng.integers(len(whole))] if trial % 3 == 0 else whole.copy()
        if trial % 3:  # bits flipped anywhere, or at the two ends, where headers lie
            places = rng.integers(len(whole), size=20) if trial % 3 == 1 else rng.integers(-700, 700, size=6)
            damaged[places] ^= (1 << rng.integers(8, size=len(places))).astype(np.uint8)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            outcomes.add(analyzer.analyze(tmp_path / "damaged", overlays=False).verdict)
        except BlinktraceError as error:
            outcomes.add(error.code)
    assert outcomes & {"REAL", "FAKE", "INCONCLUSIVE"}
    assert "error" not in outcomes
