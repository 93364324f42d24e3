"""Checks folders made by make_awkward_videos.sh: python -m benchmarks.awkward FOLDER..."""

import sys
from pathlib import Path

from blinktrace import Analyzer, BlinktraceError, Report

Outcome = Report | BlinktraceError


def outcome(analyzer: Analyzer, path: Path) -> Outcome:
    try:
        return analyzer.analyze(path, overlays=False)
    except BlinktraceError as error:
        return error


def answer(result: Outcome) -> str:
    return f"{result.verdict}, {len(result.blinks)} blinks" if isinstance(result, Report) else result.code


def probability(result: Outcome) -> float | None:
    return result.fake_probability if isinstance(result, Report) else None


def is_right(kind: str, result: Outcome, reference: Outcome) -> bool:
    return {
        "same": answer(result) == answer(reference),
        "partial": isinstance(result, Report) and any(w.code != "uncertain" for w in result.warnings),
        "refuse": isinstance(result, BlinktraceError),
    }[kind]


def check(analyzer: Analyzer, folder: Path) -> None:
    reference = outcome(analyzer, folder / "reference.mp4")
    results = {path: outcome(analyzer, path) for path in sorted(folder.glob("*/*"))}
    wrong = {path: result for path, result in results.items() if not is_right(path.parent.name, result, reference)}
    same = [p for path, result in results.items() if path.parent.name == "same" and (p := probability(result))]
    print(f"{folder}: {answer(reference)}, probability {probability(reference)}; copies {min(same)} to {max(same)}")
    for path, result in wrong.items():
        print(f"  {path.relative_to(folder)}: {answer(result)}, probability {probability(result)}")
    print(f"  {len(wrong)} wrong of {len(results)}")


if __name__ == "__main__":
    shipped = Analyzer()
    for name in sys.argv[1:]:
        check(shipped, Path(name))
