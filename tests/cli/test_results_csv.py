import csv
import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blinktrace.errors import BlinktraceError, NoFaceError
from blinktrace_cli.results_csv import ResultsCsv

MODEL = "a" * 64
AWKWARD = [
    "=1+1.mp4",
    '@a,"b";=c.mp4',
    "two\nlines\r.mp4",
    "two\\nlines\\r.mp4",
    os.fsdecode(b"\xe9t\xe9.mp4"),
    "été.mp4",
]
VIDEOS = [Path("/videos", name) for name in AWKWARD]


def write(path, videos, model=MODEL):
    with closing(ResultsCsv(path, model)) as table:
        for video in videos:
            if video not in table:
                table.add(video, NoFaceError("Nobody there."))
    return path.read_bytes()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_awkward_names_stay_text_on_one_line_each(tmp_path):
    content = write(tmp_path / "r.csv", VIDEOS)

    names = [row["file"] for row in rows(tmp_path / "r.csv")]
    assert len(content.splitlines()) == 1 + len(VIDEOS) == 1 + len(set(names))
    assert {"/videos/=1+1.mp4", '/videos/@a,"b";=c.mp4', "/videos/été.mp4"} <= set(names)


def test_a_file_cut_at_any_byte_resumes_to_the_same_file(tmp_path):
    path = tmp_path / "r.csv"
    whole = write(path, VIDEOS)

    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        assert write(path, VIDEOS) == whole


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sets(st.binary(min_size=1, max_size=12).filter(lambda name: b"/" not in name), max_size=6))
def test_any_names_are_told_apart_on_resume(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("csv") / "r.csv"
    videos = [Path("/videos", os.fsdecode(name) + ".mp4") for name in sorted(names)]

    write(path, videos[::2])
    write(path, videos)

    assert len(rows(path)) == len(videos)


def test_a_file_that_a_spreadsheet_saved_again_resumes(tmp_path):
    path = tmp_path / "r.csv"
    write(path, VIDEOS[:3])
    saved = rows(path)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([list(saved[0]), *(row.values() for row in saved[::-1]), []])

    write(path, VIDEOS)

    assert len(rows(path)) == len(VIDEOS)


@pytest.mark.parametrize("content", [b"file,label\na.mp4,1\n", b"notes", b"file", b"\n", bytes(range(255, 0, -1))])
def test_an_unrelated_file_is_left_alone(tmp_path, content):
    (tmp_path / "r.csv").write_bytes(content)

    with pytest.raises(BlinktraceError, match="another name"):
        write(tmp_path / "r.csv", VIDEOS)
    assert (tmp_path / "r.csv").read_bytes() == content


def test_another_models_rows_are_left_alone(tmp_path):
    path = tmp_path / "r.csv"
    content = write(path, VIDEOS[:2])[:-9]
    path.write_bytes(content)

    with pytest.raises(BlinktraceError, match="another model"):
        write(path, VIDEOS, model="b" * 64)
    assert path.read_bytes() == content


@pytest.mark.skipif(os.name == "nt", reason="the lock is advisory and POSIX")
def test_two_runs_cannot_share_a_file(tmp_path):
    with closing(ResultsCsv(tmp_path / "r.csv", MODEL)), pytest.raises(BlinktraceError, match="another run"):
        write(tmp_path / "r.csv", VIDEOS)
