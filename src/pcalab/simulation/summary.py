"""From a setting's measures to the rows of its summary."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import sqrt

import numpy as np

from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import Setting
from pcalab.simulation.measures import Measures
from pcalab.simulation.statistics import UNKNOWN, Row, Statistic, Values, quantile


def summarise(
    statistics: Sequence[Statistic],
    setting: Setting,
    measures: Measures,
    baseline: Measures | None = None,
) -> list[Row]:
    """Statistics by component that stand together are listed one component after another."""
    usable = [
        each
        for each in statistics
        if measures.count >= 2 and all(name in measures for name in each.measures)
        if not each.paired or (baseline and each.of in baseline)  # type: ignore[operator]
    ]
    rows: list[Row] = []
    for (width, _), run in groupby(usable, lambda s: (measures.width(s.measures[0]), s.paired)):
        together = list(run)
        for component in range(1, width + 1) if width else [None]:
            for statistic in together:
                rows += _rows(statistic, setting, component, measures, baseline)
    return rows


def _rows(
    statistic: Statistic,
    setting: Setting,
    component: int | None,
    measures: Measures,
    baseline: Measures | None,
) -> Iterator[Row]:
    k = component or 1
    if statistic.paired and baseline:
        pair = [each.with_failures(statistic.measures[0], k) for each in (measures, baseline)]
        both = ~np.isnan(pair[0] + pair[1])
        inputs = [Values(each[both]) for each in pair]
    else:
        inputs = [measures.values(name, k) for name in statistic.measures]
    count = len(inputs[0].array)
    if count < 2:
        if not statistic.paired and not statistic.levels:
            users = statistic.of in measures.users
            yield Row(
                statistic.name, component, UNKNOWN, replicates=count if users else measures.count
            )
        return
    theory = statistic.theory(setting, k) if statistic.theory and setting.has_theory else None
    for at in statistic.levels(inputs[0]) if statistic.levels else [None]:
        estimate = statistic.estimator(*inputs, *([] if at is None else [at]))
        row = Row(statistic.name, component, estimate, theory, at, count)
        if not setting.distribution.has_moment(statistic.order(setting, k)):
            yield row._replace(estimate=Estimate(estimate.value, np.nan))
            continue
        row = row._replace(
            leverage=_leverage(statistic, inputs[0], row), sample_error=estimate.error
        )
        if (
            statistic.known_error
            and setting.has_theory
            and (known := statistic.known_error(setting))
        ):
            row = row._replace(estimate=Estimate(estimate.value, known / sqrt(count)))
        yield row


def _leverage(statistic: Statistic, values: Values, row: Row) -> float:
    """The share of the standard error that is due to the furthest replicate."""
    if not row.estimate.error > 0 or statistic.paired:
        return 0.0
    if not statistic.power:
        return 1.0
    if row.at is not None:
        share = row.at if statistic.estimator is quantile else row.estimate.value
        return min(1.0, 1 / sqrt(row.replicates * share * (1 - share)))
    moments = values.moments
    furthest = max(abs(end - moments.mean.value) for end in values.extremes)
    spread = (moments.mean if statistic.power == 1 else moments.variance).error
    return (
        min(1.0, float(furthest) ** statistic.power / len(values.array) / spread) if spread else 0.0
    )
