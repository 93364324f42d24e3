from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from blinktrace_training.evaluation import conditions
from tests.videos import portrait_frames, write_video

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

BLINKS_AT = (0.9, 2.8)
CONDITIONS = {condition.name: condition for condition in (*conditions.CURVES, *conditions.EVERYDAY)}


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    return tmp_path_factory.mktemp("clips")


@pytest.fixture(scope="session")
def face_video(clips):
    return write_video(clips / "face.mp4", portrait_frames(4, blinks_at=BLINKS_AT))


@pytest.fixture(scope="session")
def two_face_video(clips):
    people = portrait_frames(4, blinks_at=BLINKS_AT), portrait_frames(4, blinks_at=(1.8,), who="hopper")
    return write_video(clips / "two_faces.mp4", map(np.hstack, zip(*people, strict=True)))


@pytest.fixture(scope="session")
def no_face_video(clips):
    stripes = np.broadcast_to(np.arange(320, dtype=np.uint8)[None, :, None] * np.uint8([1, 2, 3]), (240, 320, 3))
    return write_video(clips / "no_face.mp4", (np.roll(stripes, 3 * step, 1) for step in range(45)))


@pytest.fixture(scope="session")
def corpus():
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the labelled corpus is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def analyzer():
    from blinktrace import Analyzer

    return Analyzer()
