"""One real analysis, looked at in every way."""

import hashlib
import json

import pytest
from playwright.sync_api import expect

from blinktrace.html_report import render_html
from blinktrace.report import Report
from tests.page.browser import PROJECTOR, analyse, button, download, shown_report, video_time_s

NAME = "<b>Zoë & co.mp4"


@pytest.fixture(scope="module")
def result(open_page, face_video, report):
    with open_page() as page:
        analyse(page, {"name": NAME, "mimeType": "video/mp4", "buffer": face_video.read_bytes()})
        yield page


def test_shows_what_the_api_found(result, report):
    assert result.get_by_test_id("verdict").text_content() == report["verdict"]
    for text in [report["summary"], *(w["message"] for w in report["warnings"]), *report["model"]["known_misses"]]:
        expect(result.get_by_role("article")).to_contain_text(text)
    expect(result.get_by_role("article")).to_contain_text("REAL means that no manipulation was found")
    expect(result.get_by_role("region", name="Blink rate")).to_contain_text("Context, not proof")
    expect(result.get_by_role("navigation")).to_contain_text(NAME)
    expect(result.get_by_test_id("blink-mark")).to_have_count(len(report["blinks"]))
    expect(result.locator("[data-testid^=bar-]")).to_have_count(len(report["sequences"]))
    expect(result.get_by_alt_text("Grad-CAM map")).to_have_count(len(report["overlays"]))


def test_verdict_video_and_timeline_share_the_projector(result):
    result.evaluate("scrollTo(0, 0)")
    for part in [result.get_by_test_id("verdict"), result.locator("video"), result.get_by_label("Timeline")]:
        expect(part).to_be_in_viewport(ratio=0.99)


def test_the_timeline_seeks_by_click_and_by_key(result, report):
    timeline, duration_s = result.get_by_label("Timeline"), report["video"]["duration_s"]
    timeline.click(position={"x": 0.75 * timeline.bounding_box()["width"], "y": 20})
    assert video_time_s(result) == pytest.approx(0.75 * duration_s, abs=0.05)
    timeline.press("Home")
    timeline.press("ArrowRight")
    assert video_time_s(result) == pytest.approx(0.1, abs=0.01)


def test_blinks_stand_at_their_time(result, report):
    axis, blink = result.get_by_label("Timeline").bounding_box(), report["blinks"][0]
    mark = result.get_by_test_id("blink-mark").first.bounding_box()
    time_s = (mark["x"] + mark["width"] / 2 - axis["x"]) / axis["width"] * report["video"]["duration_s"]
    assert blink["start_s"] <= time_s <= blink["end_s"]


def test_a_heat_map_goes_to_its_moment(result, report):
    result.get_by_role("button", name="Go to").last.click()
    assert video_time_s(result) == pytest.approx(max(overlay["time_s"] for overlay in report["overlays"]), abs=0.01)
    expect(result.locator("video")).to_be_in_viewport()


def test_the_box_follows_the_playing_face(result, report):
    result.get_by_label("Timeline").press("Home")
    button(result, "Play").click()
    result.wait_for_function("document.querySelector('video').currentTime > 1.5")
    result.locator("video").evaluate("async video => { video.pause(); await new Promise(r => setTimeout(r, 300)) }")

    time_s = video_time_s(result)
    expected = min(report["faces"][0]["boxes"], key=lambda box: abs(box["time_s"] - time_s))
    box = result.get_by_test_id("face-box")
    drawn, picture = box.bounding_box(), box.locator("..").bounding_box()
    aspect = report["video"]["width"] / report["video"]["height"]
    assert picture["width"] / picture["height"] == pytest.approx(aspect, rel=0.01)
    assert (drawn["x"] - picture["x"]) / picture["width"] == pytest.approx(expected["x"], abs=0.01)
    assert (drawn["y"] - picture["y"]) / picture["height"] == pytest.approx(expected["y"], abs=0.01)
    assert float(result.get_by_label("Timeline").input_value()) == pytest.approx(time_s, abs=0.05)


def test_downloads_the_json(result, report):
    assert shown_report(result) == {"file": NAME, **report}


def test_downloads_a_report_that_stands_alone(result, report, face_video, browser):
    html = download(result, "Download report").read_text(encoding="utf-8")
    assert html == render_html(Report.model_validate(report), NAME)

    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.set_content(html)
        expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
        expect(page.locator("body")).to_contain_text(hashlib.sha256(face_video.read_bytes()).hexdigest())
        expect(page.locator("body")).to_contain_text(report["model"]["sha256"])
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * (
            len(report["overlays"]) + len(report["faces"])
        )


def test_people_can_be_selected_and_results_compared(page, face_video, two_face_video):
    analyse(page, face_video)
    analyse(page, two_face_video)
    faces = shown_report(page)["faces"]
    assert len(faces) == 2
    expect(page.get_by_test_id("face-box")).to_have_count(2)
    for face in faces:
        page.get_by_role("radio", name=f"Face {face['id']}").check()
        expect(page.get_by_test_id("blink-mark")).to_have_count(len(face["blinks"]))
        shown = page.get_by_alt_text("Grad-CAM map").evaluate_all("images => images.map(image => image.src)")
        assert sorted(shown) == sorted(overlay["image"] for overlay in face["overlays"])

    button(page, "Compare").click()
    left, right = (badge.bounding_box() for badge in page.get_by_test_id("verdict").all())
    assert left["x"] < PROJECTOR["width"] / 2 < right["x"]
    page.get_by_label("Second result").select_option(label=face_video.name)
    expect(page.get_by_role("article", name=face_video.name, exact=True)).to_have_count(2)


def replay(page, report):
    """Answers with a changed copy of a real report, for results that no quick test video brings about."""
    line = json.dumps({"type": "report", "report": Report.model_validate(report).model_dump()}) + "\n"
    page.route("**/predict/stream", lambda route: route.fulfill(body=line))


@pytest.mark.parametrize(
    ("verdict", "probability", "confidence", "shown"),
    [
        ("FAKE", 0.999, 0.999, ">99% confidence"),
        ("REAL", 0.08, 0.92, "92% confidence"),
        ("INCONCLUSIVE", None, None, ""),
    ],
)
def test_every_verdict_fits_a_phone(open_page, face_video, report, verdict, probability, confidence, shown):
    with open_page(viewport={"width": 360, "height": 740}, is_mobile=True) as page:
        replay(page, report | {"verdict": verdict, "fake_probability": probability, "confidence": confidence})
        badge = analyse(page, face_video)
        assert badge.text_content() == verdict
        expect(badge).to_be_in_viewport(ratio=1)
        assert badge.locator("..").text_content() == verdict + shown
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_only_sequences_over_a_half_are_red_in_an_hour_of_them(page, face_video, report):
    probabilities = [0.1] * 300 + [0.5, 0.51, 0.9] + [0.2] * 297
    sequences = [{"start_s": 6 * i, "end_s": 6 * i + 6, "fake_probability": p} for i, p in enumerate(probabilities)]
    face = report["faces"][0] | {"sequences": sequences}
    replay(page, report | {"faces": [face], "video": report["video"] | {"duration_s": 3600}})
    analyse(page, face_video)
    expect(page.get_by_test_id("bar-over")).to_have_count(2)
    expect(page.get_by_test_id("bar-under")).to_have_count(598)
    expect(page.get_by_role("region", name="Over time")).to_contain_text("30:00")
