"""`blinktrace evaluate`: the tables and figures of one checkpoint."""

from pathlib import Path
from typing import Annotated, Any

import typer

from blinktrace_cli import measuring, terminal
from blinktrace_cli.measuring import STUDIES, TUNING


def _study(text: str) -> Any:
    return typer.Option(min=0, metavar="N", help=text, rich_help_panel=STUDIES, show_default=False)


def _setting(text: str, **details: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=TUNING, **details)


def evaluate(
    data: measuring.Data,
    out: measuring.Out,
    checkpoint: Annotated[Path | None, typer.Option(help="The model to measure.", show_default="shipped")] = None,
    split: measuring.SplitName = "test",
    only: measuring.Only = "all",
    limit: measuring.Limit = None,
    pool: measuring.Pools = None,
    tags: Annotated[Path | None, typer.Option(help="A CSV of files and tags to break false alarms down by.")] = None,
    seed: measuring.Seed = 0,
    workers: measuring.Workers = None,
    degrade: Annotated[int, _study("Curves under compression, downscaling, blur and noise.")] = 0,
    everyday: Annotated[int, _study("False alarms under webcam noise, poor light, filters and messengers.")] = 0,
    attack: Annotated[int, _study("FGSM and PGD at 0, 0.5, 1, 2, 4 and 8 /255.")] = 0,
    art: Annotated[int, _study("ART's APGD and Square beside those, and the worst of the four.")] = 0,
    forge: Annotated[int, _study("Perturb caught fakes inside the video, encode it, and analyse it again.")] = 0,
    study_on: measuring.StudyOn = "all",
    attack_steps: measuring.AttackSteps = 10,
    clip_steps: measuring.ClipSteps = None,
    art_epsilon: Annotated[
        list[float] | None, _setting("A bound for --art, in /255. Repeatable.", min=0.01, max=64, show_default="1, 8")
    ] = None,
    square_queries: Annotated[int, _setting("Queries of the Square attack.", min=1)] = 200,
    forge_epsilon: Annotated[float, _setting("The forger's bound, in /255.", min=0.01, max=64)] = 2,
    forge_crf: Annotated[int, _setting("The forger's H.264 quality; lower is finer.", min=1, max=51)] = 23,
) -> None:
    """Measure a checkpoint on a prepared data set, and write tables and figures."""
    from blinktrace_training.evaluation import chapter
    from blinktrace_training.evaluation.evaluate import evaluate
    from blinktrace_training.evaluation.options import Options

    options = Options(
        split=split,
        only=only,
        limit=limit,
        pools=pool or (),
        tags=tags,
        seed=seed,
        degrade=degrade,
        everyday=everyday,
        attack=attack,
        art=art,
        forge=forge,
        study_on=study_on,
        attack_steps=attack_steps,
        clip_steps=clip_steps,
        art_epsilons_255=art_epsilon or Options.art_epsilons_255,
        square_queries=square_queries,
        forge_epsilon_255=forge_epsilon,
        forge_crf=forge_crf,
    )
    metrics, verdicts, *_ = chapter.tables(evaluate(data, checkpoint, out, options, workers=workers, watcher=terminal))
    measuring.show(metrics, columns=7)
    measuring.show(verdicts)
    terminal.note(f"All tables and figures are in {out / 'results.md'}.")
