import base64
import copy

import cv2
import numpy as np
import pytest
import torch

from blinktrace.checkpoint import Checkpoint
from blinktrace.explain import heat_maps
from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.scoring import Moment, Scorer
from blinktrace.video import Video


@pytest.mark.parametrize("stream", ["frames", "face3"])  # those that read a window's middle
def test_the_map_depends_on_the_weights(face_video, stream):
    with Video(face_video) as video:
        samples = [step.samples[0] for step in follow_faces(video.frames(), FaceMesh())][:16]

    def maps(detector):
        scorer = Scorer(detector)
        moments = [Moment(s.time_s, s.face, s.ear, s.landmarks[:, :2]) for s in samples]
        (window,) = [window for moment in moments for window in scorer.add(moment)] + scorer.finish()
        return np.array([heat_maps(detector, window.moments, towards_fake=way)[stream] for way in (True, False)])

    trained = Checkpoint.load().detector
    randomised = copy.deepcopy(trained)
    torch.manual_seed(0)
    for weight in randomised.parameters():
        if weight.ndim > 1:
            weight.data = weight.data.flatten()[torch.randperm(weight.numel())].view_as(weight)

    before = maps(trained)
    assert before.std() > 0.05
    assert np.array_equal(before, maps(trained))
    assert np.abs(before - maps(randomised)).mean() > 0.05


def test_overlays_show_both_regions_of_the_sequences_that_decided(analyzer, face_video):
    report = analyzer.analyze(face_video)
    pick = max if report.verdict != "REAL" and report.fake_probability >= 0.5 else min
    decisive = pick(report.sequences, key=lambda sequence: sequence.fake_probability)
    assert {o.region for o in report.overlays if decisive.start_s < o.time_s < decisive.end_s} == {"eyes", "face"}
    for overlay in report.overlays:
        jpeg = base64.b64decode(overlay.image.removeprefix("data:image/jpeg;base64,"))
        assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).shape[1] >= 448
