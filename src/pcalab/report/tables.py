"""Estimates laid out in rows and columns, for a page, a CSV file or LaTeX."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import floor, isfinite, log10, nan
from typing import TYPE_CHECKING, Self

from pcalab.config.displays import TableConfig
from pcalab.montecarlo import Estimate
from pcalab.report import text
from pcalab.report.factors import Factor, Point, Rest, points_of
from pcalab.report.grid import Grid
from pcalab.sampling.setting import Setting
from pcalab.simulation.statistics import Row

if TYPE_CHECKING:
    import pandas as pd

SYMBOLS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "≤": r"$\le$",
    "∞": r"$\infty$",
    "×": r"$\times$",
    "\xa0": "~",
}
MATHS = {"n": "$n$", "p": "$p$", "d": "$d$", "p/n": "$p/n$"}
_POWER = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


@dataclass(frozen=True)
class Pivot:
    grid: Grid
    row_factors: list[Factor]
    column_factors: list[Factor]
    # A point of each row and of each column, by which to name it; and each row's cells.
    rows: list[Point]
    columns: list[Point]
    cells: list[list[Point | None]]
    digits: int | None = None

    @classmethod
    def of(cls, grid: Grid, rows: Mapping[Setting, list[Row]], table: TableConfig) -> Self:
        points = points_of(rows, {name: name for name in table.value})
        across = [
            *["statistic"] * (len(table.value) > 1 and "statistic" not in table.placed),
            *table.columns,
        ]
        return cls.laid_out(grid, points, table.rows, across, table.digits)

    @classmethod
    def laid_out(
        cls,
        grid: Grid,
        points: list[Point],
        down: Sequence[str] = (),
        across: Sequence[str] = (),
        digits: int | None = None,
        implied: Sequence[str] = (),
    ) -> Self:
        """Whatever else varies, unless it is `implied` by the columns, gets rows too."""
        others = grid.factors(None, [*down, *across, *implied], points)
        row_factors: list[Factor] = [*others, *down] if not implied else [*down, *others]
        column_factors: list[Factor] = list(across)
        rows = grid.split_in_order(points, row_factors)
        columns = [each[0] for each in grid.split_in_order(points, across)]
        keys = [grid.key(each, across) for each in columns]
        found = ({grid.key(each, across): each for each in row} for row in rows)
        cells = [list(map(row.get, keys)) for row in found]
        return cls(grid, row_factors, column_factors, [r[0] for r in rows], columns, cells, digits)

    @property
    def headings(self) -> list[str]:
        return list(map(self.grid.heading, self.row_factors))

    @property
    def header(self) -> list[list[tuple[str, int]]]:
        """A line for each factor of the columns: its labels, and how many columns each spans."""
        if not self.column_factors:
            return [[(each.statistic, 1) for each in self.columns]]
        lines = []
        for depth, factor in enumerate(self.column_factors, 1):
            runs = groupby(self.columns, lambda p: self.grid.key(p, self.column_factors[:depth]))  # noqa: B023
            spans = [list(run) for _, run in runs]
            lines.append([(self.grid.describe(run[0], [factor]), len(run)) for run in spans])
        return lines

    @property
    def body(self) -> list[tuple[list[str], list[Point | None]]]:
        """Each row's labels and cells. A label is left blank where it repeats that above it."""
        found = []
        above: list[str] = []
        for row, cells in zip(self.rows, self.cells, strict=True):
            labels = [self.grid.written(row, factor) for factor in self.row_factors]
            shown = ["" if labels[:k] == above[:k] else word for k, word in enumerate(labels, 1)]
            found.append((shown, cells))
            above = labels
        return found

    def number(self, cell: Point | None) -> str:
        if cell is None or not isfinite(cell.estimate.value):
            return "–"
        if self.digits is None:
            return text.with_error(cell.estimate)
        value, error = (text.fixed(each, self.digits) for each in cell.estimate)
        return f"{value}\xa0±\xa0{error}" if isfinite(cell.estimate.error) else value

    def frame(self) -> "pd.DataFrame":
        """The estimates alone; summary.csv has their errors."""
        import pandas as pd

        grid, names, values = self.grid, [], []
        for factor in self.row_factors:
            is_rest = isinstance(factor, Rest)
            names.append(getattr(factor, "key", factor))
            values.append([(grid.written if is_rest else grid.value)(r, factor) for r in self.rows])
        for place, column in enumerate(self.columns):
            name = grid.describe(column, self.column_factors) or column.statistic
            names.append(name.replace("\xa0", " "))
            cells = [row[place] for row in self.cells]
            numbers = [each.estimate.value if each else nan for each in cells]
            values.append([v if self.digits is None else round(v, self.digits) for v in numbers])
        return pd.DataFrame(dict(enumerate(values))).set_axis(names, axis=1)

    def latex(self, comment: str) -> str:
        """A `tabular` of estimate (standard error) that needs no package."""
        *upper, last = [
            [
                rf"\multicolumn{{{span}}}{{c}}{{{_escaped(name)}}}" if span > 1 else _escaped(name)
                for name, span in line
            ]
            for line in self.header
        ]
        head = [[""] * len(self.headings) + line for line in upper]
        head.append([*map(_escaped, self.headings), *last])
        body = [
            [*map(_escaped, labels), *map(self._latex_cell, cells)] for labels, cells in self.body
        ]
        lines = [
            f"% {' '.join(comment.split())} In brackets: Monte-Carlo standard errors.",
            rf"\begin{{tabular}}{{{'l' * len(self.headings)}{'r' * len(self.columns)}}}",
            *(
                line
                for part in (head, body)
                for line in (r"\hline", *(" & ".join(row) + r" \\" for row in part))
            ),
            r"\hline",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    @cached_property
    def _common_decimals(self) -> int | None:
        """For all cells, so that they line up; unless their sizes are too unlike."""
        if self.digits is not None:
            return self.digits
        noisy = [each for row in self.cells for each in row if each and each.estimate.error > 0]
        needed = [_decimals(each.estimate) for each in noisy]
        return max(needed) if needed and max(needed) - min(needed) <= 2 else None

    def _latex_cell(self, cell: Point | None) -> str:
        if cell is None or not isfinite(cell.estimate.value):
            return "--"
        decimals = (
            _decimals(cell.estimate) if self._common_decimals is None else self._common_decimals
        )
        value, error = (f"{each:z.{decimals}f}".replace("-", "$-$") for each in cell.estimate)
        some = f" [{cell.worked} of {cell.setting.replicates} worked]"
        return (
            value
            + f" ({error})" * isfinite(cell.estimate.error)
            + some * (0 < cell.worked < cell.setting.replicates)
        )


def _decimals(estimate: Estimate) -> int:
    """Down to where the error begins, and for three digits of a small value."""
    sizes = [size for size in (estimate.error / 2, abs(estimate.value) / 100) if size > 1e-14]
    return max(0, -floor(log10(sizes[0]))) if sizes else 3


def _escaped(words: str) -> str:
    if maths := re.fullmatch(r"(n|p|d|p/n)(\xa0=.*)?", words):
        return MATHS[maths[1]] + _escaped(maths[2] or "")
    words = re.sub(
        r"[\\~^<>|&%$#_{}−≤∞×\xa0]", lambda sign: SYMBOLS.get(sign[0], f"\\{sign[0]}"), words
    )
    words = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda power: f"$^{{{power[0].translate(_POWER)}}}$", words)
    words = " ".join(words.split())
    return f"{{{words}}}" if words.startswith(("[", "*")) else words
