"""`blinktrace compare`: several checkpoints on the same videos."""

from pathlib import Path
from typing import Annotated

import typer

from blinktrace_cli import measuring, terminal

_SHIPPED = "shipped"


def compare(
    checkpoints: Annotated[
        list[str],
        typer.Argument(help=f"Files, each as PATH or NAME=PATH, or `{_SHIPPED}`. Differences are from the first."),
    ],
    data: measuring.Data,
    out: measuring.Out,
    split: measuring.SplitName = "test",
    only: measuring.Only = "all",
    limit: measuring.Limit = None,
    pool: measuring.Pools = None,
    seed: measuring.Seed = 0,
    workers: measuring.Workers = None,
    attack: Annotated[int, typer.Option(min=0, metavar="N", help="Videos to attack with PGD; 0 for none.")] = 20,
    epsilon: Annotated[float, typer.Option(min=0.01, max=64, help="The attack's bound, in /255.")] = 1,
    study_on: measuring.StudyOn = "all",
    attack_steps: measuring.AttackSteps = 10,
    clip_steps: measuring.ClipSteps = None,
) -> None:
    """Compare checkpoints on one prepared data set, with paired intervals."""
    named = _named(checkpoints)

    from blinktrace_training.evaluation.compare import compare, tables
    from blinktrace_training.evaluation.options import Options

    options = Options(
        split,
        only,
        limit,
        pool or (),
        seed=seed,
        attack=attack,
        study_on=study_on,
        attack_steps=attack_steps,
        clip_steps=clip_steps,
    )
    for table in tables(compare(data, named, out, options, epsilon_255=epsilon, workers=workers, watcher=terminal)):
        print(terminal.printable(table.caption))
        measuring.show(table)
    terminal.note(f"The tables and the figure are in {out / 'results.md'}.")


def _named(arguments: list[str]) -> dict[str, Path | None]:
    named: dict[str, Path | None] = {}
    for argument in arguments:
        name, _, file = ("", "", argument) if Path(argument).exists() else argument.rpartition("=")
        path = Path(file).expanduser()
        # Every run calls its checkpoint `best`, so its folder says more.
        name = name or (path.resolve().parent.name if path.stem == "best" else path.stem)
        if name in named:
            raise typer.BadParameter(f"two are called {name!r}. Name them, as NAME=PATH.", param_hint="CHECKPOINTS")
        named[name] = None if file == _SHIPPED else path
    if len(named) < 2:
        raise typer.BadParameter("give at least two. For one, use `blinktrace evaluate`.", param_hint="CHECKPOINTS")
    return named
