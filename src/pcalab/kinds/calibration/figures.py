"""Figures and facts for `calibration`."""

import textwrap

import numpy as np

from pcalab.report import draw
from pcalab.report.content import Content
from pcalab.report.grid import spread
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import COLOURS, GUIDE, MARKERS
from pcalab.sampling.setting import Setting

SHOWN_SETTINGS = 30
# Name: axis label, our statistic, the peer and its statistic, and the value to aim at.
FIGURES = {
    "wrong": (
        "Share of tables with a wrong claim",
        "wrong_verdict_rate",
        "Parallel analysis",
        "horn_wrong_rate",
        0.05,
    ),
    "power": (
        "Share of tables with component 1 found",
        "power",
        "Parallel analysis",
        "horn_power",
        None,
    ),
    "coverage": (
        "Coverage of 95% intervals",
        "coverage",
        "Percentile bootstrap",
        "bootstrap_coverage",
        0.95,
    ),
    "overlap": (
        "Estimated minus true overlap",
        "overlap_error",
        "Percentile bootstrap",
        "bootstrap_overlap_error",
        0,
    ),
}
# A share of fewer intervals than this says too little to be called the lowest.
FEWEST_INTERVALS = 30


def build(results: Results) -> Content:
    content, settings = Content(cover=("wrong", 0)), results.settings
    covered = [
        each
        for each in settings
        if results.value(each, "intervals_mean") * each.replicates >= FEWEST_INTERVALS
    ]
    for name, (label, ours, peer, theirs, aim) in FIGURES.items():
        component = 1 if name == "power" else None
        having = [each for each in settings if np.isfinite(results.value(each, ours, component))]
        if name in ("coverage", "overlap"):
            having = [each for each in having if each in covered]
        if name == "power":
            having = [each for each in having if not each.spectrum.is_white]
        if shown := spread(having, SHOWN_SETTINGS):
            series = {"pcalab": ours, peer: theirs}
            content.add(name, _dots(results, shown, series, component, label, aim), shown)
    content.facts = {
        "worst": max(settings, key=lambda each: results.value(each, "wrong_verdict_rate")),
        "horn_worst": max(settings, key=lambda each: results.value(each, "horn_wrong_rate")),
        "least_covered": min(
            covered, key=lambda each: results.value(each, "coverage"), default=None
        ),
    }
    return content


def _dots(
    results: Results,
    settings: list[Setting],
    series: dict[str, str],
    component: int | None,
    label: str,
    aim: float | None,
) -> Sheet:
    grid = results.grid
    names = [
        textwrap.fill(grid.describe(each, grid.factors() or None), 34, max_lines=3)
        for each in settings
    ]
    row_height = 0.1 + 0.125 * max(name.count("\n") + 1 for name in names)
    sheet = Sheet([""], label, width=4.9, height=0.9 + row_height * max(len(names), 3))
    axes, places = sheet.axes[0], np.arange(len(names))
    for index, (name, statistic) in enumerate(series.items()):
        values, errors = np.array(
            [results.get(each, statistic, component).estimate for each in settings]
        ).T
        y = places + 0.24 * index - 0.12
        axes.hlines(
            y, values - draw.Z95 * errors, values + draw.Z95 * errors, lw=1.1, colors=COLOURS[index]
        )
        axes.plot(values, y, MARKERS[index], color=COLOURS[index], ms=4.5, label=name)
    if aim is not None:
        axes.axvline(aim, label="Aim", **GUIDE)
    if aim == 0.05:
        axes.set_xlim(left=-0.03 * axes.get_xlim()[1])
    elif aim != 0:
        axes.set_xlim(-0.03, 1.03)
    axes.set_yticks(places, names, size=8)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.locator_params("x", nbins=4)
    return sheet
