import itertools

import numpy as np
import pytest

from tests.api.client import HEAD, MULTIPART, TAIL, answer, error_of, open_post, predict, request, write_looped
from tests.videos import write_video

LIMIT_BYTES = 32 * 2**20


@pytest.mark.parametrize("headers", ["", "Expect: 100-continue\r\n"])
def test_a_stated_size_past_the_limit_is_refused_before_any_body(server, headers):
    with open_post(server, b"", length=10**12, headers=headers) as connection:
        response = answer(connection)

    assert error_of(response) == (413, "file_too_large")
    assert "32 MB" in response.json()["error"]["message"]


def test_the_limit_is_on_the_file_to_the_byte(server):
    assert error_of(predict(server, bytes(LIMIT_BYTES))) == (415, "not_a_video")
    assert error_of(predict(server, bytes(LIMIT_BYTES + 1))) == (413, "file_too_large")


@pytest.mark.parametrize("head", [HEAD, HEAD.replace(b'name="file"', b'name="other"')])
def test_a_chunked_upload_is_refused_at_the_limit(server, head):
    chunks = itertools.chain([head], itertools.repeat(bytes(2**20), 64), [TAIL])

    assert error_of(request(server, "POST", "/predict", headers=MULTIPART, content=chunks)) == (413, "file_too_large")


def test_a_client_that_sends_everything_before_it_reads_gets_its_refusal(server):
    with open_post(server, HEAD + bytes(2 * LIMIT_BYTES) + TAIL, headers="Connection: close\r\n") as connection:
        assert error_of(answer(connection)) == (413, "file_too_large")


def test_a_length_that_understates_the_body_gives_no_report_on_a_part(server, short_video):
    with open_post(server, HEAD + short_video.read_bytes() + TAIL, length=1000) as connection:
        assert error_of(answer(connection)) == (400, "bad_upload")


def test_the_limits_on_length_and_resolution_reach_the_worker(server, tmp_path):
    write_video(tmp_path / "wide.mp4", [np.zeros((64, 1024, 3), np.uint8)] * 3)
    write_video(tmp_path / "slow.mp4", [np.zeros((64, 64, 3), np.uint8)] * 61, fps=1)
    too_long = write_looped(tmp_path / "slow.mp4", tmp_path / "long.mp4", 11)

    assert error_of(predict(server, tmp_path / "wide.mp4")) == (413, "resolution_too_high")
    assert error_of(predict(server, too_long)) == (413, "video_too_long")
