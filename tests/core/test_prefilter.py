import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blinktrace.prefilter import middle_colours, relit
from tests.conftest import CONDITIONS
from tests.videos import portrait_frames


@pytest.fixture(scope="module")
def face():
    return cv2.resize(next(portrait_frames(1, who="hopper"))[60:230, 75:245], (224, 224))


def test_a_face_in_ordinary_light_is_left_alone(face):
    assert np.array_equal(relit(face), face)


TINTED = st.tuples(st.tuples(*[st.floats(0.4, 1)] * 3), st.just(0))
WASHED_OUT = st.tuples(st.just((1, 1, 1)), st.floats(0, 255))


@given(contrast=st.floats(0.2, 1), light=TINTED | WASHED_OUT)
def test_a_faded_or_tinted_face_gets_its_contrast_back(face, contrast, light):
    tint, haze = light
    faded = np.rint(face * contrast * tint + haze * (1 - contrast)).astype(np.uint8)
    restored = middle_colours(relit(faded))
    assert restored.std(1).min() > 0.5 * middle_colours(face).std(1).min()
    assert np.corrcoef(restored[1], middle_colours(face)[1])[0, 1] > 0.99


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_stays_blank(level):
    assert np.ptp(relit(np.full((224, 224, 3), level, np.uint8))) == 0


@pytest.mark.parametrize(
    ("condition", "scene"), [("Dim but clean", "035"), ("Washed out", "035"), ("Red light", "263")]
)
def test_a_real_person_in_poor_light_is_not_accused(analyzer, corpus, tmp_path, condition, scene):
    video = CONDITIONS[condition].apply(corpus / f"videos/ffpp/real/original__{scene}.mp4", tmp_path / "v", [], 0)
    report = analyzer.analyze(video, overlays=False)
    assert report.sequences
    assert report.verdict != "FAKE"
