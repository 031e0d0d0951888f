"""Figures and facts for `calibration`."""

from pcalab.report.content import Content
from pcalab.report.results import Results
from pcalab.report.sweep import Look, sweep
from pcalab.sampling.setting import Setting

# Name: axis label, our statistic, the peer and its statistic, and the value to aim at.
FIGURES = {
    "wrong": ("Share of tables with a wrong verdict", "wrong_verdict_rate", "", "", 0.05),
    "count": (
        "Share of tables with too high a count",
        "too_many_rate",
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
    "loadings": ("Coverage of the loadings' intervals", "loading_coverage", "", "", 0.95),
}
# A share of fewer intervals than this says too little to be called the lowest.
FEWEST_INTERVALS = 30


def build(results: Results) -> Content:
    content, settings = Content(cover=("wrong", 0)), results.settings

    def with_enough(count: str) -> list[Setting]:
        return [s for s in settings if results.value(s, count) * s.replicates >= FEWEST_INTERVALS]

    covered, loaded = with_enough("intervals_mean"), with_enough("flagged_components_mean")
    for name, (label, ours, peer, theirs, aim) in FIGURES.items():
        chosen = {"coverage": covered, "overlap": covered, "loadings": loaded}.get(name, settings)
        if name == "power":
            chosen = [each for each in chosen if not each.spectrum.is_white]
        points = [*results.points(ours, chosen, "pcalab"), *results.points(theirs, chosen, peer)]
        if points := [
            each._replace(component=None) for each in points if (each.component or 1) == 1
        ]:
            look = Look(
                prefers_rows=True,
                guide=None if aim is None else (aim, "Aim"),
                limits=(-0.03, 1.03) if name in ("power", "coverage", "loadings") else None,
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
