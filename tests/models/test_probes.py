from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from blinktrace.errors import DataError
from blinktrace_cli.main import app
from blinktrace_training.items import Item
from blinktrace_training.probes import Features, best_threshold, probe, probe_tables


def features(split, seed):
    """Sixty videos of two windows each, whose label shows in one branch."""
    rng, video = np.random.default_rng(seed), np.arange(120) // 2
    items = [Item(f"/{n}.mp4", n % 2, split, str(n // 2), "set", "", str(n)) for n in range(60)]
    branches = {"noise": rng.normal(size=(120, 3)), "signal": rng.normal(size=(120, 1)) + 6 * (video % 2)[:, None]}
    return Features(items, video, branches, 0.1 + 0.12 * (video % 2))


def test_probes_find_the_branch_that_knows_and_never_choose_on_test():
    splits = {split: features(split, seed) for seed, split in enumerate(("train", "val", "test"))}
    splits["test"] = replace(splits["test"], items=[replace(x, label=1 - x.label) for x in splits["test"].items])
    table, _, sweep = probe_tables(splits, "test", seed=0)
    rows = {name: (val_auc.value, threshold, test_auc.value) for name, val_auc, threshold, test_auc, *_ in table.rows}
    assert list(rows) == ["noise", "signal", "noise+signal", "own head"]
    assert rows["noise"][0] < 0.7
    assert rows["signal"] == (pytest.approx(1), "0.50", 0)
    assert rows["own head"][1] == "0.20"
    assert {row[0] for row in sweep.rows} == {"signal", "own head"}


def test_the_threshold_does_not_favour_the_larger_class():
    labels, scores = np.array([0, 0, *[1] * 10]), np.array([0.72, 0.72, *[0.3] * 3, *[0.78] * 7])
    assert best_threshold(labels, scores) == 0.75


def test_the_command_writes_seven_probes_and_the_sweep(trained, tinted, tmp_path):
    arguments = ["probe", trained("three_branch").best, "--data", tinted.folder, "--out", tmp_path / "probes"]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    rows = [line.split() for line in result.stdout.splitlines()[2:9]]
    assert [row[0] for row in rows] == ["A", "B", "C", "A+B", "A+C", "B+C", "A+B+C"]
    assert rows[0][1] == "1.000"
    assert {path.stem for path in tmp_path.glob("probes/tables/*.tex")} == {
        "probes",
        "probes_by_dataset",
        "threshold_sweep",
    }
    assert "| own head | 0.95 |" in (tmp_path / "probes" / "results.md").read_text()


def test_a_detector_without_branches_is_refused(trained, tinted, tmp_path):
    with pytest.raises(DataError, match="cvit detector has no branches"):
        probe(tinted.folder, trained("cvit").best, tmp_path)
