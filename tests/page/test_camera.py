"""Real MediaRecorder recordings, through Chromium's fake camera."""

import csv

import av
import pytest
from playwright.sync_api import expect

from tests.page.browser import button, press_analyse, shown_report, video_time_s
from tests.videos import portrait_frames, write_video


def start_recording(page, camera_file, frames):
    write_video(camera_file, frames, codec="wrapped_avframe")
    page.context.grant_permissions(["camera"])
    button(page, "Use the webcam").click()
    button(page, "Start recording").click()


def test_a_recording_is_analysed_and_the_camera_goes_off(page, camera_file):
    start_recording(page, camera_file, portrait_frames(2))
    track = page.locator("video").evaluate_handle("video => video.srcObject.getVideoTracks()[0]")
    expect(page.get_by_role("timer")).to_contain_text("7 s left")
    button(page, "Stop recording").click()
    press_analyse(page)

    assert track.evaluate("track => track.readyState") == "ended"
    report = shown_report(page)
    assert report["sequences"]
    # Such a file has no index and may state no length.
    page.get_by_role("button", name="Go to").last.click()
    page.wait_for_function("!document.querySelector('video').seeking")
    assert video_time_s(page) == pytest.approx(max(overlay["time_s"] for overlay in report["overlays"]), abs=0.05)


def test_real_footage_through_the_camera_is_not_called_fake(page, camera_file, corpus):
    with (corpus / "videos.csv").open() as manifest:
        wanted = {"label": "real", "split": "val", "dataset": "ffpp", "compression": "c23"}
        row = next(row for row in csv.DictReader(manifest) if wanted.items() <= row.items())
    with av.open(corpus / row["file"]) as container:
        start_recording(page, camera_file, (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)))

    assert press_analyse(page).text_content() != "FAKE"  # the recording ends by itself
    assert shown_report(page)["fake_probability"] is not None


def test_a_refused_camera(page, camera_file):
    write_video(camera_file, portrait_frames(0.1), codec="wrapped_avframe")
    button(page, "Use the webcam").click()
    expect(page.get_by_role("alert")).to_contain_text("Camera access was refused")
    expect(button(page, "Choose a video")).to_be_visible()
