import csv
import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from blinktrace.errors import DataError
from blinktrace_training.cache import Cache
from blinktrace_training.prepare import prepare
from blinktrace_training.sources.catalogue import Choice
from tests.cluster import ray_cluster
from tests.data.command import run
from tests.data.layouts import touch
from tests.videos import portrait_frames


@pytest.fixture(scope="module")
def sources(tmp_path_factory, tiny_videos, no_face_video):
    root = tmp_path_factory.mktemp("sources")
    touch(root, "clips/real/empty.mp4", "clips/fake/=1+1.mp4")
    for video, name in zip(tiny_videos, ("real/ann", "real/bo", "fake/ann_x", "fake/bo_x"), strict=True):
        shutil.copy(video, root / f"clips/{name}.mp4")
    shutil.copy(no_face_video, root / "clips/real/wall.mp4")
    Image.fromarray(next(iter(portrait_frames(0.1)))).save(root / "still.png")
    (root / "more.csv").write_text("file,label,split\nstill.png,real,train\ngone.mp4,fake,test\n")
    return root / "clips", root / "more.csv"


@pytest.fixture(scope="module")
def prepared(sources, tmp_path_factory):
    out = tmp_path_factory.mktemp("cache")
    done = run("prepare", *sources, "--out", out)
    assert done.returncode == 0, done.stderr
    return Cache.open(out), done


def test_several_sources_become_one_cache(prepared):
    cache, done = prepared
    steps = {Path(entry.item.path).stem: len(cache.track(entry)) for entry in cache.entries}
    assert steps == {"ann": 4, "bo": 4, "ann_x": 4, "bo_x": 4, "still": 1}
    assert all(e.key == hashlib.sha256(Path(e.item.path).read_bytes()).hexdigest() for e in cache.entries)
    assert "4 videos and 1 stills" in done.stdout


def test_what_was_skipped_is_listed_with_its_reason(prepared):
    cache, done = prepared
    rows = list(csv.DictReader((cache.folder / "skipped.csv").read_text("utf-8-sig").splitlines()))
    assert {Path(row["file"]).stem: row["code"] for row in rows} == {
        "empty": "empty_file",
        "=1+1": "empty_file",
        "wall": "no_face",
        "gone": "file_unreadable",
    }
    assert len(cache.skipped) == 4
    assert "wall.mp4: No face" in done.stderr


def test_a_second_run_crops_only_what_is_missing(prepared, sources, tmp_path):
    out = shutil.copytree(prepared[0].folder, tmp_path / "cache")
    (out / "index.json").unlink()
    lost, *kept = sorted((out / "tracks").iterdir())
    lost.rename(lost.with_suffix(".partial"))
    before = [path.stat().st_mtime_ns for path in kept]
    assert prepare(list(map(str, sources)), out, Choice(), workers=1).entries == prepared[0].entries
    assert sorted((out / "tracks").iterdir()) == [lost, *kept]
    assert [path.stat().st_mtime_ns for path in kept] == before


def test_an_empty_class_stops_it(tmp_path, tiny_videos):
    shutil.copytree(tiny_videos[0].parent, tmp_path / "set/real")
    with pytest.raises(DataError, match="no fake videos"):
        prepare([str(tmp_path / "set")], tmp_path / "cache", Choice())
    done = run("prepare", touch(tmp_path / "set", "fake/a.mp4"), "--out", tmp_path / "cache", "--workers", 1)
    assert done.returncode == 1
    assert "Error: Every fake file was skipped" in done.stderr
    assert not (tmp_path / "cache/index.json").exists()


def test_a_ray_cluster_makes_the_same_cache(prepared, sources, tmp_path):
    with ray_cluster() as cluster:
        done = run("prepare", *sources, "--out", tmp_path, "--ray", cluster.address)
    assert done.returncode == 0, done.stderr
    local, spread = prepared[0], Cache.open(tmp_path)
    assert (spread.entries, spread.skipped) == (local.entries, local.skipped)
    assert all(np.array_equal(spread.track(entry).jpegs, local.track(entry).jpegs) for entry in local.entries)
