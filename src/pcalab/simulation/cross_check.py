"""Runs some of the reduced engine's settings again on real samples, through the PCA core."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pcalab.montecarlo import Estimate, standard_errors_apart
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.engines import BANDED, DENSE
from pcalab.sampling.setting import Parameters, Setting
from pcalab.simulation.blocks import Group
from pcalab.simulation.measures import Measures
from pcalab.simulation.run import Run
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.summary import summarise

CHECKS = 3
# What the dense engine may spend on each, by the cost model.
SECONDS = 0.6
FEWEST_REPLICATES, MOST_REPLICATES = 200, 2000


class Check(NamedTuple):
    reduced: Group
    dense: Group
    # Whether it is a smaller copy of a setting too large to draw.
    scaled_down: bool

    @property
    def setting(self) -> Setting:
        return self.dense.settings[0]


class Comparison(NamedTuple):
    # The place of its check.
    check: int
    label: str
    component: int | None
    reduced: Estimate
    dense: Estimate

    @property
    def standard_errors(self) -> float:
        return standard_errors_apart(self.reduced, self.dense)


def checks_for(simulation: Simulation) -> list[Check]:
    """Up to three settings that are affordable, or can be scaled down until they are.

    They call none of the user's functions, as it is the engine that is in question.
    """
    experiment = simulation.experiment.checked_by or simulation.experiment
    plain = {"method": next(iter(experiment.methods), None), "measures": (), "replicates": 0}
    reduced = list(
        dict.fromkeys(
            replace(each, **plain, parameters=Parameters(), components=max(1, each.components))  # type: ignore[arg-type]
            for each in simulation.settings
            if each.engine == "reduced"
        )
    )
    # In an order that each setting has on its own, so that adding one checks no other anew.
    reduced.sort(
        key=lambda each: (hashlib.sha256(each.data_key.encode()).digest(), each.components)
    )
    checks = {}
    for original in (list(filter(_affordable, reduced)) or reduced)[:CHECKS]:
        setting = original
        while not _affordable(setting) and (smaller := _halved(setting)) != setting:
            setting = smaller
        count = int(SECONDS / DENSE.seconds(setting)) // 100 * 100
        count = min(MOST_REPLICATES, max(FEWEST_REPLICATES, count))
        if not _affordable(setting):
            count = max(20, int(10 * SECONDS / DENSE.seconds(setting)))
        shortcut, dense = (
            Group(experiment, (replace(setting, replicates=count, engine=name),), simulation.seed)
            for name in ("reduced", "dense")
        )
        checks[setting.data_key] = Check(shortcut, dense, scaled_down=setting != original)
    return list(checks.values())


def comparisons(run: Run) -> Iterator[Comparison]:
    """Of the statistics that are marked for it, for the first three components."""
    for place, check in enumerate(checks_for(run.simulation)):
        experiment, found = check.dense.experiment, []
        statistics = {each.name: each for each in experiment.statistics if each.cross_checked}
        for group in (check.reduced, check.dense):
            (setting,), (draws,) = group.settings, run.draws(group, group.replicates)
            measures = Measures(None, group.replicates, experiment.derive(setting, draws), {})
            found.append(summarise(list(statistics.values()), setting, measures))
        for one, other in zip(*found, strict=True):
            if (one.component or 1) <= 3:
                label = statistics[one.name].label
                yield Comparison(place, label, one.component, one.estimate, other.estimate)


def _affordable(setting: Setting) -> bool:
    return DENSE.seconds(setting) * FEWEST_REPLICATES <= SECONDS


def _halved(setting: Setting) -> Setting:
    """Keeps p/n where the covariance and the components leave room."""
    covariance = setting.covariance
    if BANDED.applies(setting):
        # Gaussian data has the same law wherever the spikes point.
        covariance = Covariance.of(covariance.form, covariance.values)
    elif (
        covariance.fixed_dimension or covariance.planted or setting.samples > 20 * setting.dimension
    ):
        return replace(setting, samples=max(setting.samples // 2, setting.dimension + 1))
    least = max(setting.components, covariance.planted, 4) + 1
    n, p = (max(size // 2, min(size, least)) for size in (setting.samples, setting.dimension))
    return replace(setting, samples=n, dimension=p, aspect_ratio=p / n, covariance=covariance)
