from itertools import islice

import av
import cv2
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.frame import Frame
from blinktrace.video import Video
from tests.videos import SIDE, portrait_frames


@pytest.fixture(scope="module")
def mesh():
    return FaceMesh()


def follow(mesh, pictures):
    return list(follow_faces((Frame(i / 10, Frame.from_rgb(p).stored) for i, p in enumerate(pictures)), mesh))


def shot(who, seconds):
    return list(portrait_frames(seconds, 10, who=who)) if who else [np.full((SIDE, SIDE, 3), 128, np.uint8)] * 8


@settings(max_examples=10)
@given(st.lists(st.sampled_from(["astronaut", "hopper", None]), min_size=2, max_size=5))
def test_each_person_has_one_track_across_cuts_and_gaps(mesh, shots):
    steps = follow(mesh, [picture for who in shots for picture in shot(who, 0.8)])
    pairs = {(shots[index // 8], sample.track) for index, step in enumerate(steps) for sample in step.samples}
    people = set(shots) - {None}
    assert {who for who, _ in pairs} == people
    assert len({track for _, track in pairs}) == len(pairs) == len(people)


@settings(max_examples=12, phases=[Phase.generate])
@given(degrees=st.integers(-180, 180), zoom=st.floats(1.2, 2.5), portrait=st.booleans())
def test_the_crop_and_the_ear_do_not_depend_on_tilt_size_or_frame_shape(mesh, degrees, zoom, portrait):
    (picture,) = shot("hopper", 0.1)
    size = (720, 1280) if portrait else (1280, 720)
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), degrees, zoom)
    turn[:, 2] += (np.array(size) - SIDE) / 2
    (plain,) = follow(mesh, [picture] * 2)[-1].samples
    (moved,) = follow(
        mesh, [cv2.warpAffine(picture, turn, size, flags=cv2.INTER_CUBIC)] * (2 + 22 * (abs(degrees) > 45))
    )[-1].samples
    assert moved.ear == pytest.approx(plain.ear, abs=0.04)
    assert np.corrcoef(moved.face.ravel(), plain.face.ravel())[0, 1] > 0.93


def test_someone_who_joins_later_is_found(mesh):
    left, right = shot("astronaut", 3), shot(None, 0) + shot("hopper", 2.2)
    steps = follow(mesh, map(np.hstack, zip(left, right, strict=True)))
    assert {sample.track for sample in steps[0].samples} == {0}
    assert {sample.track: sample.box[0] > 0.5 for sample in steps[-1].samples} == {0: False, 1: True}


@pytest.mark.parametrize("name", ["hidf/real/original__c00027.mp4", "celebvtext/real/original__cL_j8SANIus_0_0.mp4"])
def test_an_upright_face_that_the_detector_prefers_turned_is_followed_upright(mesh, corpus, name):
    with av.open(corpus / "videos" / name) as video:
        picture = next(islice(video.decode(video=0), 48, None)).to_ndarray(format="rgb24")
    scale = min(640 / max(picture.shape), 1)
    (step,) = follow(mesh, [cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)])
    (sample,) = step.samples
    rightwards = sample.to_frame[:2, 0]
    assert rightwards[0] > abs(rightwards[1])


def test_a_soft_toy_beside_the_speaker_is_no_face(mesh, corpus):
    with Video(corpus / "videos/ffpp/fake/Deepfakes__481_469.mp4") as video:
        assert {sample.track for step in follow_faces(video.frames(), mesh) for sample in step.samples} == {0}
