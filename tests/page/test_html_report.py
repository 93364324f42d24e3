"""The template on results that the browser tests do not bring about."""

import re

import pytest

from blinktrace.html_report import render_html
from blinktrace.report import Report

MARKUP = '"><script>alert(1)</script>'


def make_report(duration_s=4, **changes):
    finding = {
        **dict.fromkeys(["fake_probability", "confidence", "blink_rate"]),
        **dict.fromkeys(["blinks", "sequences", "overlays", "warnings"], ()),
        "verdict": "INCONCLUSIVE",
    } | changes
    face = finding | {"thumbnail": MARKUP, "visible": [], "boxes": []}
    eyes = [{"time_s": time_s, "ear": ear} for time_s, ear in enumerate([0.3, 0.2, None, 0.3, 0.3])]
    return Report(
        **finding,
        summary=MARKUP,
        deciding_face=2,
        faces=[face | {"id": 1, "eye_openness": []}, face | {"id": 2, "eye_openness": eyes}],
        video={"duration_s": duration_s, "width": 640, "height": 480, "sha256": "f" * 64},
        model={"name": "m", "sha256": "e" * 64, "real_below": 0.2, "fake_above": 0.8, "known_misses": ["Puppets"]},
    )


@pytest.mark.parametrize("duration_s", [0, 4, 7200, 10**6])
def test_a_video_with_nothing_scored_has_a_report(duration_s):
    html = render_html(make_report(duration_s), "a.mp4")
    assert "Not scored" in html
    assert "REAL means that no manipulation was found" in html
    assert "<li>Puppets</li>" in html
    assert html.index("Face 2") < html.index("Face 1")


def test_text_stays_text():
    html = render_html(make_report(warnings=[{"code": "too_dark", "message": MARKUP}]), MARKUP + "\udcff.mp4")
    assert b"<script" not in html.encode()


def test_a_gap_breaks_the_line_of_eye_openness():
    assert render_html(make_report(), "a.mp4").count("<polyline") == 2


def test_overlapping_sequences_share_the_axis_and_are_red_over_a_half():
    sequences = [{"start_s": 0, "end_s": 3, "fake_probability": 0.5}, {"start_s": 1, "end_s": 4, "fake_probability": 1}]
    html = render_html(make_report(sequences=sequences), "a.mp4")
    bars = re.findall(r'<rect x="([\d.]+)%" width="([\d.]+)%"[^>]*fill="(url)?', html)
    assert bars[:2] == [("0.000", "50.000", ""), ("50.000", "50.000", "url")]


def test_never_claims_certainty():
    assert "<dd>&gt;99%</dd>" in render_html(make_report(verdict="FAKE", fake_probability=1, confidence=1), "a.mp4")
