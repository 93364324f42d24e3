"""What `evaluate` and `compare` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from blinktrace_cli.terminal import printable
from blinktrace_training.items import Split

if TYPE_CHECKING:
    from blinktrace_training.evaluation.tables import Table

STUDIES = "Studies (N is the most videos that each may use)"
TUNING = "Settings of the studies"

Data = Annotated[Path, typer.Option(help="A cache from `blinktrace prepare`.")]
Out = Annotated[Path, typer.Option(help="The folder for the results. What it holds already is not measured again.")]
SplitName = Annotated[Split, typer.Option(help="The split to score.")]
Only = Annotated[str, typer.Option(metavar="SETS", help="Score only these, such as ffpp/c23 or dfd+dfdc.")]
Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="Score only a seeded sample.")]
Pools = Annotated[
    list[str] | None, typer.Option(metavar="[NAME=]SETS", help="Also report these together, as dfd+dfdc. Repeatable.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the samples, the noise and the attacks.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Videos analysed at once.", show_default="one a core")]
StudyOn = Annotated[
    str, typer.Option(metavar="SETS", help="Draw the studies' videos from these.", rich_help_panel=TUNING)
]
AttackSteps = Annotated[int, typer.Option(min=1, help="Steps of PGD.", rich_help_panel=TUNING)]
ClipSteps = Annotated[
    int | None,
    typer.Option(min=2, help="Attack shorter clips, to save time.", show_default="a window", rich_help_panel=TUNING),
]


def show(table: "Table", columns: int | None = None) -> None:
    lines = [[printable(cell) for cell in line[:columns]] for line in (table.header, *table.texts())]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")
    print()
