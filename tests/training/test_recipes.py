from pathlib import Path

import pytest

import blinktrace_training
from blinktrace.errors import DataError
from blinktrace_training.recipe import load_recipe


@pytest.mark.parametrize(
    "path", sorted(Path(blinktrace_training.__file__).parent.glob("recipes/*.yaml")), ids=lambda p: p.stem
)
def test_built_in_recipes_load_by_name(path):
    assert load_recipe(path.stem) == load_recipe(path)


def test_aat_pgd_is_the_plan():
    (phase,) = load_recipe("aat_pgd").phases.values()
    assert (phase.epochs, phase.batch, phase.optimiser, phase.lr, phase.weight_decay) == (30, 16, "adamw", 3e-4, 1e-4)
    assert (phase.attack.epsilon, phase.attack.steps, phase.attack.share, phase.gradient_norm) == (8, 10, 1, 1)


def test_overrides_change_one_setting_and_keep_the_rest():
    phase = load_recipe("aat_pgd", ["phases.main.lr=1e-3", "phases.main.attack.steps=3"]).phases["main"]
    assert (phase.lr, phase.attack.steps, phase.attack.epsilon) == (1e-3, 3, 8)


@pytest.mark.parametrize(
    ("override", "named"),
    [
        ("phases.main.epocs=2", "phases.main.epocs"),
        ("model.eye_blcks=2", "eye_blcks"),
        ("phases.mian.lr=0.1", "mian"),
        ("phases.main.batch=many", "phases.main.batch"),
        ("detector=resnet", "lrcn_vit"),
        ("seed", "key=value"),
    ],
)
def test_a_mistake_is_named(override, named):
    with pytest.raises(DataError, match=named):
        load_recipe("aat_pgd", [override])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "mine.yaml").write_bytes("# Essai d'été\r\nextends: smoke\r\nseed: 7\r\n".encode(encoding))
    assert load_recipe(tmp_path / "mine.yaml") == load_recipe("smoke", ["seed=7"])


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: smoke\nseed: 1\nseed: 2\n")
    with pytest.raises(DataError, match=r"seed.*line 3"):
        load_recipe(tmp_path / "mine.yaml")
