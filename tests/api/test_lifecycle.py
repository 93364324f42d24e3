import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from blinktrace.weights import SHIPPED
from tests.api.client import HEAD, TAIL, answer, error_of, open_post, predict, request, streaming, until_analysing
from tests.server import BLINKTRACE, has_ended, running_server, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches the server through /proc")


def failed_start(*arguments):
    """The one line that a server which cannot start prints."""
    done = subprocess.run([*BLINKTRACE, "serve", *map(str, arguments)], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    return line


def test_a_damaged_checkpoint_stops_start_up_with_one_line(tmp_path):
    damaged = tmp_path / "cut.safetensors"
    damaged.write_bytes(SHIPPED.read_bytes()[:100_000])

    assert "cut.safetensors is damaged" in failed_start("--port", 0, "--checkpoint", damaged)


def test_a_taken_port_stops_start_up_with_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in failed_start("--port", taken.getsockname()[1])


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("BLINKTRACE_MAX_FILE_MB", "lots")

    assert "BLINKTRACE_MAX_FILE_MB cannot be 'lots'" in failed_start("--port", 0)


def test_it_listens_on_loopback_only(server):
    listening = [each for each in psutil.Process(server.process.pid).net_connections() if each.status == "LISTEN"]

    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


def test_a_lost_worker_fails_one_request_and_is_replaced(short_video, long_video, tmp_path):
    checkpoint = shutil.copy(SHIPPED, tmp_path / "private.safetensors")
    with running_server("--checkpoint", checkpoint, analysis_stall_s=8) as server:
        before = predict(server, short_video).json()

        with (
            streaming(server, long_video) as events,
            open_post(server, HEAD + short_video.read_bytes() + TAIL) as after,
        ):
            until_analysing(events)
            server.workers()[0].kill()
            assert list(events)[-1]["error"]["code"] == "worker_crashed"
            assert answer(after).json() == before

        server.workers()[0].suspend()
        checkpoint.unlink()
        assert error_of(predict(server, short_video)) == (500, "worker_hung")

        unavailable = predict(server, short_video)
        assert error_of(unavailable) == (503, "model_unavailable")
        assert "private" not in unavailable.text
        assert request(server, "GET", "/health").json()["model_loaded"] is False

        shutil.copy(SHIPPED, checkpoint)
        assert predict(server, short_video).json() == before
        assert len(server.workers()) == 1
        assert not server.uploads()


def test_sigterm_finishes_what_it_can_and_cancels_the_rest(short_video, long_video):
    with running_server(shutdown_s=6) as server:
        (worker,) = server.workers()
        worker.suspend()
        with open_post(server, HEAD + short_video.read_bytes() + TAIL, "/predict/stream") as quick:
            quick.recv(1, socket.MSG_PEEK)  # its answer has begun, so it is first in the queue
            with streaming(server, long_video) as events, open_post(server, HEAD, length=10**6) as unfinished:
                wait_until(lambda: len(server.uploads()) == 3)
                server.process.terminate()
                worker.resume()

                assert answer(quick).text.splitlines()[-1].startswith('{"type":"report"')
                assert list(events)[-1]["error"]["code"] == "shutting_down"
                assert error_of(answer(unfinished)) == (503, "shutting_down")

        assert server.process.wait(60) == 0
        assert has_ended(worker)
        assert not server.uploads()
        assert "Traceback" not in server.log()


def test_sigkill_leaves_no_upload_and_no_worker(long_video):
    with running_server() as server, streaming(server, long_video) as events:
        until_analysing(events)
        (worker,) = server.workers()
        assert server.uploads()

        server.process.kill()

        assert wait_until(lambda: has_ended(worker), 30)
        assert not server.uploads()
