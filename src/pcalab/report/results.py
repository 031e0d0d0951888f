"""A finished simulation, as its report looks things up in it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pcalab import montecarlo
from pcalab.montecarlo import Estimate
from pcalab.report.grid import Grid
from pcalab.sampling.setting import Setting
from pcalab.simulation.cross_check import Comparison
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Draws, Statistic, failures


class Gap(NamedTuple):
    setting: Setting
    statistic: Statistic
    standard_errors: float


class Agreement(NamedTuple):
    """How a set of estimates compares with theory."""

    compared: int
    bound: float
    beyond: int
    worst: Gap


@dataclass
class Results:
    experiment: Simulation
    statistics: dict[Setting, list[Statistic]]
    cross_checks: list[Comparison]
    # For each of the user's functions that failed: its first traceback's file, and its message.
    errors: dict[str, tuple[str, str]]
    draws: Callable[[Setting], Draws]

    @cached_property
    def settings(self) -> list[Setting]:
        """Those with enough replicates left for any estimate."""
        return [each for each in self.statistics if each.replicates - self.failures(each) >= 2]

    def failures(self, setting: Setting) -> int:
        return failures(setting, self.statistics[setting])

    @property
    def failing(self) -> list[Setting]:
        return list(filter(self.failures, self.statistics))

    @property
    def imprecise(self) -> list[Setting]:
        """Those that met the cap before the `precision`."""
        name, wanted = self.experiment.headline, self.experiment.precision or np.inf
        firsts = {
            each: next(s for s in self.statistics[each] if s.name == name) for each in self.settings
        }
        return [each for each, found in firsts.items() if found.estimate.error > wanted]

    @cached_property
    def grid(self) -> Grid:
        return Grid(list(self.statistics))

    def get(self, setting: Setting, name: str, component: int | None = None) -> Statistic:
        lacking = Statistic(name, component, Estimate(np.nan, np.nan), None)
        return next((s for s in self.statistics[setting] if s[:2] == (name, component)), lacking)

    def value(self, setting: Setting, name: str, component: int | None = None) -> float:
        return self.get(setting, name, component).estimate.value

    @property
    def lacks_errors(self) -> bool:
        return any(
            np.isnan(s.estimate.error) > np.isnan(s.estimate.value)
            for found in self.statistics.values()
            for s in found
        )

    def agreement(self, theory_type: str, names: list[str]) -> Agreement | None:
        gaps = [
            Gap(
                setting,
                s,
                montecarlo.standard_errors_apart(s.estimate, Estimate(s.theory.value, 0)),
            )
            for setting, found in self.statistics.items()
            for s in found
            if s.name in names and s.theory and s.theory.type == theory_type
            # A share of 0 or 1 has no spread to measure a gap in.
            if s.estimate.error > 0 or (theory_type == "exact" and s.estimate.error == 0)
        ]
        if not gaps:
            return None
        bound = montecarlo.chance_bound(len(gaps), min(gap.setting.replicates for gap in gaps))
        beyond = [gap for gap in gaps if abs(gap.standard_errors) > bound]
        # A limit is judged by how far off it is; many replicates make any gap significant.
        size = _relative_gap if theory_type == "limit" else lambda gap: abs(gap.standard_errors)
        return Agreement(len(gaps), bound, len(beyond), max(beyond or gaps, key=size))

    @property
    def cross_check_bound(self) -> float:
        fewest = min(each.check.dense.replicates for each in self.cross_checks)
        return montecarlo.chance_bound(len(self.cross_checks), fewest)


def _relative_gap(gap: Gap) -> float:
    estimate, theory = gap.statistic.estimate.value, gap.statistic.theory
    assert theory is not None
    return abs(estimate - theory.value) / max(abs(estimate), abs(theory.value), 1)
