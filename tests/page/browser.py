"""Chromium, and the few things a user does on the page."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PROJECTOR = {"width": 1280, "height": 720}
PATIENCE_MS = 120_000


def require(found, reason):
    """Skips on a machine without it, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return found


@contextmanager
def chromium(camera_file=None):
    """With `camera_file` (Y4M) as its webcam, read each time that the camera opens."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = require(next(filter(None, map(shutil.which, names)), None), "No Chromium on PATH or in CHROMIUM")
    flags = ["--disable-gpu", "--disable-quic", "--deny-permission-prompts", "--use-fake-device-for-media-stream"]
    if camera_file:
        flags.append(f"--use-file-for-fake-video-capture={camera_file}")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=flags) as browser:
        yield browser


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def choose(page, path):
    if button(page, "New video").count():
        button(page, "New video").click()
    page.locator("input[type=file]").set_input_files(path)


def press_analyse(page):
    """Returns the badge."""
    button(page, "Analyse Video").click()
    expect(page.get_by_test_id("verdict").or_(page.get_by_role("alert"))).to_be_visible(timeout=PATIENCE_MS)
    assert not page.get_by_role("alert").all_inner_texts()
    return page.get_by_test_id("verdict")


def analyse(page, path):
    choose(page, path)
    return press_analyse(page)


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return Path(started.value.path())


def shown_report(page):
    return json.loads(download(page, "Download JSON").read_bytes())


def video_time_s(scope):
    return scope.locator("video").evaluate("video => video.currentTime")
