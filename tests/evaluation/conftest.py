import pytest
import torch
from PIL import Image

from blinktrace.checkpoint import save_checkpoint
from blinktrace.decision import Calibration
from blinktrace.models import build_detector, fake_logit
from blinktrace_training.dataset import fixed_clips
from blinktrace_training.prepare import prepare
from blinktrace_training.sources.catalogue import Choice
from tests.videos import portrait_frames, write_video

SMALL = {"eye_backbone": "test_resnet", "eye_size": (32, 80), "face_backbone": "test_resnet", "face_size": 64}


@pytest.fixture(scope="session")
def cache(tmp_path_factory, no_face_video):
    """A test split of two reals and two fakes, one video with no face, and a still."""
    folder = tmp_path_factory.mktemp("evaluation")
    rows = ["file,label,split,group,dataset", f"{no_face_video},real,test,wall,one", "still.png,real,test,still,one"]
    for who, dataset in (("astronaut", "one"), ("hopper", "two")):
        frames = list(portrait_frames(2.4, fps=10, blinks_at=(1.2,), who=who))
        for label, part in (("real", frames[:-2]), ("fake", frames[2:])):
            write_video(folder / f"{who}_{label}.mp4", part, fps=10)
            rows.append(f"{who}_{label}.mp4,{label},test,{who},{dataset}")
    Image.fromarray(frames[0]).save(folder / "still.png")
    (folder / "set.csv").write_text("\n".join(rows))
    return prepare([str(folder / "set.csv")], folder / "cache", Choice(), workers=1)


@pytest.fixture(scope="session")
def checkpoints(cache):
    """Two small untrained models, calibrated so that they call the cache's videos FAKE, but not with certainty."""
    paths = []
    for seed in range(2):
        torch.manual_seed(seed)
        detector = build_detector("lrcn_vit", SMALL | {"frame_votes": True}).eval()
        videos = [entry for entry in cache.entries if not entry.item.is_still]
        logits = [fake_logit(detector(next(fixed_clips(cache, entry, detector)))).item() for entry in videos]
        slope = 1 / (max(logits) - min(logits))
        calibration = Calibration(
            slope=slope, intercept=2 - slope * min(logits), real_spread=0, real_below=0.4, fake_above=0.6
        )
        paths.append(cache.folder.parent / f"model{seed}.safetensors")
        save_checkpoint(paths[-1], detector, calibration, [], {})
    return paths
