"""Figures and facts for `calibration`."""

from pcalab.report.content import Content
from pcalab.report.results import Results
from pcalab.report.sweep import Look, sweep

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
        chosen = covered if name in ("coverage", "overlap") else settings
        if name == "power":
            chosen = [each for each in chosen if not each.spectrum.is_white]
        points = [*results.points(ours, chosen, "pcalab"), *results.points(theirs, chosen, peer)]
        if points := [
            each._replace(component=None) for each in points if (each.component or 1) == 1
        ]:
            look = Look(
                prefers_rows=True,
                guide=None if aim is None else (aim, "Aim"),
                limits=(-0.03, 1.03) if name in ("power", "coverage") else None,
            )
            content.add(name, *sweep(results.grid, points, label, look))
    content.facts = {
        "worst": max(settings, key=lambda each: results.value(each, "wrong_verdict_rate")),
        "horn_worst": max(settings, key=lambda each: results.value(each, "horn_wrong_rate")),
        "least_covered": min(
            covered, key=lambda each: results.value(each, "coverage"), default=None
        ),
    }
    return content
