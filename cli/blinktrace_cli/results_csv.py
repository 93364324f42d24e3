"""The results file: one line a video, written as it is done, and read back to resume."""

import codecs
import csv
import io
import sys
from contextlib import suppress
from pathlib import Path

from blinktrace.errors import BlinktraceError
from blinktrace.report import Report
from blinktrace_cli.terminal import printable

COLUMNS = (
    "file",
    "verdict",
    "fake_probability",
    "confidence",
    "blink_rate",
    "blinks",
    "faces",
    "duration_s",
    "width",
    "height",
    "warnings",
    "error",
    "message",
    "video_sha256",
    "model_sha256",
)
_HEADER = codecs.BOM_UTF8 + ",".join(COLUMNS).encode() + b"\r\n"  # without the mark, Excel garbles accented names


class ResultsCsv:
    """Appends to a results file of the same model, or starts one. Any other file is refused and left as it is."""

    def __init__(self, path: Path, model_sha256: str) -> None:
        self._path = path
        self._model_sha256 = model_sha256
        self._done: set[str] = set()
        if path.exists() and not path.is_file():
            raise self._refusal("is not a plain file")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("a+b")
        try:
            self._lock()
            self._resume()
        except BaseException:
            self._file.close()
            raise

    def __contains__(self, video: Path) -> bool:
        return _name_cell(video) in self._done

    def add(self, video: Path, outcome: Report | BlinktraceError) -> None:
        if isinstance(outcome, BlinktraceError):
            cells: dict[str, object] = {"error": outcome.code, "message": printable(str(outcome))}
        elif outcome.model.sha256 == self._model_sha256:
            cells = _report_cells(outcome)
        else:
            raise BlinktraceError("A worker loaded another model than this run's. Give each node the same checkpoint.")
        line = io.StringIO()
        row = {"file": _name_cell(video), "model_sha256": self._model_sha256, **cells}
        # Text is always quoted, so that a spreadsheet which splits at semicolons cannot find a formula in a name.
        csv.DictWriter(line, COLUMNS, quoting=csv.QUOTE_NONNUMERIC).writerow(row)
        self._append(line.getvalue().encode())

    def close(self) -> None:
        with suppress(OSError):  # every row is flushed, so `add` has already raised this
            self._file.close()

    def _lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise self._refusal("is being written by another run") from None

    def _resume(self) -> None:
        self._file.seek(0)
        header = self._file.readline(2 * len(_HEADER))
        if len(header) < len(_HEADER) and _HEADER.startswith(header):
            self._file.truncate(0)
            self._append(_HEADER)
            return
        if not header.endswith(b"\n") or tuple(self._cells(header)) != COLUMNS:
            raise self._refusal("exists, and does not have the columns that `blinktrace analyze` writes")
        whole_bytes = len(header)
        for line in self._file:
            if not line.endswith(b"\n"):  # cut short by a kill: its video is analysed again
                self._file.truncate(whole_bytes)
                return
            whole_bytes += len(line)
            if not any(cells := self._cells(line)):
                continue
            if len(cells) != len(COLUMNS):
                raise self._refusal("holds a row that `blinktrace analyze` did not write")
            if cells[-1] != self._model_sha256:
                raise self._refusal("holds results from another model")
            self._done.add(cells[0])

    def _cells(self, line: bytes) -> list[str]:
        try:
            return next(csv.reader([line.decode("utf-8-sig")]))
        except (UnicodeDecodeError, csv.Error) as error:
            raise self._refusal("exists, and is not CSV in UTF-8") from error

    def _append(self, line: bytes) -> None:
        self._file.write(line)
        self._file.flush()

    def _refusal(self, reason: str) -> BlinktraceError:
        return BlinktraceError(f"{self._path} {reason}. Give --csv another name.")


def _name_cell(video: Path) -> str:
    """Absolute, so it never starts like a formula. Backslashes are doubled, so no two names share an escaped form."""
    return printable(video.as_posix().replace("\\", "\\\\"))


def _report_cells(report: Report) -> dict[str, object]:
    return {
        **report.model_dump(include={"verdict", "fake_probability", "confidence", "blink_rate"}),
        **report.video.model_dump(include={"duration_s", "width", "height"}),
        "blinks": len(report.blinks),
        "faces": len(report.faces),
        "warnings": " ".join(dict.fromkeys(warning.code for warning in report.warnings)),
        "video_sha256": report.video.sha256,
    }
