"""Whether estimates differ from theory by more than chance allows."""

from typing import NamedTuple

from pcalab import montecarlo
from pcalab.montecarlo import Estimate
from pcalab.report.factors import Point
from pcalab.sampling.setting import Setting
from pcalab.simulation.statistics import Row

# A sample that lacks its rare large values has both an estimate and an error that are too small.
# So a gap must pass its bound by this many times the leverage too. Tuned on heavy-tailed norms.
UNSEEN = 8


class Gap(NamedTuple):
    point: Point
    label: str
    standard_errors: float
    leverage: float


class Agreement(NamedTuple):
    """How a set of estimates compares with theory."""

    compared: int
    beyond: int
    worst: Gap


def agreement(
    statistics: dict[Setting, list[Row]], labels: dict[str, str], theory_type: str
) -> Agreement | None:
    gaps = [
        Gap(Point.of(setting, row), labels[row.name], _standard_errors(row), row.leverage)
        for setting, rows in statistics.items()
        for row in rows
        if row.theory and row.theory.type == theory_type
        # A share of 0 or 1 has no spread to measure a gap in.
        if row.estimate.error > 0 or (theory_type == "exact" and row.estimate.error == 0)
    ]
    if not gaps:
        return None
    bound = montecarlo.chance_bound(len(gaps), min(gap.point.worked for gap in gaps))
    beyond = [gap for gap in gaps if abs(gap.standard_errors) > bound + UNSEEN * gap.leverage]
    # A limit is judged by how far off it is; many replicates make any gap significant.
    size = _relative_gap if theory_type == "limit" else lambda gap: abs(gap.standard_errors)
    return Agreement(len(gaps), len(beyond), max(beyond or gaps, key=size))


def _standard_errors(row: Row) -> float:
    assert row.theory
    value, error, expected = (
        row.estimate.value,
        max(row.estimate.error, row.sample_error),
        row.theory.value,
    )
    # Exact theory is about sizes, whose errors grow with them: take the error at the theory's size.
    if row.theory.type == "exact" and expected > value > 0:
        error *= expected / value
    return montecarlo.standard_errors_apart(Estimate(value, error), Estimate(expected, 0))


def _relative_gap(gap: Gap) -> float:
    estimate, theory = gap.point.estimate.value, gap.point.theory
    assert theory is not None
    return abs(estimate - theory.value) / max(abs(estimate), abs(theory.value), 1)
