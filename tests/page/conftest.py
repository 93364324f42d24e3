from contextlib import contextmanager

import httpx
import pytest

from blinktrace_api.settings import Settings
from tests.page.browser import PROJECTOR, chromium, require
from tests.server import running_server


@pytest.fixture(scope="package")
def camera_file(tmp_path_factory):
    return tmp_path_factory.mktemp("camera") / "camera.y4m"


@pytest.fixture(scope="package")
def browser(camera_file):
    require((Settings().page_dir / "index.html").exists(), "The page is not built: run scripts/check.py")
    with chromium(camera_file) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    """No queue, so that one held upload makes it busy."""
    with running_server(max_file_mb=50, queue_size=0) as server:
        yield server


@pytest.fixture(scope="package")
def report(server, face_video):
    """What the API itself says about `face_video`."""
    answer = httpx.post(f"{server.url}/predict", files={"file": face_video.read_bytes()}, timeout=120, trust_env=False)
    return answer.raise_for_status().json()


@pytest.fixture(scope="package")
def open_page(browser, server):
    """Whatever is done on the page, it must throw nothing and ask no other host."""

    @contextmanager
    def opened(**options):
        faults, own = [], (f"{server.url}/", "blob:", "data:")
        with browser.new_context(**{"viewport": PROJECTOR, **options}) as context:
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("request", lambda request: None if request.url.startswith(own) else faults.append(request.url))
            page.goto(server.url)
            yield page
        assert not faults

    return opened


@pytest.fixture
def page(open_page):
    with open_page() as page:
        yield page
