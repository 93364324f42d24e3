"""A run's folder: its settings, curves, checkpoints, and the state that it resumes from."""

import csv
import json
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import yaml
from matplotlib.figure import Figure

from blinktrace.errors import DataError
from blinktrace.files import replacing
from blinktrace_training.recipe import Recipe, load_recipe

FORMAT_VERSION = 1


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.best = path / "best.safetensors"
        self.last = path / "last.safetensors"
        self._state = path / "state.pt"
        self._recipe = path / "recipe.yaml"
        self._facts = path / "run.json"

    def resume(self, recipe: Recipe, facts: dict[str, Any]) -> dict[str, Any] | None:
        """The saved state, if this run has begun. Phases that it has not finished may have been changed."""
        if not self._state.exists():
            if self.best.exists() or self.last.exists():
                raise DataError(f"{self.path} holds checkpoints but no state to resume. Give another --out folder.")
            return None
        state = torch.load(self._state, map_location="cpu", weights_only=True)
        if state["format"] > FORMAT_VERSION:
            raise DataError(f"The run in {self.path} was written by a newer blinktrace. Upgrade to resume it.")
        before, old_facts = load_recipe(self._recipe), json.loads(self._facts.read_bytes())
        changed = [key for key in ("data_hash", "init_sha256", "processes") if old_facts[key] != facts[key]]
        changed += [key for key, value in before if key != "phases" and value != getattr(recipe, key)]
        for index, (name, phase) in enumerate(list(before.phases.items())[: state["phase"] + 1]):
            now = recipe.phases.get(name) if list(recipe.phases)[index : index + 1] == [name] else None
            # At a constant rate, the number of epochs changes nothing that has already been learnt.
            if now and index == state["phase"] and phase.schedule == "constant" and now.epochs >= state["epoch"]:
                now = now.model_copy(update={"epochs": phase.epochs})
            if now != phase:
                changed.append(f"phases.{name}")
        if changed:
            raise DataError(
                f"The run in {self.path} began with another {', '.join(changed)}. "
                "Repeat its command to resume it, or give another --out folder."
            )
        return state

    def begin(self, recipe: Recipe, facts: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self._recipe.write_text(yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False))
        self._facts.write_text(json.dumps({"format": FORMAT_VERSION} | facts, indent=2))

    def save_state(self, state: dict[str, Any]) -> None:
        with replacing(self._state) as partial:
            torch.save({"format": FORMAT_VERSION} | state, partial)

    def save_curves(self, rows: list[dict[str, Any]]) -> None:
        with (self.path / "curves.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
            writer.writeheader()
            writer.writerows(rows)
        figure = Figure(figsize=(9, 3.5), layout="constrained")
        for axes, key, label in zip(figure.subplots(1, 2), ("loss", "val_auc"), ("Loss", "Val AUC"), strict=True):
            for phase in dict.fromkeys(row["phase"] for row in rows):
                points = [(epoch, row[key]) for epoch, row in enumerate(rows, 1) if row["phase"] == phase]
                axes.plot(*zip(*points, strict=True), marker="o", label=phase)
            axes.set(xlabel="Epoch", ylabel=label)
            axes.legend(title="Phase")
        figure.savefig(self.path / "curves.png", dpi=150)


def code_version() -> dict[str, str | None]:
    """The commit is that of the checkout this code runs from, and None for an installed copy."""
    root = Path(__file__).parents[2]
    commit = None
    if (root / ".git").exists():
        command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=40"]
        commit = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
    return {"commit": commit, "blinktrace": version("blinktrace"), "torch": version("torch")}
