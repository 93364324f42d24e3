"""That each degradation and attack does to a video what its name says."""

import av
import cv2
import numpy as np
import pytest
import torch

from blinktrace import Analyzer
from blinktrace.checkpoint import Checkpoint
from blinktrace.models import build_detector, fake_logit
from blinktrace.report import Box
from blinktrace.video import Video
from blinktrace_training.dataset import fixed_clips
from blinktrace_training.evaluation import conditions, cost
from blinktrace_training.evaluation.forger import Forgery
from blinktrace_training.evaluation.reencode import h264, reencode
from blinktrace_training.evaluation.white_box import independent_attacks, projected_gradient
from tests.conftest import CONDITIONS
from tests.videos import write_video

FACE, BACKGROUND = np.s_[100:130, 145:175], np.s_[:40, :40]


def pictures(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)], np.float32)


def detail(picture):
    return cv2.Laplacian(picture, cv2.CV_32F).std()


@pytest.fixture(scope="module")
def texture(tmp_path_factory):
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(140, 25, (240, 320)), (0, 0), 0.8).astype(np.uint8)
    path = tmp_path_factory.mktemp("texture") / "texture.mp4"
    write_video(path, [cv2.merge([grain] * 3)] * 6)
    return path


def degraded(name, source, folder, seed=0):
    box = Box(time_s=0, x=0.35, y=0.3, width=0.3, height=0.4)
    return pictures(CONDITIONS[name].apply(str(source), folder / "video", [box], seed))


@pytest.mark.parametrize("family", sorted({condition.family for condition in conditions.CURVES}))
def test_each_level_of_a_curve_does_more_harm(family, texture, tmp_path):
    clean = pictures(texture)[-1]
    levels = [degraded(c.name, texture, tmp_path)[-1] for c in conditions.CURVES if c.family == family]
    harm = [np.abs(cv2.resize(level, clean.shape[::-1]) - clean).mean() for level in levels]
    assert harm[0] < harm[1] < harm[2]


def test_filters_treat_the_face_and_its_background_apart(texture, tmp_path):
    clean = pictures(texture)[-1]
    for name, softened, kept in (("Skin smoothing", FACE, BACKGROUND), ("Background blur", BACKGROUND, FACE)):
        picture = degraded(name, texture, tmp_path)[-1]
        assert detail(picture[softened]) < 0.5 * detail(clean[softened])
        assert detail(picture[kept]) > 0.8 * detail(clean[kept])


def test_low_light_is_dark_and_its_noise_is_seeded(texture, tmp_path):
    first, again, other = (degraded("Low light", texture, tmp_path, seed) for seed in (0, 0, 1))
    assert first.mean() < 0.55 * pictures(texture).mean()
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_face_far_from_the_camera_is_60_pixels_wide(texture, tmp_path):
    assert 0.3 * degraded("Far from the camera", texture, tmp_path).shape[2] == pytest.approx(60, abs=1)


def test_the_recorder_writes_vp8(texture, tmp_path):
    with av.open(str(CONDITIONS["MediaRecorder"].apply(str(texture), tmp_path / "video", [], 0))) as container:
        assert container.streams.video[0].codec_context.name == "vp8"


@pytest.mark.parametrize(("matrix", "colour_range"), [(2, 0), (1, 1), (1, 2)])
def test_reencoding_keeps_colours_and_uneven_times(matrix, colour_range, tmp_path):
    with av.open(str(tmp_path / "source.mkv"), "w") as container:
        stream = container.add_stream("libx264", 100, width=64, height=64)
        stream.codec_context.colorspace, stream.codec_context.color_range = matrix, colour_range
        for tick in (0, 3, 10, 50):
            planes = np.repeat(np.uint8([170, 100, 160]), [4096, 1024, 1024]).reshape(96, 64)
            frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
            frame.pts = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())

    def seen(path):
        with Video(path) as video:
            return np.array([[frame.time_s, *frame.cut(np.eye(3), 8).mean((0, 1))] for frame in video.frames()])

    copy = seen(reencode(str(tmp_path / "source.mkv"), tmp_path / "copy", lambda picture, _: picture, h264(18)))
    assert copy[:, 0] == pytest.approx([0, 0.03, 0.1, 0.5])
    assert copy == pytest.approx(seen(tmp_path / "source.mkv"), abs=2.5)


@pytest.mark.parametrize("label", [0, 1])
def test_every_attack_moves_the_score_the_wrong_way_and_further_with_more_room(label, cache, checkpoints):
    pytest.importorskip("art")
    detector = Checkpoint.load(checkpoints[0]).detector
    batch = next(fixed_clips(cache, cache.entries[-1], detector, 4))
    clean = fake_logit(detector(batch)).item()
    torch.manual_seed(0)
    np.random.seed(0)
    for name, attack in (projected_gradient(1) | projected_gradient(3) | independent_attacks(4, 15)).items():
        small, large = ((attack(detector, batch, label, clean, e / 255) - clean) * (1 - 2 * label) for e in (1, 8))
        assert 0 < 2 * small < large, name


def test_the_forger_lowers_the_score_with_a_faint_change(cache, checkpoints, tmp_path):
    source = cache.entries[-1].item.path
    control, forged = (
        Forgery(checkpoints[0], epsilon, 5, None, 0, 0).write(source, tmp_path / str(epsilon)) for epsilon in (0, 2)
    )
    analyzer = Analyzer(checkpoints[0], threads=1)
    before, after = (analyzer.analyze(path, overlays=False).fake_probability for path in (control, forged))
    assert after < before - 0.02
    change = np.abs(pictures(forged) - pictures(control))
    assert 1 <= change.max() <= 3  # losslessly encoded: the bound, and rounding


def test_flops_and_parameters_match_a_count_by_hand():
    detector = build_detector("lrcn_vit", {"eye_backbone": None}).eval()  # the EAR through an LSTM and two heads
    per_step, per_window = 4 * 256 * (1 + 256) + 4 * 256 * 512 + 257 * 128, 256 * 128 + 128 * 2
    assert cost.flops_per_s(detector) == 2 * 10 * (per_step + per_window / 16)
    assert cost.parameters(detector) == per_step + per_window + 4 * 4 * 256 + 128 + 128 + 2
