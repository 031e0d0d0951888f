"""Methods compared on the same samples."""

from pcalab.report import draw
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import GUIDE
from pcalab.sampling.setting import Setting


def against_the_grid(
    results: Results, settings: list[Setting], statistic: str, label: str
) -> tuple[Sheet, list[Setting]]:
    """One colour for each method."""
    grid, methods = results.grid, results.experiment.labels["method"]
    layout = grid.layout(settings, grid.main_axis(settings), colour_by="method")
    sheet = draw.sweep_sheet(grid, layout, label)
    for axes, lines in zip(sheet.axes, layout.panels.values(), strict=True):
        for line in lines.values():
            for method in dict.fromkeys(each.method.label for each in line):
                own = [each for each in line if each.method.label == method]
                found = [results.get(each, statistic)._replace(theory=None) for each in own]
                series = methods.index(method) % draw.SERIES
                draw.points(
                    axes,
                    draw.positions(layout, own),
                    found,
                    series,
                    f" {method}",
                    joined=layout.x is not None,
                )
        if statistic.endswith("difference"):
            axes.axhline(0, label=f"Equal to {methods[0]}", **GUIDE)
    draw.same_range(sheet)
    return sheet, layout.settings
