import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

from blinktrace.errors import DataError
from tests.data.layouts import METHODS, counts, dfdc_part, faceforensics, pairs, read, touch


def by_name(items):
    return {Path(item.path).stem: item for item in items}


def test_folders_give_labels_methods_and_people(tmp_path):
    touch(tmp_path, "Real/ann.MP4", "Real/bo.mov", "Real/cy.mp4", "Real/._cy.mp4", "Real/notes.txt")
    items = by_name(read(touch(tmp_path, "FAKE/swapper/ann_bo_v2.mp4", "FAKE/annex.webm")).items)
    assert {name: (item.label, item.method) for name, item in items.items()} == {
        **dict.fromkeys(("ann", "bo", "cy"), (0, "original")),
        "ann_bo_v2": (1, "swapper"),
        "annex": (1, "unknown"),
    }
    assert items["ann"].group == items["bo"].group == items["ann_bo_v2"].group != items["annex"].group
    assert items["ann_bo_v2"].scene == items["ann"].scene


def test_folders_with_unrelated_names_say_that_people_are_unknown(tmp_path):
    assert "manifest" in read(touch(tmp_path, "real/a.mp4", "fake/b.mp4")).notes[0]


def test_split_folders_are_kept_and_val_comes_from_train(tmp_path):
    names = [f"{kind}/p{i}.mp4" for kind in ("real", "fake") for i in range(17)]
    touch(tmp_path, *(f"train/{name}" for name in names), "test/real/q.mp4", "test/fake/q.mp4")
    assert counts(read(tmp_path).items) == {
        (split, label): n for split, n in (("train", 14), ("val", 3), ("test", 1)) for label in (0, 1)
    }


def test_faceforensics_keeps_a_fake_with_its_source_and_donor(tmp_path):
    faceforensics(tmp_path, pairs(20), METHODS)
    faceforensics(tmp_path, pairs(20), compression="c40")
    touch(tmp_path, "manipulated_sequences/Deepfakes/masks/videos/000_999.mp4")
    items = read(tmp_path).items
    assert counts(item for item in items if not item.label) == {("train", 0): 56, ("val", 0): 12, ("test", 0): 12}
    assert len(items) == 40 * 8
    reals = by_name(item for item in items if not item.label)
    for fake in (item for item in items if item.label):
        target, donor = (reals[name] for name in Path(fake.path).stem.split("_"))
        assert fake.split == target.split == donor.split
        assert fake.scene == target.scene != donor.scene


def test_faceforensics_actors_are_their_own_data_set(tmp_path):
    touch(tmp_path, "original_sequences/actors/c23/videos/01__kitchen_pan.mp4")
    touch(tmp_path, "manipulated_sequences/DeepFakeDetection/c23/videos/01_02__kitchen_pan__YVGY8LOK.mp4")
    real, fake = read(tmp_path).items
    assert (real.dataset, real.scene) == (fake.dataset, fake.scene) == ("dfd", "dfd:01_kitchen_pan")


def test_faceforensics_uses_the_split_files_beside_it(tmp_path):
    root = touch(faceforensics(tmp_path, pairs(3)), "splits/train.json")
    for split, pair in zip(("test", "val", "train"), pairs(3), strict=True):
        (root / f"splits/{split}.json").write_text(json.dumps([pair]))
    assert [by_name(read(root).items)[name].split for name in ("999_000", "001", "997")] == ["test", "val", "train"]
    (root / "splits/val.json").write_text("<html>")
    with pytest.raises(DataError, match=r"val\.json is not"):
        read(root)


def test_the_official_faceforensics_split(tmp_path, corpus):
    official = corpus / "official-splits"
    lists = {split: json.loads((official / f"{split}.json").read_text()) for split in ("train", "val", "test")}
    items = read(faceforensics(tmp_path, [p for ps in lists.values() for p in ps]), official_splits=official).items
    assert [counts(items)[split, 1] for split in lists] == [720, 140, 140]
    assert {Path(x.path).stem for x in items if x.split == "test" and not x.label} == {
        video for pair in lists["test"] for video in pair
    }


def test_the_official_celeb_df_list(tmp_path, corpus):
    official = corpus / "official-splits"
    touch(tmp_path, *(official / "List_of_testing_videos.txt").read_text().split()[1::2])
    assert counts(read(tmp_path, official_splits=official).items) == {("test", 0): 178, ("test", 1): 340}


def celeb_df(root):
    touch(root, *(f"Celeb-real/id{i}_0000.mp4" for i in range(30)), *(f"YouTube-real/{i:05}.mp4" for i in range(20)))
    return touch(root, *(f"Celeb-synthesis/id{i}_id{(i + k) % 30}_0000.mp4" for i in range(30) for k in (1, 2, 3)))


def test_celeb_df_keeps_its_test_list_and_gets_a_val_split(tmp_path):
    listed = "1 YouTube-real/00003.mp4\r\n0 Celeb-synthesis/id0_id1_0000.mp4\r\n"
    (celeb_df(tmp_path) / "List_of_testing_videos.txt").write_text(listed)
    found = read(tmp_path)
    assert {name: x.label for name, x in by_name(found.items).items() if x.split == "test"} == {
        "00003": 0,
        "id0_id1_0000": 1,
    }
    assert counts(found.items)["val", 1] >= 9
    assert any("--resplit" in note for note in found.notes)


def test_a_web_of_linked_people_is_cut_without_a_leak(tmp_path):
    found = read(celeb_df(tmp_path))
    splits_of = defaultdict(set)
    for item in found.items:
        for person in re.findall(r"id\d+", Path(item.path).name):
            splits_of[person].add(item.split)
    assert {len(splits) for splits in splits_of.values()} == {1}
    assert min(counts(found.items)[split, 1] for split in ("train", "val", "test")) >= 6
    assert 0 < len(found.left_out) == 140 - len(found.items) < 25


def test_a_celeb_df_list_with_turned_labels_is_refused(tmp_path):
    (celeb_df(tmp_path) / "List_of_testing_videos.txt").write_text("0 YouTube-real/00003.mp4\n")
    with pytest.raises(DataError, match=r"line 1.*1 is real"):
        read(tmp_path)


def test_one_dfdc_part_is_split_by_original(tmp_path):
    dfdc_part(tmp_path, [f"v{i}" for i in range(20)])
    items = by_name(read(tmp_path).items)
    assert [counts(items.values())[split, 1] for split in ("train", "val", "test")] == [14, 3, 3]
    assert all(items[f"v{i}"].group == items[f"v{i}"[::-1] + "x"].group for i in range(20))


def test_dfdc_keeps_its_test_folder_and_splits_the_rest_by_part(tmp_path):
    for part in range(6):
        dfdc_part(tmp_path / f"train/dfdc_train_part_{part}", [f"p{part}a", f"p{part}b"])
    (touch(tmp_path, "test/a.mp4", "test/b.mp4") / "test/labels.csv").write_text("filename,label\na.mp4,1\nb.mp4,0\n")
    items = read(tmp_path).items
    assert {name: x.label for name, x in by_name(items).items() if x.split == "test"} == {"a": 1, "b": 0}
    assert len({Path(item.path).parent for item in items if item.split == "val"}) == 1
    assert counts(items)["val", 1] == 2


def test_a_sample_is_paired_in_proportion_and_keeps_its_splits_as_it_grows(tmp_path):
    faceforensics(tmp_path, pairs(100), METHODS[:2])
    small, large = (read(tmp_path, per_class=n, methods=["deepfakes"]).items for n in (40, 100))
    assert [counts(small)[split, label] for label in (0, 1) for split in ("train", "val", "test")] == [28, 6, 6] * 2
    assert {x.scene for x in small if x.label} == {x.scene for x in small if not x.label}
    assert {x.method for x in small} == {"original", "Deepfakes"}
    assert set(small) < set(large)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(DataError, match="no known layout"):
        read(touch(tmp_path, "clips/a.mp4"))
    with pytest.raises(DataError, match="does not exist"):
        read(tmp_path / "absent")
    with pytest.raises(DataError, match=r"'Deepfake'.*Choose from: Deepfakes"):
        read(faceforensics(tmp_path, pairs(1)), methods=["Deepfake"])
