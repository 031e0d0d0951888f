"""Arranges any grid of settings into an x axis, coloured lines and panels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, isfinite
from typing import TypeVar

from pcalab.report.text import number
from pcalab.sampling.setting import Setting
from pcalab.simulation.sample_pca import FAULTS

T = TypeVar("T")

MAX_PANELS, MAX_LINES, MAX_CATEGORIES = 6, 6, 3
SIZES = ("dimension", "samples", "aspect_ratio")
OTHER_FACTORS = (
    "covariance",
    "distribution",
    *FAULTS,
    "standardize",
    "method",
    "components",
    "engine",
    "replicates",
)
LAW_NAMES = {"student_t": "Student t", "multivariate_t": "multivariate t", "uniform": "uniform"}


@dataclass(frozen=True)
class XAxis:
    """A number that orders settings, and the factor that it stands for."""

    factor: str
    label: str
    value: Callable[[Setting], float]
    log: bool = True


SAMPLES = XAxis("samples", "Sample size n", lambda setting: setting.samples)
DIMENSION = XAxis("dimension", "Dimension p", lambda setting: setting.dimension)
ASPECT_RATIO = XAxis("aspect_ratio", "Variables per sample, p/n", lambda each: each.aspect_ratio)
STRENGTH = XAxis(
    "covariance", "Largest true eigenvalue", lambda each: each.spectrum.eigenvalue(1), log=False
)

Lines = dict[str, list[Setting]]


@dataclass(frozen=True)
class Layout:
    """Panel title → line label → settings along x."""

    panels: dict[str, Lines]
    x: XAxis | None

    @property
    def settings(self) -> list[Setting]:
        return [each for lines in self.panels.values() for line in lines.values() for each in line]


class Grid:
    def __init__(self, settings: list[Setting]) -> None:
        self.settings = settings
        self._dimension_letter = "d" if settings[0].samples == 1 else "p"

    def factors(self, x: XAxis | None = None) -> list[str]:
        """The fewest factors that, with x, tell all the settings apart."""
        by_levels = sorted(SIZES, key=lambda name: self._count([name]))
        chosen = [x.factor] if x else []
        for name in (*by_levels, *OTHER_FACTORS):
            # Under `precision`, the replicates differ but tell no settings apart.
            if self._count([*chosen, name]) > self._count(chosen) and (
                name != "replicates"
                or self._count([*SIZES, *OTHER_FACTORS[:-1]]) < len(self.settings)
            ):
                chosen.append(name)
        return sorted(chosen[1:] if x else chosen, key=("samples", *SIZES, *OTHER_FACTORS).index)

    def describe(self, setting: Setting, factors: Iterable[str] | None = None) -> str:
        """By default: its size, and whatever else varies in the grid."""
        if factors is None:
            sizes = ["dimension"] if setting.samples == 1 else ["samples", "dimension"]
            factors = sizes + [name for name in self.factors() if name not in SIZES]
        return ", ".join(self._level(setting, name) for name in factors)

    def levels(self, settings: list[Setting], factor: str) -> list[str]:
        return list(dict.fromkeys(self._level(setting, factor) for setting in settings))

    def table_factors(self) -> tuple[list[str] | None, list[str]]:
        """What names each row of a table, and what names each group of rows."""
        sizes = [name for name in self.factors() if name in (*SIZES, "method")]
        others = [name for name in self.factors() if name not in sizes]
        return (sizes, others) if sizes else (others or None, [])

    def groups(self, settings: list[Setting], x: XAxis) -> Lines:
        """Settings that differ in x alone, in order of x."""
        return _grouped(sorted(settings, key=x.value), self._describer(self.factors(x)), settings)

    def sweeps(self, settings: list[Setting], x: XAxis, least: int = 2) -> list[list[Setting]]:
        """The groups that take at least so many values of x."""
        groups = self.groups(settings, x).values()
        return [group for group in groups if len(set(map(x.value, group))) >= least]

    def main_axis(self, settings: list[Setting]) -> XAxis | None:
        """The one with the longest sweep."""
        axes = (SAMPLES, STRENGTH, DIMENSION)
        lengths = [max(map(len, self.sweeps(settings, x)), default=0) for x in axes]
        return axes[lengths.index(max(lengths))] if any(lengths) else None

    def layout(
        self, settings: list[Setting], x: XAxis | None, coloured: bool = True, colour_by: str = ""
    ) -> Layout:
        """Without an x axis, the settings stand side by side."""
        if x is None:
            return _side_by_side(spread(settings, MAX_CATEGORIES * MAX_PANELS))
        factors = [name for name in self.factors(x) if self._count([name], settings) > 1]
        fitting = [name for name in factors if self._count([name], settings) <= MAX_LINES]
        preferred = [colour_by] if colour_by else [name for name in fitting if name == "method"]
        colour = (preferred or fitting or factors)[:1] if coloured else []
        rest = self._describer([name for name in self.factors(x) if name not in colour])
        panels = _grouped(sorted(settings, key=x.value), rest, settings)
        labels = spread(list(dict.fromkeys(map(self._describer(colour), settings))), MAX_LINES)
        shown = {}
        for title in spread(list(panels), MAX_PANELS):
            lines = _grouped(panels[title], self._describer(colour), settings)
            shown[title] = {label: lines[label] for label in labels if label in lines}
        return Layout(shown, x)

    def _describer(self, factors: list[str]) -> Callable[[Setting], str]:
        return lambda setting: self.describe(setting, factors)

    def _count(self, factors: list[str], settings: list[Setting] | None = None) -> int:
        chosen = settings or self.settings
        return len({tuple(getattr(each, name) for name in factors) for each in chosen})

    def _level(self, setting: Setting, factor: str) -> str:
        """With no-break spaces, so that a title wraps between factors."""
        match factor:
            case "samples":
                return f"n\xa0=\xa0{setting.samples:,}"
            case "dimension":
                return f"{self._dimension_letter}\xa0=\xa0{setting.dimension:,}"
            case "aspect_ratio":
                return f"p/n\xa0=\xa0{number(setting.aspect_ratio, 4)}"
            case "covariance":
                return _covariance_name(setting)
            case "distribution":
                law = setting.distribution
                if law.function:
                    return law.label
                name = LAW_NAMES.get(law.name, law.name.capitalize())
                parameter = law.mean or law.freedom
                return f"{name}({number(parameter, 6)})" if isfinite(parameter) else name
            case "autocorrelation":
                return (
                    f"row correlation {number(setting.autocorrelation)}"
                    if setting.autocorrelation
                    else "independent rows"
                )
            case "outliers":
                return f"{setting.outliers or 'no'} outlier{'' if setting.outliers == 1 else 's'}"
            case "column_scales":
                return (
                    f"scales 1 to {number(setting.column_scales)}"
                    if setting.column_scales > 1
                    else "equal scales"
                )
            case "standardize":
                return "standardised" if setting.standardize else "unscaled"
            case "method":
                return setting.method.label
            case "engine":
                return f"{setting.engine} engine"
        return f"{getattr(setting, factor):,} {factor}"


def spread(items: Sequence[T], most: int) -> list[T]:
    """All of them, or `most` at even steps from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(place * (len(items) - 1) / (most - 1))] for place in range(most)]


def _side_by_side(settings: list[Setting]) -> Layout:
    count = ceil(len(settings) / MAX_CATEGORIES)
    size = ceil(len(settings) / count)
    parts = [settings[start : start + size] for start in range(0, len(settings), size)]
    titles = [f"Part {place} of {count}" if count > 1 else "" for place in range(1, count + 1)]
    return Layout({title: {"": part} for title, part in zip(titles, parts, strict=True)}, None)


def _grouped(
    settings: list[Setting], name: Callable[[Setting], str], order: list[Setting]
) -> Lines:
    groups = defaultdict(list)
    for setting in settings:
        groups[name(setting)].append(setting)
    return {key: groups[key] for key in dict.fromkeys(map(name, order)) if key in groups}


def _covariance_name(setting: Setting) -> str:
    covariance = setting.covariance
    if covariance.form == "matrix":
        return covariance.label.replace(":", "", 1)
    name = re.sub(r"[\[\]:]", "", covariance.label).replace("_", " ").replace("ar1", "AR(1)")
    return name.replace("spikes", "spike") if covariance.values.size == 1 else name
