"""The figures and tables that a config declares, or that its own measures and summaries imply."""

import inspect
import re
from typing import NamedTuple

from pcalab.config.displays import FigureConfig
from pcalab.report import text
from pcalab.report.content import Content
from pcalab.report.factors import Point, points_of
from pcalab.report.results import Results
from pcalab.report.sweep import Figure, Look, sweep
from pcalab.report.tables import Pivot
from pcalab.simulation.statistics import Statistic, frequency, quantile

MAX_IMPLIED_FIGURES, MAX_IMPLIED_TABLES, MAX_COLUMNS = 8, 20, 8


class Shown(NamedTuple):
    """A figure by its name, or a table."""

    name: str
    caption: str
    table: Pivot | None = None


def add_to(content: Content, results: Results) -> None:
    config, figures = results.simulation.config, []
    own = {each.name for each in results.simulation.experiment.statistics}
    implied = [
        each for name, each in results.declared.items() if name not in own and results.points(name)
    ]
    wanted = config.figures or {
        _file_name(each.name, place): FigureConfig(y=[each.name])
        for place, each in enumerate(implied[:MAX_IMPLIED_FIGURES], 1)
    }
    for name, figure in wanted.items():
        if drawn := _figure(results, figure):
            # A kind's own figure of the same name gives up its file name, and keeps its place.
            clashing = [each for each in content.figures if each.casefold() == name.casefold()]
            content.files |= {each: f"{each}-default" for each in clashing}
            content.add(f"own-{name}", *drawn)
            content.files[f"own-{name}"] = name
            figures.append(Shown(f"own-{name}", figure.caption or _caption(results, figure.y)))
    if figures and (config.figures or not content.cover[0]):
        content.cover = (figures[0].name, 0)
    declared = [
        Shown(
            name,
            table.caption or _subject(results, table.value) + ".",
            Pivot.of(results.grid, results.statistics, table),
        )
        for name, table in config.tables.items()
    ]
    content.tables |= {each.name: (each.table, each.caption) for each in declared if each.table}
    tabled = {name for table in config.tables.values() for name in table.value}
    untabled = [each.name for each in implied if each.name not in tabled]
    content.facts |= {
        "own_figures": figures,
        "declared_tables": declared,
        "implied_tables": [by_method(results, name) for name in untabled[:MAX_IMPLIED_TABLES]],
        "explained": _explained(results),
    }


def by_method(results: Results, name: str) -> Shown:
    """One statistic, with a column for each method, level or component, if they are few."""
    points, has_methods = results.points(name, statistic="Estimate"), len(results.groups[0]) > 1
    counts = {key: len(results.grid.split(points, [key])) for key in ("method", "at", "component")}
    counts["method"] = max(counts["method"], 2 * has_methods)
    across = [key for key, count in counts.items() if 1 < count <= MAX_COLUMNS][:1]
    return Shown(
        name, _subject(results, [name]) + ".", Pivot.laid_out(results.grid, points, across=across)
    )


def methods_table(results: Results, measure: str) -> Pivot | None:
    """A row for each setting; a column for each method, and for its difference from the first."""
    if not results.points(f"{measure}_mean"):
        return None
    first, points = next(iter(results.simulation.labels["method"]), ""), []
    for summary, pattern in [("mean", "{}"), ("difference", "{} − {}")]:
        for point in points_of(results.statistics, {f"{measure}_{summary}": ""}):
            if method := point.setting.method:
                worked = point.worked if summary == "mean" else 0
                points.append(
                    point._replace(statistic=pattern.format(method.label, first), worked=worked)
                )
    sizes = [
        each.name for each in results.simulation.columns if each.name in ("samples", "dimension")
    ]
    return Pivot.laid_out(results.grid, points, sizes, ["statistic"], implied=["method"])


def _explained(results: Results) -> dict[str, str]:
    """The first line of the docstring of each of the user's functions that has one."""
    functions = (each for setting in results.statistics for each in setting.functions.values())
    return {
        each.family: text.shortened(doc.splitlines()[0], 300)
        for each in functions
        if each.is_users and inspect.isfunction(each.code.function)
        if (doc := inspect.getdoc(each.code.function))
    }


def _figure(results: Results, figure: FigureConfig) -> Figure | None:
    several = len(figure.y) > 1
    points: list[Point] = []
    for name in figure.y:
        points += results.points(name, statistic=results.labels[name] * several)
    if not points:
        return None
    statistics = [results.declared[name] for name in figure.y if name in results.declared]
    paired = statistics and all(each.paired for each in statistics)
    baseline = results.simulation.labels["method"][:1]
    look = Look(
        **{key: getattr(figure, key) for key in ("x", "color", "panel", "log", "width", "xlabel")},
        at_label=_level_label(statistics[0]) if statistics else "",
        guide=(0, f"Equal to {baseline[0]}") if paired else None,
    )
    label = "Estimate" if several else text.capitalised(results.labels[figure.y[0]])
    drawn = sweep(results.grid, points, figure.ylabel or label, look)
    # The first method's settings are in it too, as its zero.
    return drawn._replace(shown=results.settings) if paired else drawn


def _level_label(statistic: Statistic) -> str:
    measure = statistic.measures[0].replace("_", " ")
    if statistic.estimator is quantile:
        return "Level of the quantile"
    return measure if statistic.estimator is frequency else f"Level of {measure}"


def _subject(results: Results, names: list[str]) -> str:
    paired = any(results.declared[name].paired for name in names if name in results.declared)
    baseline = (
        f", against {results.simulation.labels['method'][0]} on the same samples" if paired else ""
    )
    return text.capitalised("; ".join(results.labels[name] for name in names) + baseline)


def _caption(results: Results, names: list[str]) -> str:
    theory = any(point.theory for name in names for point in results.points(name))
    bars = "Bars or bands are 95% Monte-Carlo intervals, and may be too short to see."
    return f"{_subject(results, names)}. {bars}" + " The theory is in black." * theory


def _file_name(statistic: str, place: int) -> str:
    plain = re.fullmatch(r"[a-z0-9][a-z0-9_]{0,59}", statistic)
    return statistic if plain else f"{place}-{re.sub(r'[^A-Za-z0-9]+', '_', statistic)[:50]}"
