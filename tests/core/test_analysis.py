import hashlib
import threading

import cv2
import numpy as np
import pytest
from benchmarks import splices

from blinktrace import Analyzer
from blinktrace.checkpoint import Checkpoint
from blinktrace.faces.mesh import FaceMesh
from blinktrace_training.extract import extract
from blinktrace_training.items import Item
from blinktrace_training.validation import score_track
from tests.conftest import BLINKS_AT, CONDITIONS
from tests.videos import SIDE, portrait_frames, write_video


def codes(finding):
    return {warning.code for warning in finding.warnings}


def test_a_report_describes_the_whole_video(analyzer, face_video):
    report = analyzer.analyze(face_video)
    assert [(b.start_s + b.end_s) / 2 for b in report.blinks] == pytest.approx(BLINKS_AT, abs=0.07)
    assert report.blink_rate == pytest.approx(30, abs=1)
    assert (report.sequences[0].start_s, report.sequences[-1].end_s) == (0, 4)
    assert report.video.sha256 == hashlib.sha256(face_video.read_bytes()).hexdigest()
    assert report.faces[0].sequences == report.sequences


def test_a_video_scores_as_its_prepared_faces_do(analyzer, face_video):
    """Thresholds are fitted on prepared faces, so they hold for a video only if it scores the same."""
    checkpoint, item = Checkpoint.load(), Item(str(face_video), 0, "val", "", "", "", "")
    prepared = score_track(checkpoint.detector, extract(item, FaceMesh()))[0]
    served = analyzer.analyze(face_video, overlays=False).sequences[0]
    assert served.fake_probability == pytest.approx(checkpoint.calibration.probability(prepared.logit), abs=0.03)


def test_one_thread_gives_the_same_report_as_many(analyzer, two_face_video):
    assert Analyzer(threads=1).analyze(two_face_video) == analyzer.analyze(two_face_video)


def test_two_people_keep_their_own_blinks(analyzer, two_face_video):
    report = analyzer.analyze(two_face_video)
    left, right = sorted(report.faces, key=lambda face: face.boxes[0].x)
    assert (len(left.blinks), len(right.blinks)) == (2, 1)
    assert "several_faces" in codes(report)
    assert report.fake_probability == max(left.fake_probability, right.fake_probability)


def test_a_large_blurred_copy_in_the_margin_does_not_decide(analyzer, tmp_path):
    def filled(frame):
        margin = cv2.GaussianBlur(cv2.resize(frame, None, fx=2, fy=2), (0, 0), 6)[:440]
        return np.vstack([margin, np.pad(frame, ((0, 0), (SIDE // 2, SIDE // 2), (0, 0)), constant_values=255)])

    report = analyzer.analyze(write_video(tmp_path / "v.mp4", map(filled, portrait_frames(3, 10)), 10), overlays=False)
    copy, sharp = sorted(report.faces, key=lambda face: face.boxes[0].y)
    assert "too_blurred" in codes(copy)
    assert report.deciding_face == sharp.id


def test_time_without_a_face_is_reported_and_not_counted(analyzer, tmp_path):
    frames = [np.full((SIDE, SIDE, 3), 128, np.uint8)] * 45 + list(portrait_frames(4, 15, blinks_at=(1, 3)))
    report = analyzer.analyze(write_video(tmp_path / "v.mp4", frames, 15))
    assert any(warning.message.startswith("No face from 0.0 s to 3.") for warning in report.warnings)
    assert report.blink_rate == pytest.approx(30, abs=2)


def held_photograph():
    rng = np.random.default_rng(0)
    return ((f + rng.normal(0, 4, f.shape)).clip(0, 255).astype(np.uint8) for f in portrait_frames(3, 10, talks=False))


def photograph_before_a_webcam():
    """The camera hunts for focus and exposure, while a reflection slides over the print."""
    columns = np.linspace(0, 1, SIDE)[:, None]
    for step, frame in enumerate(held_photograph()):
        glare = 40 * np.exp(-((columns - step / 30) ** 2) / 0.03)
        soft = cv2.GaussianBlur(frame, (0, 0), 3 if step % 12 > 9 else 0.3)
        yield (soft * (0.85 + 0.15 * np.sin(step / 5)) + glare).clip(0, 255).astype(np.uint8)


TOO_LITTLE = {
    "frozen": ("no_motion", lambda: [next(portrait_frames(1))] * 30),
    "held photograph": ("no_motion", held_photograph),
    "photograph before a webcam": ("no_motion", photograph_before_a_webcam),
    "brief": ("too_brief", lambda: portrait_frames(0.5, 10)),
    "dark": ("too_dark", lambda: (frame // 7 for frame in portrait_frames(2, 10))),
    "blurred": ("too_blurred", lambda: (cv2.GaussianBlur(f, (0, 0), 5) for f in portrait_frames(2, 10))),
    "black": ("too_dark", lambda: [np.zeros((SIDE, SIDE, 3), np.uint8)] * 20),
    "small": ("face_too_small", lambda: (cv2.resize(f, (80, 80), interpolation=3) for f in portrait_frames(2, 10))),
}


@pytest.mark.parametrize("kind", TOO_LITTLE)
def test_too_little_to_judge_is_inconclusive_and_says_why(analyzer, tmp_path, kind):
    code, frames = TOO_LITTLE[kind]
    report = analyzer.analyze(write_video(tmp_path / "v.mp4", frames(), 10))
    assert (report.verdict, report.confidence) == ("INCONCLUSIVE", None)
    assert code in codes(report)


def test_black_and_white_is_not_judged_but_its_blinks_are_counted(analyzer, tmp_path):
    frames = (frame[..., [1, 1, 1]] for frame in portrait_frames(2, 15, blinks_at=(0.6, 1.4)))
    report = analyzer.analyze(write_video(tmp_path / "v.mp4", frames, 15))
    assert (report.verdict, codes(report), len(report.blinks)) == ("INCONCLUSIVE", {"no_colour"}, 2)


@pytest.mark.parametrize("name", ["hidf/real/original__c00004.mp4", "celebvtext/real/original__gcrShVOKnAA_4_1.mp4"])
def test_a_frozen_frame_on_which_the_mesh_wanders_is_still_frozen(analyzer, corpus, tmp_path, name):
    frame = splices.three_seconds(corpus / "videos" / name)[0]
    assert "no_motion" in codes(analyzer.analyze(write_video(tmp_path / "v.mp4", [frame] * 40, 10), overlays=False))


def test_cancelling_stops_every_thread_and_leaves_the_analyzer_usable(analyzer, face_video):
    def cancel(progress):
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        analyzer.analyze(face_video, on_progress=cancel)
    assert set(threading.enumerate()) <= before
    assert len(analyzer.analyze(face_video).blinks) == 2


def test_a_webcams_unsteady_light_does_not_make_a_face_suspect(analyzer, face_video, tmp_path):
    videos = face_video, CONDITIONS["Unsteady light"].apply(face_video, tmp_path / "v", [], 0)
    plain, flickering = (analyzer.analyze(video, overlays=False).fake_probability for video in videos)
    assert flickering < plain + 0.1


def test_a_real_person_far_from_a_good_camera_is_not_accused(analyzer, corpus, tmp_path):
    near = corpus / "videos/ffpp/real/original__035.mp4"
    boxes = analyzer.analyze(near, overlays=False).faces[0].boxes
    far = analyzer.analyze(CONDITIONS["Far from the camera"].apply(near, tmp_path / "v", boxes, 0), overlays=False)
    assert far.sequences
    assert far.verdict != "FAKE"


@pytest.fixture(scope="module")
def scene(corpus):
    """A real video and its face swap, which the shipped model tells apart when it sees each alone."""
    files = splices.scenes(corpus)["ffpp:036"]
    return splices.three_seconds(files["original"]), splices.three_seconds(files["Deepfakes"])


def test_a_faked_person_beside_a_real_one_is_named(analyzer, scene, tmp_path):
    report = analyzer.analyze(write_video(tmp_path / "v.mp4", splices.beside(*scene), splices.FPS))
    assert {face.boxes[0].x > 0.5: face.verdict == "FAKE" for face in report.faces} == {False: False, True: True}
    assert report.verdict == "FAKE"
    assert any("on the right" in warning.message for warning in report.warnings)


def test_three_faked_seconds_in_a_real_minute_are_located(analyzer, scene, tmp_path):
    report = analyzer.analyze(write_video(tmp_path / "v.mp4", splices.inside_a_minute(*scene), splices.FPS))
    top = max(report.sequences, key=lambda sequence: sequence.fake_probability)
    assert report.verdict == "FAKE"
    assert "partly_fake" in codes(report)
    assert splices.FAKE_FROM_S - 0.5 <= top.start_s <= splices.FAKE_FROM_S + 2
