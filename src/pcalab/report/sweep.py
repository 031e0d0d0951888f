"""One figure for any estimates: over the number that varies, by category, or as nested loops."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from pcalab.report import draw
from pcalab.report.factors import Factor, Point, Rest, grouped
from pcalab.report.grid import Grid
from pcalab.report.sheet import Sheet
from pcalab.report.style import FAINT, GUIDE, INK, MUTED, SERIES, THEORY, series_style
from pcalab.sampling.setting import Setting
from pcalab.simulation.design import SIZES

# Past these, a figure becomes a nested-loop plot. The second is for panels that were asked for,
# or that one factor makes.
MAX_PANELS, MAX_ASKED_PANELS, MAX_CATEGORIES = 6, 12, 30
NESTED = (
    "This is a nested-loop plot: the settings stand side by side, and the steps beneath them show "
    "which level each factor has, from the first that is listed (lowest) to the last. Lines that "
    "coincide hide each other."
)
LEVEL_LINES = "A level line belongs to a setting that has no place on the x axis."
NOT_LOGARITHMIC = "The scale of the values is linear, as some are not positive."


@dataclass(frozen=True, kw_only=True)
class Look:
    """What is not given is chosen from the estimates."""

    x: str | None = None
    color: str | None = None
    panel: Sequence[str] = ()
    log: Sequence[str] | None = None
    width: float | None = None
    xlabel: str | None = None
    # What the levels of a summary such as `cdf` are levels of.
    at_label: str = ""
    never_x: Sequence[str] = ()
    # Named rows, and not nested loops, for as long as they fit.
    prefers_rows: bool = False
    # Linear from −1 to 1, and logarithmic beyond, so that a few large values hide no small ones.
    compressed: bool = False
    limits: tuple[float, float] | None = None
    ticks: Sequence[float] = ()
    guide: tuple[float, str] | None = None
    theory_label: str = "Theory"
    # From a line's points and the x axis: theory at finer steps, or None for that at the points.
    curve: Callable[[list[Point], str], tuple[Any, Any] | None] | None = None


class Figure(NamedTuple):
    sheet: Sheet
    shown: list[Setting]
    # For the end of its caption.
    note: str = ""


def sweep(grid: Grid, points: Sequence[Point], label: str, look: Look) -> Figure:
    points = [each for each in points if np.isfinite(each.estimate.value)]
    chart = _Chart(grid, points, label, look)
    panels, numeric = grid.split_in_order(points, chart.rest), chart.has_numeric_x()
    is_asked = look.x or look.panel
    if numeric and len(panels) <= (
        MAX_ASKED_PANELS if is_asked or len(chart.rest) == 1 else MAX_PANELS
    ):
        sheet, note = chart.lines(panels)
    elif (not numeric or look.prefers_rows) and chart.fits_in_rows():
        sheet, note = chart.categories(), ""
    else:
        sheet, note = chart.nested(), NESTED
    if "y" in (look.log or ()) and min(each.estimate.value for each in points) <= 0:
        note = f"{note} {NOT_LOGARITHMIC}".strip()
    return Figure(sheet, list(dict.fromkeys(each.setting for each in points)), note)


class _Chart:
    def __init__(self, grid: Grid, points: list[Point], label: str, look: Look) -> None:
        self.grid, self.points, self.label, self.look = grid, points, label, look
        placed = [each for each in (look.color, *look.panel) if each]
        has_x = look.x and any(grid.value(each, look.x) is not None for each in points)
        self.x = look.x if has_x else grid.main_axis(points, [*look.never_x, *placed])
        others = grid.factors(self.x, placed, points)
        self.colour: list[Factor] = [look.color] if look.color else self._best_colour(others)
        if look.color and (owner := self._partly_placed(look.color, others)):
            self.colour = [*owner, look.color]
        self.rest = [*look.panel, *(each for each in others if each not in self.colour)]
        # A method keeps its colour in a figure that lacks the first one.
        one_method = not self.colour and len({each.setting.method for each in points}) == 1
        self._series_by = ["method"] if one_method else self.colour
        by_method = set(map(grid.owner, self._series_by)) == {"method"}
        known: list[Any] = grid.settings if by_method else points
        keys = (grid.key(each, self._series_by) for each in grid.ordered(known, self._series_by))
        self._series = {key: place for place, key in enumerate(dict.fromkeys(keys))}

    def lines(self, panels: list[list[Point]]) -> tuple[Sheet, str]:
        grid, look, x, note = self.grid, self.look, self.x, ""
        assert x
        titles = [grid.describe(panel[0], self.rest) for panel in panels]
        xlabel = look.xlabel or (x == "at" and look.at_label) or grid.axis_label(x)
        sheet = Sheet(titles, xlabel, self.label, **self._size(len(panels)))
        places = sorted({grid.value(each, x) for each in self.points if self._has_place(each)})
        for axes, panel in zip(sheet.axes, panels, strict=True):
            for series, name, line in self._coloured(panel):
                if swept := grid.ordered(list(filter(self._has_place, line)), [x]):
                    self._line(axes, swept, series, name)
                for turn, point in enumerate(each for each in line if not self._has_place(each)):
                    label = ", ".join(
                        filter(None, [name * bool(self.colour), grid.describe(point, [x])])
                    )
                    draw.level(axes, point.estimate, series, label or name, turn + bool(swept))
                    note = LEVEL_LINES
            self._x_scale(axes, places)
            axes.update_datalim([(places[0], 1), (places[-1], 1)], updatey=False)
        self._value_scale([axes.yaxis for axes in sheet.axes])
        return sheet, note

    def has_numeric_x(self) -> bool:
        return bool(
            self.x and self.grid.is_numeric(self.x) and any(map(self._has_place, self.points))
        )

    def _has_place(self, point: Point) -> bool:
        """On the x axis. A logarithmic one has none for 0."""
        value = self.grid.value(point, self.x or "")
        lowest = 0 if "x" in (self.look.log or ()) else -np.inf
        return value is not None and lowest < value < np.inf

    def fits_in_rows(self) -> bool:
        rows = self.grid.split(self.points, self._row_factors())
        panels = self.grid.split(self.points, list(self.look.panel))
        return len(rows) <= MAX_CATEGORIES and len(panels) <= MAX_PANELS

    def categories(self) -> Sheet:
        """A row for each, so that long names can be read."""
        grid, factors = self.grid, self._row_factors()
        rows = grid.split_in_order(self.points, factors)
        place = {grid.key(row[0], factors): at for at, row in enumerate(rows)}
        names = [grid.describe(row[0], factors) or grid.describe(row[0]) for row in rows]
        names = [textwrap.fill(name, 34, max_lines=3, placeholder="…") for name in names]
        panels = grid.split(self.points, list(self.look.panel))
        used = sorted({series for series, _, _ in self._coloured(self.points)})
        count = 1 if factors == self.colour else len(used)
        height = max(0.1 + 0.125 * max(name.count("\n") + 1 for name in names), 0.07 * count + 0.12)
        titles = [grid.describe(panel[0], self.look.panel) for panel in panels]
        size = {"width": self.look.width or 5.2, "height": 0.8 + height * max(len(rows), 2.5)}
        sheet = Sheet(titles, self.label, columns=1, **size)  # type: ignore[arg-type]
        for axes, panel in zip(sheet.axes, panels, strict=True):
            for series, name, line in self._coloured(panel):
                shift = 0.7 * ((used.index(series) + 0.5) / count - 0.5) if count > 1 else 0
                y = [place[grid.key(each, factors)] + shift for each in line]
                name = "" if factors == self.colour else name
                draw.dots(axes, y, line, series, name, self.look.theory_label)
            axes.set_yticks(range(len(rows)), names, size=8.5, color=INK)
            axes.set_ylim(len(rows) - 0.5, -0.5)
            axes.grid(False, axis="y")
            axes.hlines(
                np.arange(1, len(rows)) - 0.5,
                0,
                1,
                transform=axes.get_yaxis_transform(),
                color=FAINT,
                lw=0.6,
            )
            axes.locator_params("x", nbins=4)
        self._value_scale([axes.xaxis for axes in sheet.axes])
        return sheet

    def nested(self) -> Sheet:
        grid, points = self.grid, self.points
        factors = sorted(self.rest, key=lambda each: len(grid.split(points, [each])))
        factors += [self.x] if self.x else []
        scenarios = grid.split_in_order(points, factors)
        place = {grid.key(each[0], factors): at for at, each in enumerate(scenarios)}
        sheet = Sheet([""], "", self.label, width=self.look.width or 6.6, height=3.3)
        (axes,) = sheet.axes
        for series, name, line in self._coloured(points):
            at = [place[grid.key(each, factors)] for each in line]
            draw.steps(axes, at, line, len(scenarios), series, name, self.look.theory_label)
        axes.set(xlim=(-0.5, len(scenarios) - 0.5), xticks=[])
        self._value_scale([axes.yaxis])
        sheet.footer = 0.42 * len(factors)
        firsts = [each[0] for each in scenarios]
        sheet.when_laid_out(lambda: self._ladders(sheet, factors, firsts))
        return sheet

    def _ladders(self, sheet: Sheet, factors: list[Factor], scenarios: list[Point]) -> None:
        (axes,), grid = sheet.axes, self.grid
        width, height = np.array(axes.get_window_extent().size) / sheet.figure.dpi
        below = axes.inset_axes((0, -sheet.footer / height, 1, sheet.footer / height))
        below.set(xlim=axes.get_xlim(), ylim=(-len(factors), 0))
        below.set_axis_off()
        edges = np.arange(len(scenarios) + 1) - 0.5
        for row, factor in enumerate(factors):
            levels = grid.split_in_order(scenarios, [factor])
            rank = {grid.value(each[0], factor): at for at, each in enumerate(levels)}
            steps = np.array([rank[grid.value(each, factor)] for each in scenarios])
            heights = -row - 0.95 + 0.38 * steps / max(steps.max(), 1)
            below.stairs(heights, edges, baseline=None, color=MUTED, lw=1)
            listed = "; ".join(grid.written(each[0], factor) for each in levels)
            if len(levels) > 12:
                listed = " to ".join(grid.written(levels[end][0], factor) for end in (0, -1))
                listed += f", in {len(levels)} steps"
            words = textwrap.shorten(
                f"{grid.axis_label(factor)}: {listed}", int(16 * width), placeholder=" …"
            )
            below.text(-0.5, -row - 0.48, words, size=8.5, va="bottom")

    def _line(self, axes: Axes, line: list[Point], series: int, name: str) -> None:
        assert self.x
        x, look = [self.grid.value(each, self.x) for each in line], self.look
        # More than two bands would run into mud.
        if series < 2 and all(each.band for each in line):
            low, high = np.array([each.band for each in line]).T
            axes.fill_between(x, low, high, color=series_style(series)["color"], alpha=0.14, lw=0)
        draw.points(axes, x, line, series, name)
        if look.curve and (curve := look.curve(line, self.x)):
            axes.plot(*curve, label=look.theory_label if len(curve[0]) else "", **THEORY)
        else:
            draw.theory(axes, x, line, look.theory_label)

    def _coloured(self, points: list[Point]) -> list[tuple[int, str, list[Point]]]:
        """Each series' number, label and points."""
        grid, found = self.grid, []
        for line in grouped(points, lambda each: grid.key(each, self.colour)):
            name = grid.describe(line[0], self.colour)
            found.append(
                (self._series[grid.key(line[0], self._series_by)], name or self._alone(), line)
            )
        return sorted(found, key=lambda each: each[0])

    def _alone(self) -> str:
        """The label of the only series, if the key has anything else."""
        if not self.look.guide and not any(each.theory for each in self.points):
            return ""
        methods = {each.setting.method for each in self.points}
        is_one_of_several = len(methods) == 1 < len({each.method for each in self.grid.settings})
        return self.grid.describe(self.points[0], ["method"]) if is_one_of_several else "Simulation"

    def _best_colour(self, factors: list[Factor]) -> list[Factor]:
        def rank(factor: Factor) -> int:
            first = ["statistic", "method", self.grid.owner(self.x or ""), "component"]
            name = self.grid.owner(factor)
            return first.index(name) if name in first else len(first)

        fitting = [
            each for each in factors if len(self.grid.split(self.points, [each])) <= len(SERIES)
        ]
        # With no x axis, the settings are named in rows, and colour is for what is compared.
        return sorted((each for each in fitting if self.x or rank(each) < 4), key=rank)[:1]

    def _partly_placed(self, option: str, factors: list[Factor]) -> list[Factor]:
        """Colour by a method's option also tells apart the methods that lack it."""
        return [each for each in factors if isinstance(each, Rest) and option in each.without]

    def _row_factors(self) -> list[Factor]:
        rest = [each for each in self.rest if each not in self.look.panel]
        return [*rest, *([self.x] if self.x else [])] or self.colour

    def _size(self, panels: int) -> dict[str, Any]:
        if not (width := self.look.width):
            return {"small": panels > 4 or panels == 3}
        most = max(1, int(width / 2.1))
        columns = ceil(panels / ceil(panels / most))
        return {
            "columns": columns,
            "width": width / columns,
            "height": max(2.2, 0.7 * width / columns),
        }

    def _x_scale(self, axes: Axes, places: list[float]) -> None:
        if self.look.log is None:
            # Sizes are mostly spaced by ratios; other numbers, only if they span a wide range.
            steps = np.diff(places)
            even = (len(steps) > 1 and np.allclose(steps, steps[0])) or self.x == "at"
            log = not even and places[-1] > (3 if self.x in SIZES else 30) * places[0]
        else:
            log = "x" in self.look.log
        if log and places[0] > 0:
            draw.log_scale(axes.xaxis, places)
        elif all(float(place).is_integer() for place in places):
            axes.locator_params("x", integer=True)

    def _value_scale(self, panels: list[Axis]) -> None:
        """One scale for all panels."""
        look, values = self.look, [each.estimate.value for each in self.points]
        wide = max(values) > 300 * min(values) and not look.limits and not look.guide
        log = min(values) > 0 and (wide if look.log is None else "y" in look.log)
        for axis in panels:
            axes, letter = axis.axes, axis.axis_name  # type: ignore[attr-defined]
            if look.guide and not (log and look.guide[0] <= 0):
                line = axes.axhline if letter == "y" else axes.axvline
                line(look.guide[0], label=look.guide[1], **GUIDE)
            if log:
                draw.log_scale(axis)
            elif look.compressed and np.abs(values).max() > 5:
                draw.compressed_scale(axis)
            if look.ticks:
                axis.set_ticks(look.ticks)
            axes.autoscale_view()
        ranges = np.array([axis.get_view_interval() for axis in panels])
        for axis in panels:
            axis.axes.set(**{f"{letter}lim": look.limits or (ranges.min(), ranges.max())})
