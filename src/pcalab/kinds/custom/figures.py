"""The facts for `custom`. All its figures are those that its config asks for."""

import numpy as np

from pcalab.report.content import Content
from pcalab.report.factors import grouped
from pcalab.report.results import Results
from pcalab.report.winners import Standings, gains
from pcalab.simulation.statistics import rmse


def build(results: Results) -> Content:
    """The finding is about the first statistic, and so the first measure."""
    first = next(each for name, each in results.declared.items() if results.points(name))
    (measure,), better = first.measures, getattr(results.simulation.config, "better", None)
    points = [each for each in results.points(first.name) if (each.component or 1) == 1]
    # Of a summary's levels, the one at which the settings differ most.
    levels = grouped(points, lambda each: each.at)
    points = max(levels, key=lambda level: np.ptp([each.estimate.value for each in level]))
    points.sort(key=lambda each: each.estimate.value)
    of_first = " of component 1" * any(each.component for each in points)
    squared, mean = first.estimator is rmse, f"mean {measure.replace('_', ' ')}{of_first}"
    label = first.label + of_first if squared else mean
    # Which way is better is the user's to say; of two methods, the lower names the higher too.
    ways = [better == "higher"] if better else [False, True][: len(results.groups[0]) - 1]
    standings = [Standings.of(results, measure, label, higher, squared) for higher in ways]
    standings = [each for each in standings if each]
    same = standings and all(each.all_equal for each in standings[0].contests)
    return Content(
        facts={
            "headline": first.label + of_first,
            "ends": (points[0], points[-1]),
            "ends_differ_by": results.grid.factors(among=points),
            "all_standings": standings[:1] if same else standings,
            **({"standings": standings[0]} if standings else {}),
            "gains": "" if squared or len(standings) > 1 else gains(results, measure, mean),
        }
    )
