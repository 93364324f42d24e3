import csv

import numpy as np
import pytest

from blinktrace.errors import DataError
from blinktrace_training.evaluation import false_alarms, subsets
from blinktrace_training.evaluation.intervals import Estimate, Rate
from blinktrace_training.evaluation.journal import Journal
from blinktrace_training.evaluation.results import Outcome, Result
from blinktrace_training.evaluation.summary import Calibration, Summary
from blinktrace_training.evaluation.tables import Table
from blinktrace_training.evaluation.traits import Traits, ita
from blinktrace_training.items import Item
from blinktrace_training.sources.sheet import write_sheet


def item(name, label, dataset="set", compression="", method="swap"):
    return Item(f"/videos/{dataset}/{name}", label, "test", name, dataset, method if label else "", name, compression)


ITEMS = [
    *(item(f"{label}{c}", label, "ffpp", c) for label in (0, 1) for c in ("c23", "c40")),
    item("a", 1, "heads", method="loopy"),
    item("a", 0, "talks"),
]


def test_verdict_rates_count_every_video():
    outcomes = [Outcome("FAKE", 0.9), Outcome("REAL", 0.1), Outcome("INCONCLUSIVE", 0.6), Outcome(error="no_face")]
    summary = Summary.of([Result(item(f"{i}{y}", y), each) for y in (0, 1) for i, each in enumerate(outcomes)])
    rates = (summary.reals_called_fake, summary.fakes_called_real, summary.inconclusive)
    assert [(rate.count, rate.of) for rate in rates] == [(1, 4), (1, 4), (4, 8)]
    assert (summary.unscored, summary.accuracy.value) == (2, 3 / 8)


def test_calibration_error():
    found = Calibration.of([Result(item(str(i), i % 2), Outcome("FAKE", 1.0)) for i in range(4)])
    assert (found.expected_error, found.brier) == (0.5, 0.5)


def test_subsets_keep_compressions_apart_and_pool_on_request():
    assert list(subsets.by_dataset(ITEMS)) == ["ffpp", "ffpp/c23", "ffpp/c40", "heads", "talks"]
    assert subsets.by_method(ITEMS)["ffpp/c40/swap"] == [ITEMS[1], ITEMS[3]]
    assert subsets.pooled(ITEMS, ["heads+talks", "Mine=FFPP/c23/fake+heads/loopy"]) == {
        "heads+talks": ITEMS[4:],
        "Mine": [ITEMS[2], ITEMS[4]],
    }
    with pytest.raises(DataError, match=r"'dfd'.*ffpp, heads, talks"):
        subsets.select(ITEMS, "ffpp+dfd")


def test_a_sample_is_balanced_seeded_and_nested():
    items = [item(str(i), int(i > 9)) for i in range(100)]
    assert sum(each.label for each in subsets.sample(items, 12, 0)) == 6
    assert subsets.sample(items, 6, 0) == subsets.sample(items[::-1], 12, 0)[:6] != subsets.sample(items, 6, 1)


def test_a_score_that_follows_face_size_is_found_out():
    reals = [Result(item(str(i), 0), Outcome("FAKE" if i > 15 else "REAL", i / 20)) for i in range(20)]
    traits = {r.item: Traits(50 if i < 10 else 0, 100 - i, i % 2, 480, 900) for i, r in enumerate(reals)}
    found = {each.trait: each.rank_correlation for each in false_alarms.shortcuts(reals, traits)}
    assert found["face_size_px"].value == pytest.approx(-1)
    assert found["sharpness"].low < 0 < found["sharpness"].high
    assert np.isnan(found["resolution_px"].value)
    slices = false_alarms.slices(reals, traits, {reals[-1].item: {"glasses": "yes"}})
    assert {s.value.split(",")[0]: (s.called_fake.count, s.called_fake.of) for s in slices} == {
        "set": (4, 20),
        "light": (0, 10),
        "dark": (4, 10),
        "yes": (1, 1),
        "unknown": (3, 19),
    }


def test_darker_skin_has_a_lower_angle():
    light, dark = (np.full((224, 224, 3), rgb, np.uint8) for rgb in ((235, 200, 180), (95, 60, 40)))
    landmarks = np.full((468, 2), 100, np.float16)
    assert ita(light, landmarks) > 55 > -30 > ita(dark, landmarks)


def test_tags_name_videos_by_the_end_of_their_paths(tmp_path):
    sheet = tmp_path / "tags.csv"
    sheet.write_text("File;Glasses\ntalks\\a;Yes\nelsewhere;no\n")
    assert false_alarms.read_tags(sheet, ITEMS) == {ITEMS[5]: {"glasses": "yes"}}
    sheet.write_text("file,glasses\na,yes\n")
    with pytest.raises(DataError, match="line 2: a could be any of 2"):
        false_alarms.read_tags(sheet, ITEMS)


def test_names_stay_text_in_tables_and_sheets(tmp_path):
    table = Table("t", "5% of all", ("Set", "A", "B"), [(r"[a|b_c & \x", Estimate(-0.5), Rate(0.25, 0.1, 0.7, 1, 4))])
    assert r"| [a\|b_c & \\x | -0.500 | 1/4 = 25.0% [10.0, 70.0] |" in table.markdown()
    assert r"{}[a\textbar{}b\_c \& \textbackslash{}x & $-$0.500 & 1/4 = 25.0\% [10.0, 70.0] \\" in table.latex()
    write_sheet(tmp_path / "a.csv", ("name", "score"), [("=1+1", -0.5)])
    assert list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))[1] == ["'=1+1", "-0.5"]


def test_the_journal_survives_a_kill_and_forgets_what_changed(tmp_path):
    video, path = tmp_path / "a.mp4", tmp_path / "journal"
    video.write_bytes(b"1")
    known = Item(str(video), 0, "test", "g", "set", "", "s")
    Journal(path, "model").put(known, "first", 0.25)
    path.write_bytes(path.read_bytes() + b'\n["cut sh')
    Journal(path, "model").put(known, "second", 0.0)
    assert [Journal(path, "model").get(known, name) for name in ("first", "second")] == [0.25, 0.0]
    assert Journal(path, "other model").get(known, "first") is None
    video.write_bytes(b"22")
    assert Journal(path, "model").get(known, "first") is None
