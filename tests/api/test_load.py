import select
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from benchmarks.soak import soak

from tests.api.client import HEAD, TAIL, answer, error_of, open_post, predict, request, streaming, until_analysing
from tests.server import wait_until

PLACES = 16
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches the server through /proc")


@contextmanager
def worker_paused(server):
    (worker,) = server.workers()
    worker.suspend()
    try:
        yield
    finally:
        worker.resume()


def test_of_forty_at_once_the_queue_is_served_alike_and_the_rest_are_told_to_retry(server, short_video):
    alone = predict(server, short_video).json()

    with ThreadPoolExecutor(40) as clients, worker_paused(server):
        sent = [clients.submit(predict, server, short_video) for _ in range(40)]
        wait_until(lambda: sum(future.done() for future in sent) == 40 - PLACES)
        assert request(server, "GET", "/health").json()["model_loaded"]

    responses = [future.result() for future in sent]
    refused = [response for response in responses if response.status_code != 200]
    assert [response.json() for response in responses if response.status_code == 200] == [alone] * PLACES
    assert {(*error_of(response), response.headers["Retry-After"]) for response in refused} == {(429, "busy", "5")}


def test_clients_that_leave_the_queue_free_their_places_and_files(server, short_video):
    body = HEAD + short_video.read_bytes() + TAIL
    with worker_paused(server):
        with ExitStack() as clients:
            for route in ["/predict", "/predict/stream"] * (PLACES // 2):
                clients.enter_context(open_post(server, body, route))
            wait_until(lambda: len(server.uploads()) == PLACES)
            assert error_of(predict(server, short_video)) == (429, "busy")

        wait_until(lambda: len(server.uploads()) <= 1)  # the paused worker has been handed one
        assert error_of(request(server, "POST", "/predict")) == (422, "no_file")


def test_a_client_that_leaves_in_mid_upload_frees_its_file(server):
    with open_post(server, HEAD + bytes(100_000), length=10**6):
        wait_until(server.uploads)

    wait_until(lambda: server.requests()[-1]["outcome"] == "client_left")
    assert not server.uploads()


def test_a_client_that_stalls_or_trickles_is_told_so(server):
    with open_post(server, HEAD, length=10**6) as silent, open_post(server, HEAD, length=10**6) as trickling:
        while not select.select([trickling], [], [], 0.5)[0]:
            trickling.sendall(b"x")

        assert error_of(answer(silent)) == error_of(answer(trickling)) == (408, "upload_stalled")
        assert not server.uploads()


def test_leaving_a_stream_stops_the_work_and_keeps_the_worker(server, long_video, short_video):
    workers = server.workers()
    with streaming(server, long_video) as events:
        until_analysing(events)

    response = predict(server, short_video)

    assert response.status_code == 200
    assert server.workers() == workers
    assert [entry["outcome"] for entry in server.requests() if entry["path"] == "/predict/stream"][-1] == "client_left"


def test_a_full_disk_fails_one_request(server, short_video):
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (2**20, usual[1]))  # the kernel now refuses the write, as on a full disk
    try:
        assert error_of(predict(server, bytes(4 * 2**20))) == (507, "disk_full")
        assert predict(server, short_video).status_code == 200
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)


def test_mixed_requests_leave_nothing_behind(server, short_video, no_face_video):
    first, *_, last = soak(server, short_video, no_face_video, requests=20, every=10)

    assert last.open_files <= first.open_files
    assert last.uploads == 0
    assert last.memory_mb < 1.1 * first.memory_mb
