import csv

import pytest

from blinktrace.errors import DataError
from tests.data.layouts import read

CLEAN = "file,label,group,split\nclips/é a.mp4,real,ann,train\nclips/b.mp4,fake,bo,val\n"


def items_of(folder, content):
    (folder / "set.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(folder / "set.csv").items


def test_a_row_becomes_an_item(tmp_path):
    real, fake = items_of(tmp_path, CLEAN)
    assert (real.path, real.label, real.group, real.split) == (str(tmp_path / "clips/é a.mp4"), 0, "ann", "train")
    assert (fake.label, fake.dataset, fake.method, fake.split) == (1, "set", "unknown", "val")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "My videos, 2nd try,,\n\n" + CLEAN.replace("\n", ",,\n,,,\n"),
        CLEAN.replace(",", " , ").replace("file", "File Name").replace("label", "LABEL").replace("fake", "Fake"),
        CLEAN.replace("/", "\\").replace("real", "0").replace("fake", "1.00").replace("val", "Validation"),
        CLEAN + CLEAN,
    ],
)
def test_a_sheet_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    assert items_of(tmp_path, saved) == items_of(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.replace("fake", "TRUE"), "line 3: the label is 'TRUE'"),
        (CLEAN.replace("val", "holdout"), "line 3: the split is 'holdout'"),
        (CLEAN.replace("label", "kind"), "`file` and `label`"),
        (CLEAN.replace("group", "label"), "two columns named `label`"),
        (CLEAN.replace("ann", "ann,bo"), "line 2: it has more cells"),
        (CLEAN.replace("ann", '"ann'), "quote"),
        (CLEAN + "clips/b.mp4,real,bo,val\n", "listed twice"),
        ("file,label\n", "holds no videos"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_its_cause(tmp_path, saved, message):
    with pytest.raises(DataError, match=message):
        items_of(tmp_path, saved)


def test_a_row_without_a_split_follows_its_group(tmp_path):
    assert items_of(tmp_path, CLEAN + "c.mp4,real,bo,\n")[-1].split == "val"


def test_the_corpus_manifests_keep_their_groups_and_splits(corpus):
    sheets = [corpus / "videos.csv", corpus / "stills.csv"]
    rows = [row for sheet in sheets for row in csv.DictReader(sheet.read_text().splitlines())]
    assert [(x.path, x.split, x.group, x.scene) for x in read(*sheets).items] == [
        (str(corpus.resolve() / row["file"]), row["split"], row["group"], row["scene"]) for row in rows
    ]
