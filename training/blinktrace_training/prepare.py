"""Turns labelled sources into a cache of aligned faces."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from blinktrace.errors import BlinktraceError, DataError, FileUnreadableError
from blinktrace.faces.mesh import FaceMesh
from blinktrace.workers import Heartbeat, run_all
from blinktrace_training.cache import Cache, Entry, Skipped, Track, track_path
from blinktrace_training.extract import extract
from blinktrace_training.items import LABEL_NAMES, SPLITS, Item
from blinktrace_training.sources.catalogue import Catalogue, Choice, catalogue
from blinktrace_training.sources.sheet import write_sheet
from blinktrace_training.watcher import NOBODY, Watcher

SKIPPED_FILE = "skipped.csv"
_STALL_S = 600  # for one file, of which only the start is read
_SKIPS_SHOWN = 10


def prepare(
    sources: Sequence[str],
    out: Path,
    choice: Choice,
    *,
    downloads: Path | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    watcher: Watcher = NOBODY,
) -> Cache:
    """Files whose crops are already in `out` are not cropped again. The index lists just these `sources`."""
    out = out.resolve()
    # Beside the cache and not in it, so that the cache stays small enough to copy to another machine.
    found = catalogue(sources, choice, (downloads or out.with_name(f"{out.name}-videos")).resolve())
    for note in found.notes:
        watcher.note(note)
    _need_both_classes(found.items, "The sources hold no {} videos. Training and evaluation need both kinds.")
    try:
        (out / "tracks").mkdir(parents=True, exist_ok=True)
        _download(found, watcher)
        results = _crop_all(found.items, out, workers, ray_address, watcher)
        cache = Cache(out, [r for r in results if isinstance(r, Entry)], [r for r in results if isinstance(r, Skipped)])
        _list_skipped(cache.skipped + found.left_out, out / SKIPPED_FILE, watcher)
        kept = [entry.item for entry in cache.entries]
        _need_both_classes(kept, "Every {} file was skipped, so there is nothing to learn from. See the reasons above.")
        cache.save()
    except OSError as error:
        raise DataError(f"{out} cannot be written ({error.strerror}). Free some space or choose another.") from error
    for note in (*_thin_splits(kept, choice), *_copies(cache.entries)):
        watcher.note(note)
    return cache


def _download(found: Catalogue, watcher: Watcher) -> None:
    for archive in found.archives:
        paths = archive.missing(Path(item.path) for item in found.items)
        with watcher.progress_bar("Downloading", len(paths)) as bar:
            for _ in archive.download(paths):
                bar.advance()


def _crop_all(
    items: list[Item], out: Path, workers: int | None, ray_address: str | None, watcher: Watcher
) -> list[Entry | Skipped]:
    results: dict[Item, Entry | Skipped] = {}
    crops = run_all(FaceMesh, partial(_crop, out), items, workers=workers, ray_address=ray_address, stall_s=_STALL_S)
    with watcher.progress_bar("Cropping faces", len(items)) as bar, closing(crops):
        for item, cropped in crops:
            if isinstance(cropped, BlinktraceError):
                results[item] = Skipped(item, cropped.code, str(cropped))
            else:
                key, track = cropped
                if track is not None:  # saved here and not by the worker, whose machine may not see `out`
                    track.save(track_path(out, key))
                results[item] = Entry(item, key)
            bar.advance()
    return [results[item] for item in items]


def _crop(out: Path, mesh: FaceMesh, item: Item, _heartbeat: Heartbeat) -> tuple[str, Track | None]:
    try:
        with Path(item.path).open("rb") as file:
            key = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileUnreadableError(f"The file cannot be read ({error.strerror}). Check its path.") from error
    return key, None if track_path(out, key).exists() else extract(item, mesh)


def _list_skipped(skipped: list[Skipped], path: Path, watcher: Watcher) -> None:
    rows = [(each.item.path, LABEL_NAMES[each.item.label], each.code, each.reason) for each in skipped]
    write_sheet(path, ("file", "label", "code", "reason"), rows)
    for each in skipped[:_SKIPS_SHOWN]:
        watcher.note(f"Skipped {each.item.path}: {each.reason}")
    if skipped:
        causes = ", ".join(f"{count} {code}" for code, count in Counter(each.code for each in skipped).most_common())
        watcher.note(f"Skipped {len(skipped)} in all ({causes}). They are listed in {path}.")


def _need_both_classes(items: list[Item], message: str) -> None:
    for label, name in enumerate(LABEL_NAMES):
        if not any(item.label == label for item in items):
            raise DataError(message.format(name))


def _thin_splits(items: list[Item], choice: Choice) -> list[str]:
    present = {(item.split, item.label) for item in items}
    empty = [
        f"{split} has no {name}s"
        for split in SPLITS
        for label, name in enumerate(LABEL_NAMES)
        if choice.shares[split] and (split, label) not in present
    ]
    return [f"Warning: {', '.join(empty)}. Add videos of more people, or change --shares."] if empty else []


def _copies(entries: list[Entry]) -> list[str]:
    """The same bytes under two names escape the split by people."""
    by_key = defaultdict(list)
    for entry in entries:
        by_key[entry.key].append(entry.item)
    clashes = [same for same in by_key.values() if len({(item.split, item.label) for item in same}) > 1]
    if not clashes:
        return []
    names = " and ".join(f"{item.path} ({item.split}, {LABEL_NAMES[item.label]})" for item in clashes[0][:3])
    return [f"Warning: identical files lie in different splits or classes ({len(clashes)} sets), such as {names}."]
