"""Getting a video in, and every way in which that fails."""

import socket
from itertools import chain, repeat

import pytest
from playwright.sync_api import expect

from tests.page.browser import PATIENCE_MS, analyse, button, choose, download, press_analyse, shown_report
from tests.server import wait_until
from tests.videos import portrait_frames, write_video


def test_the_keyboard_alone_reaches_a_verdict(page, face_video):
    page.on("filechooser", lambda chooser: chooser.set_files(face_video))
    expect(page.get_by_text("Model ready")).to_be_visible()
    page.keyboard.press("Tab")
    expect(button(page, "Choose a video")).to_be_focused()
    page.keyboard.press("Enter")
    expect(button(page, "Analyse Video")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("verdict")).to_be_visible(timeout=PATIENCE_MS)
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.type == 'range'"):
            break
    expect(page.get_by_label("Timeline")).to_be_focused()


def test_a_dropped_video_is_previewed(page, face_video):
    expect(button(page, "Choose a video")).to_be_visible()
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(face_video)], "dragOperationsMask": 1}
    for step in ["dragEnter", "dragOver", "drop"]:
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 300, "data": data})
    expect(page.get_by_role("heading", name=face_video.name)).to_be_visible()
    page.wait_for_function("document.querySelector('video').videoWidth > 0")


def test_a_format_that_the_browser_cannot_play_is_still_analysed(page, tmp_path):
    write_video(tmp_path / "old.avi", portrait_frames(2), codec="mpeg4")
    choose(page, tmp_path / "old.avi")
    expect(page.get_by_text("This browser cannot play")).to_be_visible()
    press_analyse(page)
    expect(page.get_by_text("This browser cannot play")).to_be_visible()
    assert shown_report(page)["sequences"]


def test_progress_is_real_and_cancel_stops_the_server(page, server, tmp_path):
    frames = list(portrait_frames(1, fps=10))
    write_video(tmp_path / "long.mp4", chain.from_iterable(repeat(frames, 40)), fps=10)
    choose(page, tmp_path / "long.mp4")
    button(page, "Analyse Video").click()
    expect(page.get_by_text(" s of 40 s read")).to_be_visible()
    page.wait_for_function("document.querySelector('[aria-label=Analysing]').ariaValueNow > 0")
    button(page, "Cancel").click()

    expect(page.get_by_text("Cancelled")).to_be_visible()
    [entry] = wait_until(lambda: [entry for entry in server.requests() if entry.get("file") == "long.mp4"])
    assert entry["outcome"] == "client_left"
    wait_until(lambda: not server.uploads())
    expect(button(page, "Analyse Video")).to_be_enabled()


def failure_after_analysing(page, file):
    choose(page, file)
    button(page, "Analyse Video").click()
    return page.get_by_role("alert")


@pytest.mark.parametrize(("content", "title"), [(b"", "The file is empty"), (b"notes " * 99, "is not a video")])
def test_a_bad_file_is_named(page, content, title):
    alert = failure_after_analysing(page, {"name": "a.mp4", "mimeType": "video/mp4", "buffer": content})
    expect(alert).to_contain_text(title)
    button(page, "Use another video").click()
    expect(alert).to_have_count(0)


def test_no_face(page, no_face_video):
    expect(failure_after_analysing(page, no_face_video)).to_contain_text("No face was found")


def test_a_black_video_has_a_verdict_but_no_face_to_show(page, tmp_path):
    write_video(tmp_path / "black.mp4", (frame // 100 for frame in portrait_frames(1.5)))
    assert analyse(page, tmp_path / "black.mp4").text_content() == "INCONCLUSIVE"
    expect(page.get_by_role("list", name="Warnings")).to_contain_text("dark")
    assert "INCONCLUSIVE" in download(page, "Download report").read_text(encoding="utf-8")


def test_too_large(page, tmp_path):
    with (tmp_path / "huge.mp4").open("wb") as file:
        file.truncate(60 * 2**20)
    expect(page.get_by_text("up to 50 MB")).to_be_visible()
    expect(failure_after_analysing(page, tmp_path / "huge.mp4")).to_contain_text("It is 60 MB, and the limit is 50 MB")


def test_a_file_deleted_after_it_was_chosen(page, face_video, tmp_path):
    (tmp_path / "gone.mp4").write_bytes(face_video.read_bytes())
    choose(page, tmp_path / "gone.mp4")
    page.wait_for_function("document.querySelector('video').videoWidth > 0")
    (tmp_path / "gone.mp4").unlink()
    button(page, "Analyse Video").click()
    expect(page.get_by_role("alert")).to_contain_text("The file cannot be read")


def test_busy_and_then_served(page, server, face_video):
    with socket.create_connection(("127.0.0.1", server.port)) as slow_client:
        slow_client.sendall(
            b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n"
            b'--b\r\nContent-Disposition: form-data; name="file"; filename="slow.mp4"\r\n\r\nsome'
        )
        wait_until(server.uploads)
        expect(failure_after_analysing(page, face_video)).to_contain_text("The analyser is busy")
    wait_until(lambda: not server.uploads())
    press_analyse(page)


def test_says_when_the_api_is_down_or_loading_and_recovers(page, face_video):
    page.route("**/{health,predict/stream}", lambda route: route.abort("connectionrefused"))
    page.reload()
    expect(page.get_by_text("The analyser is not answering")).to_be_visible()
    expect(failure_after_analysing(page, face_video)).to_contain_text("python3 scripts/start.py")

    page.route("**/health", lambda _: None)  # accepted and kept waiting, as while the model loads
    expect(page.get_by_text("Waiting for the analyser to load")).to_be_visible()
    page.unroute_all()
    expect(page.get_by_text("Model ready")).to_be_visible()
