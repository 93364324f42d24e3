import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from PIL import Image
from typer.testing import CliRunner

from blinktrace.errors import DataError
from blinktrace_cli.main import app
from blinktrace_training.cache import Cache
from blinktrace_training.evaluation.evaluate import evaluate
from blinktrace_training.evaluation.options import Options
from tests.server import running_server

STUDIES = "--degrade 1 --everyday 1 --attack 4 --art 2 --forge 1 --attack-steps 3 --square-queries 5 --art-epsilon 2"


def run(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert done.exit_code == 0, done.output or done.exception
    return done.output


@pytest.fixture(scope="module")
def command(cache, checkpoints):
    tags = cache.folder.parent / "tags.csv"
    tags.write_text("file,glasses\nhopper_real.mp4,yes\nastronaut_real.mp4,no\n")
    chosen = ("--pool", "one/real+two/fake", "--tags", tags, "--study-on", "two+one/fake", *STUDIES.split())
    return "evaluate", "--data", cache.folder, "--checkpoint", checkpoints[0], "--workers", 1, *chosen


@pytest.fixture(scope="module")
def out(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    run(*command, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def metrics(out):
    return json.loads((out / "metrics.json").read_text())


@pytest.fixture(scope="module")
def videos(out):
    return list(csv.DictReader((out / "videos.csv").read_text("utf-8-sig").splitlines()))


def test_a_videos_score_equals_its_score_from_predict(videos, checkpoints):
    scored = [row for row in videos if not row["error"]]
    assert len({row["fake_probability"] for row in scored}) == 4
    with running_server(checkpoint=checkpoints[0], workers=1) as server:
        for row in scored:
            files = {"file": Path(row["file"]).read_bytes()}
            report = httpx.post(f"{server.url}/predict", files=files, timeout=300, trust_env=False).json()
            assert report["verdict"] == row["verdict"]
            assert report["fake_probability"] == pytest.approx(float(row["fake_probability"]), abs=2e-4)


def test_the_faceless_video_is_counted_and_the_still_is_not(metrics, videos):
    overall = metrics["overall"]
    assert (len(videos), overall["reals"], overall["fakes"], overall["unscored"]) == (5, 3, 2, 1)
    assert metrics["errors"] == {"no_face": 1}
    assert [overall[rate]["count"] for rate in ("reals_called_fake", "fakes_called_real", "inconclusive")] == [2, 0, 1]
    assert overall["accuracy"]["value"] == 2 / 5
    pool = metrics["by_pool"]["one/real+two/fake"]
    assert (pool["reals"], pool["fakes"]) == (2, 1)
    glasses = {row["value"]: row["called_fake"]["count"] for row in metrics["false_alarms"] if row["by"] == "glasses"}
    assert glasses == {"yes": 1, "no": 1, "unknown": 0}


def test_every_study_ran_without_losing_its_video(metrics):
    studies = metrics["studies"]
    assert (len(studies["degradations"]), len(studies["everyday"])) == (13, 12)
    assert not any(row["summary"]["unscored"] for row in studies["everyday"])
    pgd = {row["epsilon_255"]: row["auc"]["value"] for row in studies["attacks"] if row["attack"] == "PGD-3"}
    assert list(pgd) == [0, 0.5, 1, 2, 4, 8]
    assert pgd[8] == 0
    assert {row["attack"] for row in studies["art_attacks"]} == {"FGSM", "PGD-3", "APGD-6", "Square-5", "Worst"}
    assert [(row["epsilon_255"], row["real"]["of"]) for row in studies["forger"]] == [(0, 1), (2, 1)]
    assert studies["forger"][0]["still_fake"]["count"] == 1


def test_figures_and_tables_are_written(out):
    for name in ("roc_curve", "confusion_matrix", "calibration", "robustness_attacks", "robustness_degradations"):
        with Image.open(out / f"{name}.png") as figure:
            assert figure.width > 1200
    names = {path.stem for path in (out / "tables").glob("*.md")}
    assert names == {path.stem for path in (out / "tables").glob("*.tex")} >= {"metrics", "verdicts", "forger"}
    assert "| all | 3 | 2 | 1 |" in (out / "results.md").read_text()


def test_a_second_run_measures_nothing_again(command, out, metrics, tmp_path):
    shutil.copy(out / "journal.jsonl", tmp_path)
    run(*command, "--out", tmp_path)
    assert (tmp_path / "journal.jsonl").read_bytes() == (out / "journal.jsonl").read_bytes()
    assert json.loads((tmp_path / "metrics.json").read_text()) == metrics


def test_a_run_on_one_class_leaves_no_figure_of_an_earlier_run(cache, checkpoints, out, tmp_path):
    folder = shutil.copytree(out, tmp_path / "again")
    assert evaluate(cache.folder, checkpoints[0], folder, Options(only="all/real")).overall.fakes == 0
    assert not [*folder.glob("ro*.png"), *folder.glob("tables/forger.*")]


def test_mistakes_are_refused_before_any_scoring(cache, checkpoints, tmp_path):
    for options, message in ((Options(split="val"), "val split"), (Options(pools=["one+three"]), "'three'")):
        with pytest.raises(DataError, match=message):
            evaluate(cache.folder, checkpoints[0], tmp_path / "out", options)
    Cache(tmp_path, [replace(e, item=replace(e.item, path="/moved/a.mp4")) for e in cache.entries], []).save()
    with pytest.raises(DataError, match="no longer where"):
        evaluate(tmp_path, checkpoints[0], tmp_path / "out", Options())
    assert not (tmp_path / "out").exists()


def test_compare_gives_each_difference_from_the_first(cache, checkpoints, out, metrics, tmp_path):
    shutil.copy(out / "journal.jsonl", tmp_path)
    rivals = (f"ours={checkpoints[0]}", checkpoints[1], f"twin={checkpoints[0]}")
    run("compare", *rivals, "--data", cache.folder, "--out", tmp_path, "--attack-steps", 3, "--workers", 1)
    ours, other, twin = json.loads((tmp_path / "metrics.json").read_text())["rivals"].values()
    assert ours["figures"]["AUC, all"] == metrics["overall"]["auc"]
    assert list(ours["figures"]) == [
        *("AUC, all", "AUC, one", "AUC, two", "Accuracy", "AUC, clips before attack", "AUC, PGD-3 at 1/255")
    ]
    for name, change in other["differences"].items():
        assert change["value"] == pytest.approx(other["figures"][name]["value"] - ours["figures"][name]["value"])
    assert twin["differences"]["AUC, all"] == {"value": 0, "low": 0, "high": 0}
    assert "| Measure | Videos | ours | model1 | twin |" in (tmp_path / "tables/comparison.md").read_text()
    assert (tmp_path / "tables/differences.tex").exists() and (tmp_path / "roc_curve.png").exists()
