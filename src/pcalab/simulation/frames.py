"""The tables of a simulation, as the workflow writes them and `simulate` returns them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from pcalab.config.displays import MAX_LEVELS
from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import Setting
from pcalab.simulation import draws as kept
from pcalab.simulation.measures import Measures
from pcalab.simulation.run import Outcome
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Row, frequency
from pcalab.simulation.trial import check_names

PIECE_ROWS = 250_000


@dataclass
class Tally:
    """What is left of each outcome once its replicates have been let go."""

    simulation: Simulation
    rows: dict[Setting, list[Row]] = field(default_factory=dict)
    # How many replicates failed, and how many warned.
    troubles: dict[Setting, tuple[int, int]] = field(default_factory=dict)
    # The first traceback of each function that failed, and the first warning of each setting.
    errors: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    timings: list[dict[str, Any]] = field(default_factory=list)
    # The measures in replicates.parquet; those of them that are users'; whether any is a vector.
    listed: list[str] = field(default_factory=list)
    users_measures: list[str] = field(default_factory=list)
    by_component: bool = False

    def add(self, outcome: Outcome) -> None:
        setting, draws, measures, self.rows[outcome.setting] = outcome
        warned = int(np.sum(draws.get(kept.WARNED, 0)))
        self.troubles[setting] = outcome.failures, warned
        if outcome.failure:
            self.errors.setdefault(*outcome.failure)
        self.warnings = list(
            dict.fromkeys([*self.warnings, *map(str, draws.get(kept.WARNING, ()))])
        )
        for role, function in setting.functions.items():
            if np.isfinite(seconds := draws.get(kept.SECONDS + role, np.nan)).any():
                timing = {"function": function.label, "seconds_per_call": np.nanmean(seconds)}
                self.timings.append(self.simulation.described(setting) | timing)
        experiment = self.simulation.experiment
        own = [
            name for name in measures.own if name not in (experiment.example, *experiment.unlisted)
        ]
        _merge(self.listed, [*own, *measures.users])
        _merge(self.users_measures, measures.users)
        self.by_component |= any(map(measures.width, [*own, *measures.users]))

    def finish(self) -> None:
        """Raises ValueError if there is nothing to estimate, or not what the config names."""
        if all(each.replicates - failed < 2 for each, (failed, _) in self.troubles.items()):
            label, text = next(iter(self.errors.items()))
            some = any(each.replicates > failed for each, (failed, _) in self.troubles.items())
            raise ValueError(
                f"{'nearly ' * some}every replicate failed; {label} failed with "
                f"{text.splitlines()[0]}"
            )
        rows = [row for found in self.rows.values() for row in found if row.name != "failure_rate"]
        if not any(np.isfinite(row.estimate.value) for row in rows):
            raise ValueError("measure: it gave None, or an empty list, in (nearly) every replicate")
        check_names(self.simulation, self.users_measures)
        for statistic in self.simulation.statistics(self.users_measures):
            if statistic.estimator is frequency:
                self._add_unseen_values(statistic.name)

    def _add_unseen_values(self, name: str) -> None:
        """A value that came up in another setting has the frequency 0 in this one."""
        seen = {row.at for rows in self.rows.values() for row in rows if row.name == name}
        if len(seen) > MAX_LEVELS:
            return
        for setting, rows in self.rows.items():
            self.rows[setting] = []
            for (its_name, _), run in groupby(rows, lambda row: row[:2]):
                found = list(run)
                if its_name == name:
                    zero = Row(
                        name, found[0].component, Estimate(0.0, 0.0), None, 0, found[0].replicates
                    )
                    found += [zero._replace(at=at) for at in seen - {row.at for row in found}]
                self.rows[setting] += (
                    sorted(found, key=lambda row: row.at or 0) if its_name == name else found
                )

    def summary(self) -> pd.DataFrame:
        """Its column types are those that `pandas.read_csv` gives for summary.csv."""
        levels = any(row.at is not None for rows in self.rows.values() for row in rows)
        lines = []
        for setting, rows in self.rows.items():
            given = self.simulation.described(setting)
            troubles = dict(zip(("failures", "warnings"), self.troubles[setting], strict=True))
            lines += [
                {
                    **given,
                    "component": row.component or np.nan,
                    "true_eigenvalue": setting.true_eigenvalue(row.component),
                    "statistic": row.name,
                    **({"at": np.nan if row.at is None else row.at} if levels else {}),
                    "estimate": row.estimate.value,
                    "mcse": row.estimate.error,
                    "theory": row.theory.value if row.theory else np.nan,
                    "theory_type": row.theory.type if row.theory else np.nan,
                    "replicates": row.replicates,
                    "engine": setting.engine,
                    **(troubles if self.simulation.calls_users_code else {}),
                }
                for row in rows
            ]
        return pd.DataFrame(lines)

    def timings_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.timings)

    def replicates(self, setting: Setting, measures: Measures) -> Iterator[pd.DataFrame]:
        """One setting's rows in pieces, with the same columns and categories as every other's."""
        worked = measures.worked
        numbers = 1 + (np.arange(measures.count) if worked is None else np.flatnonzero(worked))
        width = max([1, *(measures.width(name) for name in self.listed if name in measures)])
        step = PIECE_ROWS // width
        for piece in (slice(at, at + step) for at in range(0, len(numbers), step)):
            count = len(numbers[piece])
            columns = self._constants(setting, count * width)
            columns["replicate"] = numbers[piece].repeat(width)
            if self.by_component:
                columns["component"] = np.tile(np.arange(1, width + 1), count)
            for name in self.listed:
                values = measures[name][piece] if name in measures else np.full(count, np.nan)
                spread = kept.widened(values, width).ravel() if values.ndim == 2 else None
                columns[name] = values.repeat(width) if spread is None else spread
            yield pd.DataFrame(columns, copy=False)

    def _constants(self, setting: Setting, rows: int) -> dict[str, Any]:
        simulation = self.simulation
        columns: dict[str, Any] = {}
        constants = simulation.described(setting) | {"engine": setting.engine}
        if simulation.has_several_counts:
            constants["replicates"] = setting.replicates
        texts = {"engine", *(each.name for each in simulation.columns if each.type is str)}
        for name, value in constants.items():
            if name in texts:
                labels = simulation.labels[name]
                codes = np.full(rows, labels.index(value) if value in labels else -1, np.int16)
                columns[name] = pd.Categorical.from_codes(codes, pd.Index(labels), validate=False)
            else:
                columns[name] = np.full(rows, value)
        return columns


def _merge(names: list[str], more: Iterable[str]) -> None:
    """Adds each new name just after the one that it follows in `more`."""
    place = len(names)
    for name in more:
        if name not in names:
            names.insert(place, name)
        place = names.index(name) + 1
