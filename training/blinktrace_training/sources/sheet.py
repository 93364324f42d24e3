"""Reads a CSV file as spreadsheets save it, and writes one that they open safely."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from blinktrace.errors import DataError

_DELIMITERS = ",;\t|"
_FILE_COLUMNS = ("file", "path", "filename", "file_name", "filepath", "file_path", "video", "video_path")


@dataclass(frozen=True)
class Row:
    sheet: Path
    line: int
    cells: dict[str, str]  # by lower-case column name

    @property
    def file(self) -> Path:
        """The path as written, with either kind of slash."""
        if not self.cells["file"]:
            raise self.error("the file is blank. Name a file, or delete the row.")
        return Path(PureWindowsPath(self.cells["file"]).as_posix())

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.sheet}, line {self.line}: {problem}")


def read_sheet(path: Path, required: tuple[str, ...] = ()) -> list[Row]:
    """The rows under the first line that names a `file` column and the `required` ones."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. In the spreadsheet, save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read ({error.strerror}).") from error
    for delimiter in _DELIMITERS:
        lines = _lines(text, delimiter)
        try:
            for _, cells in lines:
                if len(columns := _columns(cells)) > 1 and {"file", *required} <= set(columns):
                    return list(_rows(path, columns, lines, delimiter))
        except csv.Error as error:
            raise DataError(f"{path} cannot be read as CSV ({error}). Look for a quote that is not closed.") from error
    names = " and ".join(f"`{name}`" for name in ("file", *required))
    raise DataError(f"{path} has no header row that names the columns {names}. Add one, and save it as 'CSV UTF-8'.")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text stays text: it is quoted, and marked with an apostrophe where it starts like a formula."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    with path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        csv.writer(file).writerow(header)
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    first = 1
    for cells in reader:
        yield first, [cell.strip() for cell in cells]
        first = reader.line_num + 1


def _columns(header: list[str]) -> list[str]:
    names = ["_".join(cell.lower().split()) for cell in header]
    file_column = next((name for name in _FILE_COLUMNS if name in names), None)
    return ["file" if name == file_column else "dataset" if name == "data_set" else name for name in names]


def _rows(path: Path, columns: list[str], lines: Iterator[tuple[int, list[str]]], delimiter: str) -> Iterator[Row]:
    if twice := next((name for name in columns if name and columns.count(name) > 1), None):
        raise DataError(f"{path} has two columns named `{twice}`. Rename or delete one.")
    for line, cells in lines:
        if not any(cells) or _columns(cells) == columns:  # a header repeats where two sheets were joined
            continue
        padded = cells + [""] * len(columns)
        row = Row(path, line, {name: cell for name, cell in zip(columns, padded, strict=False) if name})
        if any(cells[len(columns) :]):
            raise row.error("it has more cells than the header. Put quotes round a cell that holds the separator.")
        # A note may run over several lines, but not over lines that look like whole rows.
        if any(part.count(delimiter) >= len(columns) - 1 for cell in cells for part in cell.split("\n")[1:]):
            raise row.error("a cell runs on over the next rows. Look for a quote that is not closed.")
        yield row
