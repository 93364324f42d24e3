"""What holds for every detector."""

import base64
from itertools import pairwise

import cv2
import numpy as np
import pytest
import torch

from blinktrace import Analyzer, clips, crops
from blinktrace.checkpoint import Checkpoint, save_checkpoint
from blinktrace.explain import heat_maps
from blinktrace.models import DETECTORS, build_detector, fake_logit
from blinktrace.scoring import Moment, Scorer
from blinktrace_training.adversarial import pgd
from blinktrace_training.dataset import clip_of
from blinktrace_training.recipe import load_recipe
from tests.models.conftest import SMALL
from tests.videos import portrait_frames, write_video


def dense(*widths):
    return sum((wide + 1) * narrow for wide, narrow in pairwise(widths))


def lstm(inputs, hidden):
    return 4 * hidden * (inputs + hidden + 2)


def millions(count):
    return pytest.approx(count * 1e6, abs=0.05e6)


# A window's input (frames, side), and the parameters of each part.
SPECIFIED = {
    "lrcn_vit": (
        (16, 224),
        {
            "encoders": millions(21.7),
            "lstm": lstm(384, 256) + lstm(256, 256),
            "blink_head": dense(257, 128),
            "classifier": dense(256, 128, 2),
        },
    ),
    "cvit": (
        (30, 224),
        {
            "convolutions": millions(10.8),
            "patch": dense(512 * 7 * 7, 1024),
            "class_token": 1024,
            "positions": 2 * 1024,
            "transformer": millions(50.4),
            "head": dense(1024, 2048, 2),
        },
    ),
    "viper": ((16, 224), {"backbone": millions(21.6), "head": dense(384 + 16, 512, 128, 1) + 2 * (512 + 128)}),
    "three_branch": (
        (2, 64),
        {
            "a": millions(6.95),
            "b": 2 * 8 + dense(8, 32),
            "heads": dense(4096, 256, 2) + dense(2080, 256, 2) + dense(2108, 256, 2),
        },
    ),
    "inception": ((16, 299), {"backbone": millions(54.3), "head": dense(1536, 2)}),
}


def parameters_by_part(detector):
    counts = {}
    for name, parameter in detector.named_parameters():
        part = name.partition(".")[0]
        counts[part] = counts.get(part, 0) + parameter.numel()
    return counts


def unseen(cache, detector, steps):
    """The val and test videos' first steps, and their labels."""
    entries = [entry for entry in cache.entries if entry.item.split != "train"]
    batch = clips.join([clip_of(cache.track(entry), range(steps)).batch(detector.streams) for entry in entries])
    return batch, torch.tensor([entry.item.label for entry in entries])


@pytest.fixture(scope="module")
def short_video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "face.mp4", portrait_frames(1.6, fps=10), fps=10)


@pytest.mark.parametrize("name", DETECTORS)
class TestEveryDetector:
    def test_its_recipe_builds_the_specified_network(self, name):
        (frames, side), parameters = SPECIFIED[name]
        recipe = load_recipe(SMALL[name][0])
        with torch.device("meta"):
            detector = build_detector(recipe.detector, recipe.model)
        assert detector.name == name
        assert parameters_by_part(detector) == parameters
        assert [(detector.window // s.every, s.height, s.width) for s in detector.streams.values()] == [
            (frames, side, side)
        ]

    def test_it_learns_a_tiny_set(self, name, trained, tinted):
        detector = Checkpoint.load(trained(name).best).detector
        batch, labels = unseen(tinted, detector, detector.window)
        logits = detector(batch)["logits"]
        assert logits.shape == (len(labels), 2)
        assert (logits.softmax(-1)[range(len(labels)), labels] > 0.7).all()

    def test_a_checkpoint_keeps_its_answers(self, name, trained, tinted, tmp_path):
        first = Checkpoint.load(trained(name).best)
        torch.manual_seed(0)
        fresh = build_detector(name, first.metadata.options).eval()
        batch, _ = unseen(tinted, fresh, 2)
        for detector in (first.detector, fresh):
            save_checkpoint(tmp_path / "copy.safetensors", detector, first.calibration, [], {})
            copy = Checkpoint.load(tmp_path / "copy.safetensors").detector
            assert copy.options == detector.options
            torch.testing.assert_close(copy(batch)["logits"], detector(batch)["logits"], atol=2e-3, rtol=0)

    @pytest.mark.parametrize("steps", [1, 3])
    def test_an_attack_reaches_the_pixels_through_frozen_weights(self, name, steps, trained, tinted):
        detector = Checkpoint.load(trained(name).best).detector.requires_grad_(False)
        batch, labels = unseen(tinted, detector, steps)
        attacked = pgd(detector, batch, labels, epsilon=1 / 255, steps=1)
        moved = fake_logit(detector(attacked)) - fake_logit(detector(batch))
        assert (moved * (1 - 2 * labels)).mean() > 0

    @pytest.mark.parametrize("steps", [1, 4])
    def test_serving_scores_a_window_as_training_does_and_explains_it(self, name, steps, trained, tinted):
        detector = Checkpoint.load(trained(name).best).detector.requires_grad_(False)
        track, scorer = tinted.track(tinted.entries[-1]), Scorer(detector)
        for step in range(steps):
            scorer.add(Moment(step / crops.STEPS_PER_S, track.face(step), track.ear[step], track.landmarks[step]))
        window = scorer.finish()[0]
        whole = clip_of(track, range(len(window.moments))).batch(detector.streams)
        assert window.score.logit == pytest.approx(fake_logit(detector(whole)).item(), abs=1e-3)

        for stream in detector.streams:
            heat = [heat_maps(detector, window.moments, towards_fake=way)[stream] for way in (True, False)]
            assert np.isfinite(heat).all()
            assert np.ptp(heat[0] - heat[1]) > 0.1

    def test_it_is_served_with_overlays(self, name, trained, short_video):
        report = Analyzer(trained(name).best, threads=1).analyze(short_video)
        assert report.model.name == name
        assert 0 <= report.fake_probability <= 1
        assert report.sequences
        assert {overlay.region for overlay in report.overlays} == {"eyes" if name == "lrcn_vit" else "face"}
        jpeg = base64.b64decode(report.overlays[0].image.removeprefix("data:image/jpeg;base64,"))
        assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).std() > 10


def test_viper_with_clip_has_the_published_head():
    with torch.device("meta"):
        viper = build_detector("viper", {"backbone": "vit_large_patch14_clip_quickgelu_224.openai"})
    parts = parameters_by_part(viper)
    assert parts["head"] == dense(784, 512, 128, 1) + 2 * (512 + 128)
    assert (parts["backbone"], parts["identity"]) == (millions(304), millions(21.6))
    assert viper.backbone.net.head.weight.shape == (768, 1024)
