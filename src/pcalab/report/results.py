"""A finished simulation, as its report looks things up in it. It reads the result files alone."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from pcalab import montecarlo
from pcalab.report.agreement import Agreement, agreement
from pcalab.report.factors import Point, points_of
from pcalab.report.grid import Grid
from pcalab.sampling.setting import Setting
from pcalab.simulation.cross_check import Check, checks_for
from pcalab.simulation.run import imprecise
from pcalab.simulation.saved import Saved
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import UNKNOWN, Row, Statistic


@dataclass
class Results:
    simulation: Simulation
    saved: Saved

    @classmethod
    def load(cls, folder: Path, simulation: Simulation) -> Self:
        return cls(simulation, Saved(folder, simulation))

    @property
    def statistics(self) -> dict[Setting, list[Row]]:
        return self.saved.rows

    @cached_property
    def declared(self) -> dict[str, Statistic]:
        return {each.name: each for each in self.simulation.statistics(self.saved.users_measures)}

    @cached_property
    def labels(self) -> dict[str, str]:
        labels = {name: each.label for name, each in self.declared.items()}
        return labels | {"failure_rate": "share that failed"}

    @cached_property
    def settings(self) -> list[Setting]:
        """Those with enough replicates left for any estimate."""
        return [each for each, rows in self.statistics.items() if rows[0].name != "failure_rate"]

    @cached_property
    def groups(self) -> list[list[Setting]]:
        """The settings that shared their samples."""
        settings = iter(self.statistics)
        return [[next(settings) for _ in group.settings] for group in self.simulation.groups]

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.simulation, list(self.statistics))

    def failures(self, setting: Setting) -> int:
        return self.saved.troubles[setting][0]

    @property
    def failing(self) -> list[Setting]:
        return list(filter(self.failures, self.statistics))

    @property
    def leaves_some_out(self) -> bool:
        """Whether a method that has results lacks some replicates."""
        return any(not s.method or s.method.label not in self.hopeless for s in self.failing)

    @cached_property
    def hopeless(self) -> list[str]:
        """The methods that left no estimate in any setting."""
        working = {each.method.label for each in self.settings if each.method}
        return [label for label in self.simulation.labels["method"] if label not in working]

    @property
    def warned(self) -> int:
        return sum(warned for _, warned in self.saved.troubles.values())

    @property
    def precision(self) -> dict[str, float]:
        return self.simulation.precision(list(self.declared.values()))

    @property
    def imprecise(self) -> list[Setting]:
        """Those that met the cap before the `precision`."""
        rows, measures = self.statistics, self.saved.users_measures
        return [each for each in self.settings if imprecise(self.simulation, rows[each], measures)]

    def get(self, setting: Setting, name: str, component: int | None = None) -> Row:
        rows = (row for row in self.statistics[setting] if row[:2] == (name, component))
        return next(rows, Row(name, component, UNKNOWN))

    def value(self, setting: Setting, name: str, component: int | None = None) -> float:
        return self.get(setting, name, component).estimate.value

    def points(
        self, name: str, settings: list[Setting] | None = None, statistic: str = ""
    ) -> list[Point]:
        """The estimates of one statistic that there are."""
        rows = self.statistics if settings is None else {s: self.statistics[s] for s in settings}
        points = points_of(rows, {name: statistic})
        return [each for each in points if np.isfinite(each.estimate.value)]

    def values(self, setting: Setting, measure: str) -> np.ndarray:
        """Of each replicate, for the first component; NaN where there is none."""
        return self.saved.values(setting, measure)

    def worked(self, setting: Setting, measure: str) -> np.ndarray:
        values = self.values(setting, measure)
        return values[np.isfinite(values)]

    def examples(self, setting: Setting) -> np.ndarray:
        return self.saved.examples(setting)

    @property
    def lacks_errors(self) -> bool:
        rows = (row for found in self.statistics.values() for row in found)
        return any(np.isnan(row.estimate.error) > np.isnan(row.estimate.value) for row in rows)

    def agreement(self, theory_type: str) -> Agreement | None:
        return agreement(self.statistics, self.labels, theory_type)

    @cached_property
    def checks(self) -> list[Check]:
        return checks_for(self.simulation)

    @property
    def cross_check_bound(self) -> float:
        fewest = min(each.dense.replicates for each in self.checks)
        return montecarlo.chance_bound(len(self.saved.comparisons), fewest)

    @property
    def worst_cross_check(self) -> float:
        return max(abs(each.standard_errors) for each in self.saved.comparisons)
