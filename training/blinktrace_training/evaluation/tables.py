"""A table, written as Markdown and as LaTeX."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from blinktrace_training.evaluation.intervals import Estimate, Rate

Cell = str | int | Estimate
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}"} | {sign: f"\\{sign}" for sign in "&%$#_{}"}


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def texts(self) -> list[list[str]]:
        return [[text_of(cell) for cell in row] for row in self.rows]

    def markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return f"| {' | '.join(map(_markdown, cells))} |"

        rule = "|---|" + "---:|" * (len(self.header) - 1)
        return "\n".join([_markdown(self.caption), "", line(self.header), rule, *map(line, self.texts()), ""])

    def latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            # Without the braces, a name that starts with [ or * would be read as an option of the line break.
            guard = "{}" if cells[0].startswith(("[", "*")) else ""
            return f"      {guard}{' & '.join(map(_latex, cells))} \\\\"

        return "\n".join(
            [
                r"% Needs \usepackage{booktabs,adjustbox}",
                r"\begin{table}[htbp]",
                r"  \centering",
                rf"  \caption{{{_latex(self.caption)}}}",
                rf"  \label{{tab:{self.name.replace('_', '-')}}}",
                r"  \begin{adjustbox}{max width=\linewidth}",
                rf"    \begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
                r"      \toprule",
                line(self.header),
                r"      \midrule",
                *map(line, self.texts()),
                r"      \bottomrule",
                r"    \end{tabular}",
                r"  \end{adjustbox}",
                r"\end{table}",
                "",
            ]
        )

    def save(self, folder: Path) -> None:
        """With no rows, it removes what an earlier run left."""
        folder.mkdir(parents=True, exist_ok=True)
        for suffix, text in ((".md", self.markdown()), (".tex", self.latex())):
            path = folder / f"{self.name}{suffix}"
            if self.rows:
                path.write_text(text, encoding="utf-8")
            else:
                path.unlink(missing_ok=True)


def text_of(cell: Cell) -> str:
    if not isinstance(cell, Estimate):
        return str(cell)
    if math.isnan(cell.value):
        return "n/a"
    if isinstance(cell, Rate):
        return f"{cell.count}/{cell.of} = {cell.value:.1%} [{100 * cell.low:.1f}, {100 * cell.high:.1f}]"
    return f"{cell.value:z.3f}" + ("" if math.isnan(cell.low) else f" [{cell.low:z.2f}, {cell.high:z.2f}]")


def _markdown(text: str) -> str:
    return re.sub(r"[\\|*`<]|\b_|_\b|\](?=\()", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    escaped = "".join(_LATEX.get(sign, sign) for sign in " ".join(text.split()))
    return re.sub(r"(?<![\w.])-(?=\d)", "$-$", escaped)
