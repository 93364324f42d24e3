"""Beauty filters, the probes that recognise them, and what that does to a score."""

from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import DataError
from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.models import fake_logit
from blinktrace.models.base import discounted
from blinktrace.models.smoothing import smoothed_probability
from blinktrace.video import Video
from blinktrace_training import loop
from blinktrace_training.beauty import draw_filter
from blinktrace_training.cache import Track
from blinktrace_training.dataset import clip_of
from blinktrace_training.recipe import load_recipe
from tests.conftest import CONDITIONS

LOGITS = st.floats(-10, 10)
ONLY_PROBES = [
    "data={augment: none, blend_share: 0}",
    "phases={frames: null, clips: null}",
    "phases.probes={epochs: 1, samples: 32, steps_per_clip: 1, streams: [face], loss: {clip: 0, smoothing: 1}}",
]


@given(LOGITS, st.lists(LOGITS, min_size=1, max_size=4))
def test_smoothing_never_raises_a_score_or_turns_it_round(vote, smoothed):
    after = discounted(torch.tensor([vote], dtype=torch.float64), smoothed_probability(torch.tensor([smoothed]))).item()
    assert min(vote, 0) <= after <= vote


@pytest.mark.parametrize("seed", range(8))
def test_a_filter_removes_texture_and_keeps_edges(seed):
    rng = np.random.default_rng(seed)
    face = (np.where(np.arange(224) < 112, 40, 210)[None, :, None] + rng.normal(0, 4, (224, 224, 1))).repeat(3, 2)
    smooth = draw_filter(rng)(face.astype(np.uint8)).astype(float)
    assert smooth[80:140, 70:95].std() < 0.7 * face[80:140, 70:95].std()
    assert smooth[80:140, 113].mean() - smooth[80:140, 110].mean() > 120


def test_probes_can_be_added_to_a_trained_model_and_left_off_again(prepared, tiny_recipe, tmp_path):
    plain = load_recipe(tiny_recipe, ["phases.clips=null"])
    before = loop.train(plain, prepared, tmp_path / "before").last
    recipe = load_recipe(
        tiny_recipe, [*ONLY_PROBES, "model.smoothing_probes=true", "phases.probes.train=[smoothing.*]"]
    )
    after = loop.train(recipe, prepared, tmp_path / "after", init=before).last
    weights = load_file(after)
    assert all(torch.equal(weight, weights[name]) for name, weight in load_file(before).items())
    assert weights["smoothing.face.linear.weight"].any()
    assert load_file(loop.train(plain, prepared, tmp_path / "again", init=after).last).keys() < weights.keys()


@pytest.mark.parametrize(
    ("override", "named"), [("seed=0", "smoothing_probes"), ("model.frame_votes=false", "frame_votes")]
)
def test_a_phase_that_the_model_cannot_learn_from_names_the_option(prepared, tiny_recipe, tmp_path, override, named):
    with pytest.raises(DataError, match=named):
        loop.train(load_recipe(tiny_recipe, [*ONLY_PROBES, override]), prepared, tmp_path)


def test_the_shipped_probes_notice_a_filter_in_a_video_and_lower_a_suspect_score(analyzer, face_video, tmp_path):
    beauty = CONDITIONS["Skin smoothing"]
    boxes = analyzer.analyze(face_video, overlays=False).faces[0].boxes
    detector = Checkpoint.load().detector.requires_grad_(False)
    detector.encoders["face"].patch_vote.bias += 16  # makes every face suspect

    def first_window(path):
        with Video(path) as video:
            samples = [step.samples[0] for step in islice(follow_faces(video.frames(), FaceMesh()), detector.window)]
        return clip_of(Track.of(samples), range(detector.window)).batch(detector.streams)

    plain, filtered = first_window(face_video), first_window(beauty.apply(face_video, tmp_path / "v", boxes, 0))
    with_probes = detector(filtered)
    assert with_probes["smoothed_logits"].mean() > detector(plain)["smoothed_logits"].mean() + 0.5
    detector.smoothing.clear()
    assert 0 < fake_logit(with_probes) < fake_logit(detector(filtered)) - 0.5
