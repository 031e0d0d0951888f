"""Runs some of the reduced engine's settings again on real samples, through the PCA core."""

import hashlib
from dataclasses import replace
from typing import NamedTuple

from pcalab.montecarlo import Estimate, standard_errors_apart
from pcalab.sampling.setting import Setting
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Statistic

CHECKS = 3
# What the dense engine may spend on each, by the cost model.
SECONDS = 0.6
FEWEST_REPLICATES, MOST_REPLICATES = 200, 2000


class Check(NamedTuple):
    reduced: Setting
    dense: Setting
    # Whether it is a smaller copy of a setting too large to draw.
    scaled_down: bool


class Comparison(NamedTuple):
    check: Check
    name: str
    component: int | None
    reduced: Estimate
    dense: Estimate

    @property
    def standard_errors(self) -> float:
        return standard_errors_apart(self.reduced, self.dense)


def checks_for(experiment: Simulation) -> list[Check]:
    """Up to three settings that are affordable, or can be scaled down until they are."""

    def cost(setting: Setting) -> float:
        return experiment.seconds(replace(setting, engine="dense"))

    def affordable(setting: Setting) -> bool:
        return cost(setting) * FEWEST_REPLICATES <= SECONDS

    reduced = [setting for setting in experiment.settings if setting.engine == "reduced"]
    # In an order that each setting has on its own, so that adding one checks no other anew.
    reduced.sort(
        key=lambda each: (hashlib.sha256(each.data_key.encode()).digest(), each.components)
    )
    checks = {}
    for original in (list(filter(affordable, reduced)) or reduced)[:CHECKS]:
        setting = original
        while not affordable(setting) and (smaller := _halved(setting)) != setting:
            setting = smaller
        count = min(
            MOST_REPLICATES, max(FEWEST_REPLICATES, int(SECONDS / cost(setting)) // 100 * 100)
        )
        if not affordable(setting):
            count = max(20, int(10 * SECONDS / cost(setting)))
        checks[setting.data_key] = Check(
            reduced=replace(setting, replicates=count),
            dense=replace(setting, replicates=count, engine="dense"),
            scaled_down=setting != original,
        )
    return list(checks.values())


def _halved(setting: Setting) -> Setting:
    """Keeps p/n where the covariance and the components leave room."""
    if not setting.is_banded and (
        setting.covariance.fixed_dimension or setting.samples > 20 * setting.dimension
    ):
        return replace(setting, samples=max(setting.samples // 2, setting.dimension + 1))
    least = max(setting.components, setting.covariance.values.size, 4) + 1
    n, p = (max(size // 2, min(size, least)) for size in (setting.samples, setting.dimension))
    # Gaussian data has the same law wherever the spikes point, so a support is not needed.
    covariance = replace(setting.covariance, support=None)
    return replace(setting, samples=n, dimension=p, aspect_ratio=p / n, covariance=covariance)


def compared(
    check: Check, reduced: list[Statistic], dense: list[Statistic], names: tuple[str, ...]
) -> list[Comparison]:
    """The named statistics, for the first three components."""
    return [
        Comparison(check, one.name, one.component, one.estimate, other.estimate)
        for one, other in zip(reduced, dense, strict=True)
        if one.name in names and (one.component or 1) <= 3
    ]
