import pytest

from tests.api.client import write_looped
from tests.server import running_server, wait_until
from tests.videos import portrait_frames, write_video


@pytest.fixture(scope="package")
def shared_server(tmp_path_factory):
    page = tmp_path_factory.mktemp("page")
    (page / "assets").mkdir()
    (page / "index.html").write_text("<title>the page</title>")
    (page / "assets" / "app.js").write_text("export {}")
    with running_server(page_dir=page, max_file_mb=32, max_minutes=10, max_side_px=1000, upload_stall_s=3) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """Whatever a test does, it must leave no upload behind and no traceback in the log."""
    yield shared_server
    wait_until(lambda: not shared_server.uploads(), 30)
    assert "Traceback" not in shared_server.log()


@pytest.fixture(scope="package")
def short_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("short") / "short.mp4"
    return write_video(path, portrait_frames(2, fps=10), fps=10, options={"crf": "28"})  # small, to be looped


@pytest.fixture(scope="package")
def long_video(short_video):
    """Nine minutes: no test waits for its report."""
    return write_looped(short_video, short_video.with_name("long.mp4"), 270)
