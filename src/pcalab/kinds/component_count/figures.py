"""Figures and facts for `component_count`."""

import numpy as np

from pcalab.report.asked import by_method
from pcalab.report.content import Content
from pcalab.report.results import Results
from pcalab.report.sweep import Look, sweep
from pcalab.report.winners import Standings


def build(results: Results) -> Content:
    content, grid = Content(cover=("correct", 0)), results.grid
    right, errors = results.points("correct_mean"), results.points("error_mean")
    shares = Look(limits=(-0.03, 1.03))
    content.add("correct", *sweep(grid, right, "Share with the right count", shares))
    look = Look(guide=(0, "Right on average"), compressed=True)
    content.add("error", *sweep(grid, errors, "Count minus true count", look))
    overall = {
        grid.describe(points[0], ["method"]): np.mean([each.estimate.value for each in points])
        for points in grid.split(right, ["method"])
    }
    content.facts = {
        "standings": Standings.of(results, "correct", "share of right counts", higher=True),
        "overall": sorted(overall.items(), key=lambda pair: -pair[1]),
        "tables_of_rules": [by_method(results, name) for name in ("correct_mean", "error_mean")],
    }
    return content
