"""The two tables of a simulation, as the workflow writes them and `simulate` returns them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pcalab.sampling.setting import Setting
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Draws, Statistic, failures, only

PIECE_ROWS = 250_000


def parameters(experiment: Simulation, setting: Setting) -> dict[str, Any]:
    given = [name for name in experiment.optional_parameters if name in experiment.model_fields_set]
    values = {name: getattr(setting, name) for name in (*experiment.parameters, *given)}
    return {name: getattr(value, "label", value) for name, value in values.items()}


def summary_frame(
    experiment: Simulation, statistics: dict[Setting, list[Statistic]]
) -> pd.DataFrame:
    """Its column types are those that `pandas.read_csv` gives for summary.csv."""
    rows, can_fail = [], bool(experiment.functions())
    for setting, found in statistics.items():
        given, failed = parameters(experiment, setting), failures(setting, found)
        rows += [
            {
                **given,
                "component": component or np.nan,
                "true_eigenvalue": setting.spectrum.eigenvalue(component) if component else np.nan,
                "statistic": name,
                "estimate": estimate.value,
                "mcse": estimate.error,
                "theory": theory.value if theory else np.nan,
                "theory_type": theory.type if theory else np.nan,
                "replicates": setting.replicates - failed,
                "engine": setting.engine,
                **({"failures": failed} if can_fail else {}),
            }
            for name, component, estimate, theory in found
        ]
    return pd.DataFrame(rows)


def replicate_frames(
    experiment: Simulation, setting: Setting, draws: Draws
) -> Iterator[pd.DataFrame]:
    """One setting's rows in pieces, with the same columns and categories as every other's."""
    step = PIECE_ROWS // setting.components
    numbers = 1 + np.flatnonzero(~draws.get("failed", np.zeros(setting.replicates, dtype=bool)))
    for start in range(0, len(numbers), step):
        piece = only(draws, slice(start, start + step))
        yield _piece(experiment, setting, piece, numbers[start : start + step])


def _piece(
    experiment: Simulation, setting: Setting, draws: Draws, numbers: np.ndarray
) -> pd.DataFrame:
    values = experiment.replicate_columns(draws)
    by_component = any(column.ndim == 2 for column in values.values())
    each = setting.components if by_component else 1
    rows = len(numbers) * each
    constants = {**parameters(experiment, setting), "engine": setting.engine}
    if len(experiment.replicates) > 1:
        constants["replicates"] = setting.replicates
    columns: dict[str, Any] = {}
    for name, value in constants.items():
        if isinstance(value, str):
            labels = experiment.labels[name]
            codes = np.full(rows, labels.index(value), dtype=np.int16)
            columns[name] = pd.Categorical.from_codes(codes, pd.Index(labels), validate=False)
        else:
            columns[name] = np.full(rows, value)
    columns["replicate"] = numbers.repeat(each)
    if by_component:
        columns["component"] = np.tile(np.arange(1, each + 1), len(numbers))
    for name, column in values.items():
        columns[name] = column.ravel() if column.ndim == 2 else column.repeat(each)
    return pd.DataFrame(columns, copy=False)
