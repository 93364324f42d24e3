import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from blinktrace.eyelids import EarSeries, EyelidNet
from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.video import Video
from blinktrace_training.eyelids import strip_of
from tests.videos import portrait_frames, write_video


@pytest.fixture(scope="module")
def net():
    return EyelidNet.load()


@pytest.fixture(scope="module")
def samples(face_video):
    with Video(face_video) as video:
        return [step.samples[0] for step in follow_faces(video.frames(), FaceMesh())]


@pytest.fixture(scope="module")
def strips(samples):
    return torch.from_numpy(np.stack([sample.eye_strips[-1][1] for sample in samples]))


def test_it_agrees_with_the_mesh_on_open_eyes_and_reads_shut_ones_lower(net, samples, strips):
    mesh, found = np.array([sample.ear for sample in samples]), net(strips).numpy()
    assert np.median(found) == pytest.approx(np.median(mesh), abs=0.03)
    assert found[mesh.argmin()] < 0.6 * np.median(found)


def test_a_video_reads_as_the_faces_that_it_learnt_from(net, samples, strips):
    prepared = torch.from_numpy(np.stack([strip_of(sample.face) for sample in samples]))
    assert net(strips) == pytest.approx(net(prepared), abs=0.015)


def test_mirroring_changes_nothing(net, strips):
    assert net(strips.flip(-1)) == pytest.approx(net(strips), abs=1e-5)


@settings(max_examples=15)
@given(count=st.integers(0, 100), pause_at=st.integers(0, 100))
def test_a_series_keeps_every_reading_in_order(net, strips, count, pause_at):
    series, picked = EarSeries(net), np.arange(count) % len(strips)
    for index, pick in enumerate(picked):
        series.add(index / 30, strips[pick].numpy())
        if index == pause_at:
            series.read()
    assert series.rows == pytest.approx(np.column_stack([np.arange(count) / 30, net(strips).numpy()[picked]]), abs=1e-5)


def test_a_blink_that_falls_between_two_steps_is_found(analyzer, tmp_path):
    frames, shut = list(portrait_frames(2)), list(portrait_frames(2, blinks_at=(1.05,)))
    frames[31:33] = shut[31:33]
    (blink,) = analyzer.analyze(write_video(tmp_path / "v.mp4", frames), overlays=False).blinks
    assert 1 < blink.start_s < blink.end_s < 1.1


def test_a_shaking_camera_makes_no_blinks(analyzer, tmp_path):
    shakes = np.random.default_rng(0).uniform(-5, 5, (120, 2))
    frames = (
        cv2.warpAffine(frame, np.column_stack([np.eye(2), shake]), frame.shape[:2], borderMode=cv2.BORDER_REFLECT)
        for frame, shake in zip(portrait_frames(4, blinks_at=(2,)), shakes, strict=True)
    )
    (blink,) = analyzer.analyze(write_video(tmp_path / "v.mp4", frames), overlays=False).blinks
    assert blink.start_s < 2 < blink.end_s
