"""Scores a split as the service would, runs the studies that were asked for, and writes the results."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import DataError
from blinktrace_training.cache import Cache
from blinktrace_training.evaluation import conditions, false_alarms, subsets
from blinktrace_training.evaluation.bench import Bench
from blinktrace_training.evaluation.degradation import Degraded, degrade
from blinktrace_training.evaluation.findings import Findings, Studies
from blinktrace_training.evaluation.forger import Forgery, forge
from blinktrace_training.evaluation.options import Options
from blinktrace_training.evaluation.outputs import write_outputs
from blinktrace_training.evaluation.pipeline import Trial
from blinktrace_training.evaluation.results import Result
from blinktrace_training.evaluation.robustness import EPSILONS_255
from blinktrace_training.evaluation.summary import Calibration, Summary
from blinktrace_training.evaluation.traits import Traits
from blinktrace_training.evaluation.white_box import WhiteBox, independent_attacks, projected_gradient
from blinktrace_training.items import Item
from blinktrace_training.watcher import NOBODY, Watcher


def evaluate(
    data: Path,
    checkpoint: Path | None,
    out: Path,
    options: Options,
    *,
    workers: int | None = None,
    watcher: Watcher = NOBODY,
) -> Findings:
    loaded = Checkpoint.load(checkpoint)
    cache = Cache.open_for(data, [loaded])
    videos = videos_of(cache, options)
    # Whatever can be refused is, before anything costly starts.
    pools, studied = subsets.pooled(videos, options.pools), subsets.select(videos, options.study_on)
    tags = false_alarms.read_tags(options.tags, videos) if options.tags else {}
    bench = Bench.open(cache, loaded, out, workers, watcher)

    results = bench.score("Scoring videos", [Trial(item) for item in videos])
    result_of = {result.item: result for result in results}
    reals = [result for result in results if not result.item.label]
    traits = {r.item: Traits.of(r, cache.track(bench.entries[r.item])) for r in reals if r.item in bench.entries}

    def summaries(named: subsets.Subsets) -> dict[str, Summary]:
        return {name: Summary.of([result_of[item] for item in items]) for name, items in named.items()}

    findings = Findings(
        bench.checkpoint.info,
        cache.data_hash,
        options,
        Summary.of(results),
        summaries(pools),
        summaries(subsets.by_dataset(videos)),
        summaries(subsets.by_method(videos)),
        dict(Counter(result.outcome.error for result in results if result.outcome.error)),
        Calibration.of(results),
        false_alarms.slices(reals, traits, tags),
        false_alarms.shortcuts(reals, traits),
        _study(bench, [result_of[item] for item in studied], options),
    )
    write_outputs(out, findings, results, traits)
    return findings


def videos_of(cache: Cache, options: Options) -> list[Item]:
    """Those that `prepare` skipped too: the service would be asked about them all the same."""
    items = [entry.item for entry in cache.entries] + [skipped.item for skipped in cache.skipped]
    if not (videos := [item for item in items if item.split == options.split and not item.is_still]):
        raise DataError(f"The {options.split} split of {cache.folder} has no videos. Choose another with --split.")
    videos = subsets.select(videos, options.only)
    if not any(Path(item.path).exists() for item in videos):
        raise DataError(
            f"The videos are no longer where they were prepared, such as {videos[0].path}. "
            "Run `blinktrace prepare` again on their new place: it reuses the crops."
        )
    return subsets.sample(videos, options.limit, options.seed) if options.limit else videos


def _study(bench: Bench, results: Sequence[Result], options: Options) -> Studies:
    result_of = {result.item: result for result in results}

    def some(count: int, among: Sequence[Item], kind: str) -> list[Item]:
        if count and not among:
            bench.watcher.note(f"A study is left out, because there is no {kind} to run it on.")
        return subsets.sample(among, count, options.seed)

    def degraded(items: list[Item], which: Sequence[conditions.Condition]) -> list[Degraded]:
        return degrade(bench, [result_of[item] for item in items], which, options.seed) if items else []

    reals = [item for item in result_of if not item.label]
    cropped = [item for item in result_of if item in bench.entries]
    caught = [result.item for result in results if result.item.label and result.outcome.verdict == "FAKE"]
    white_box = WhiteBox(bench, options.clip_steps, options.seed)
    ours = projected_gradient(1) | projected_gradient(options.attack_steps)
    theirs = independent_attacks(2 * options.attack_steps, options.square_queries) if options.art else {}
    forgery = Forgery(
        bench.checkpoint.path,
        options.forge_epsilon_255,
        options.attack_steps,
        options.clip_steps,
        options.forge_crf,
        options.seed,
    )
    to_forge = some(options.forge, caught, "fake that was called FAKE")
    return Studies(
        degraded(some(options.degrade, list(result_of), "video"), conditions.CURVES),
        degraded(some(options.everyday, reals, "real video"), conditions.EVERYDAY),
        white_box.run(some(options.attack, cropped, "cached face"), ours, EPSILONS_255),
        white_box.run(some(options.art, cropped, "cached face"), ours | theirs, (0, *options.art_epsilons_255)),
        forge(bench, to_forge, forgery) if to_forge else [],
    )
