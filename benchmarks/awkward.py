"""Checks folders made by make_awkward_videos.sh: python -m benchmarks.awkward FOLDER..."""

import sys
from collections.abc import Iterator
from pathlib import Path

from blinktrace import Analyzer, BlinktraceError, Report


def faults(analyzer: Analyzer, folder: Path) -> Iterator[str]:
    def outcome(path: Path) -> Report | BlinktraceError:
        try:
            return analyzer.analyze(path, overlays=False)
        except BlinktraceError as error:
            return error

    def answer(result: Report | BlinktraceError) -> str:
        return f"{result.verdict}, {len(result.blinks)} blinks" if isinstance(result, Report) else result.code

    reference = analyzer.analyze(folder / "reference.mp4", overlays=False)
    print(f"{folder}: {answer(reference)}, probability {reference.fake_probability}")
    for path in sorted(folder.glob("*/*")):
        result = outcome(path)
        right = {
            "same": answer(result) == answer(reference),
            "partial": isinstance(result, Report) and any(w.code != "uncertain" for w in result.warnings),
            "refuse": isinstance(result, BlinktraceError),
        }
        if not right[path.parent.name]:
            probability = result.fake_probability if isinstance(result, Report) else None
            yield f"{path.relative_to(folder)}: {answer(result)}, probability {probability}"


if __name__ == "__main__":
    shipped = Analyzer()
    for name in sys.argv[1:]:
        found = list(faults(shipped, Path(name)))
        print(
            *(f"  {fault}" for fault in found), f"  {len(found)} wrong of {len(list(Path(name).glob('*/*')))}", sep="\n"
        )
