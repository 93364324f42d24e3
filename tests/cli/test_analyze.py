import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from blinktrace.report import Report
from blinktrace_cli.finding import find_videos
from blinktrace_cli.main import app
from tests.cli.test_results_csv import rows
from tests.cluster import ray_cluster
from tests.server import BLINKTRACE, has_ended, wait_until
from tests.videos import portrait_frames, write_video

GOOD = ["a.mp4", "=cmd.mp4", "[red]b.MP4", "sub/a.mp4", "sub/two\nlines.mp4", os.fsdecode(b"sub/\xe9.mp4"), "z.mp4"]
BAD = {"empty.mp4": "empty_file", "sub/text.mov": "not_a_video"}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses file names that only Linux allows")


def analyze(*arguments, cwd=None):
    command = [*BLINKTRACE, "analyze", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=cwd)


@contextmanager
def midway(folder, table, *arguments):
    """A run that has written its first row."""
    command = [*BLINKTRACE, "analyze", folder, "--csv", table, *arguments]
    with table.with_suffix(".out").open("wb") as out, subprocess.Popen(command, stdout=out) as run:
        try:
            wait_until(lambda: run.poll() is not None or (table.exists() and rows(table)), 300)
            yield run
        finally:
            run.kill()


def busy_ray_workers():
    ours = psutil.Process().children(recursive=True)
    return [process for process in ours if not has_ended(process) and "ray::_attempt" in process.cmdline()]


def by_name(table):
    return sorted(rows(table), key=lambda row: row["file"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    (folder / "sub").mkdir()
    write_video(folder / GOOD[0], portrait_frames(2, fps=10), fps=10)
    for name in GOOD[1:-1]:
        shutil.copy(folder / GOOD[0], folder / name)
    write_video(folder / GOOD[-1], portrait_frames(2, fps=10, who="hopper"), fps=10)
    (folder / "empty.mp4").touch()
    for name in ("sub/text.mov", "notes.txt", "._a.mp4"):
        (folder / name).write_text("Dear diary")
    return folder


@pytest.fixture(scope="module")
def screened(folder, tmp_path_factory):
    """One run with every output, and the folder that it wrote to."""
    out = tmp_path_factory.mktemp("out")
    return analyze(folder, "--json", "--csv", out / "r.csv", "--html", out / "html", "--workers", 2), out


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *BLINKTRACE[1:], "--help"], capture_output=True, text=True
    )

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "analyze" in done.stdout
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "mediapipe", "av", "fastapi"}


def test_one_video_gets_a_readable_summary(face_video):
    done = analyze(face_video.name, cwd=face_video.parent)

    assert done.returncode == 0
    assert all(line.endswith(" left") for line in done.stderr.splitlines())  # no library's chatter
    name, verdict = done.stdout.split()[:2]
    assert name == f"{face_video.name}:"
    assert verdict in ("REAL", "FAKE", "INCONCLUSIVE")
    assert "Blinks" in done.stdout


def test_json_is_one_line_a_file(screened, folder):
    done, _ = screened
    lines = {line.pop("file"): line for line in map(json.loads, done.stdout.splitlines())}

    assert done.returncode == 1
    assert set(lines) == {str(folder / name) for name in [*GOOD, *BAD]}
    assert {name: lines[str(folder / name)]["error"]["code"] for name in BAD} == BAD
    assert all(Report.model_validate(lines[str(folder / name)]).overlays for name in GOOD)
    assert "videos a minute" in done.stderr


def test_the_csv_agrees_with_the_reports(screened, folder):
    done, out = screened
    table = {row["file"]: row for row in rows(out / "r.csv")}
    report = next(line for line in map(json.loads, done.stdout.splitlines()) if line["file"].endswith("z.mp4"))

    row = table[str(folder / "z.mp4")]
    assert (row["verdict"], float(row["fake_probability"])) == (report["verdict"], report["fake_probability"])
    assert (row["video_sha256"], row["model_sha256"]) == (report["video"]["sha256"], report["model"]["sha256"])
    assert {name: table[str(folder / name)]["error"] for name in BAD} == BAD
    assert len(table) == len(GOOD) + len(BAD)


def test_each_video_gets_its_own_html_report(screened):
    pages = [path.read_text(encoding="utf-8") for path in (screened[1] / "html").iterdir()]

    assert len(pages) == len(GOOD)
    assert sum("=cmd.mp4" in page for page in pages) == 1


def test_a_killed_run_resumes_from_anywhere_to_the_same_rows(screened, folder, tmp_path):
    table = tmp_path / "r.csv"
    with midway(folder, table, "--workers", "1") as run:
        workers = psutil.Process(run.pid).children()
    wait_until(lambda: all(map(has_ended, workers)), 30)
    kept = table.read_bytes()
    assert len(rows(table)) < len(GOOD) + len(BAD)

    done = analyze(".", "--csv", table, "--workers", 1, cwd=folder)

    assert "already in" in done.stderr
    assert table.read_bytes().startswith(kept)
    assert by_name(table) == by_name(screened[1] / "r.csv")


def test_a_ray_cluster_that_loses_a_worker_gives_the_local_rows(screened, folder, tmp_path):
    table = tmp_path / "r.csv"
    with ray_cluster() as cluster, midway(folder, table, "--ray", cluster.address) as run:
        ours = {process.pid for process in psutil.Process().children(recursive=True)}
        listening = {each.laddr.ip for each in psutil.net_connections() if each.pid in ours and not each.raddr}
        busy = wait_until(busy_ray_workers)
        workers = [worker for process in busy for worker in process.children()]
        busy[0].kill()

        assert run.wait(600) == 1
        assert wait_until(lambda: all(map(has_ended, workers)), 60)

    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert len(table.with_suffix(".out").read_text().splitlines()) == len(GOOD)
    assert by_name(table) == by_name(screened[1] / "r.csv")


def test_mistakes_get_one_line_each(folder, tmp_path):
    def complaint(*arguments):
        result = CliRunner().invoke(app, ["analyze", *map(str, arguments)])
        assert (result.exit_code, result.stdout) == (1, "")
        (line,) = result.stderr.splitlines()
        return line

    video = folder / "a.mp4"
    assert "no readable file" in complaint(tmp_path / "mis\nspelt.mp4")
    assert "No videos" in complaint(tmp_path)
    assert "another name" in complaint(video, "--csv", video)
    assert "Cannot write" in complaint(video, "--html", video)
    assert "none.safetensors" in complaint(video, "--checkpoint", tmp_path / "none.safetensors")


def test_a_cluster_that_is_not_there_gets_one_line(folder):
    pytest.importorskip("ray")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = analyze(folder / "a.mp4", "--ray", f"127.0.0.1:{closed.getsockname()[1]}")

    assert done.returncode == 1
    assert done.stderr.startswith("Error: Cannot join the Ray cluster")
    assert done.stderr.count("\n") == 1


def test_a_file_reached_twice_is_listed_once(folder, tmp_path):
    (tmp_path / "link").symlink_to(folder)

    found = find_videos([folder, folder / "sub", tmp_path / "link", folder / "sub" / ".." / "a.mp4"])

    assert set(found.videos) == {Path(folder, name) for name in [*GOOD, *BAD]}
