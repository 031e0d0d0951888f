"""The two tables of a simulation, as the workflow writes them and `simulate` returns them."""

from typing import Any

import numpy as np
import pandas as pd

from pcalab.experiments.simulation import Draws, Simulation, Statistic
from pcalab.sampling.setting import Setting


def parameters(experiment: Simulation, setting: Setting) -> dict[str, Any]:
    values = {name: getattr(setting, name) for name in experiment.parameters}
    return {name: getattr(value, "label", value) for name, value in values.items()}


def summary_frame(
    experiment: Simulation, statistics: dict[Setting, list[Statistic]]
) -> pd.DataFrame:
    """Its column types are those that `pandas.read_csv` gives for summary.csv."""
    rows = [
        {
            **parameters(experiment, setting),
            "component": component or np.nan,
            "true_eigenvalue": setting.spectrum.eigenvalue(component) if component else np.nan,
            "statistic": name,
            "estimate": estimate.value,
            "mcse": estimate.error,
            "theory": theory.value if theory else np.nan,
            "theory_type": theory.type if theory else np.nan,
            "replicates": setting.replicates,
            "engine": setting.engine,
        }
        for setting, found in statistics.items()
        for name, component, estimate, theory in found
    ]
    return pd.DataFrame(rows)


def replicate_frame(experiment: Simulation, setting: Setting, draws: Draws) -> pd.DataFrame:
    """One setting's rows, with the same columns and categories as every other setting's."""
    values = experiment.replicate_columns(draws)
    by_component = any(column.ndim == 2 for column in values.values())
    each = setting.components if by_component else 1
    rows = setting.replicates * each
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
    columns["replicate"] = np.arange(1, setting.replicates + 1).repeat(each)
    if by_component:
        columns["component"] = np.tile(np.arange(1, each + 1), setting.replicates)
    for name, column in values.items():
        columns[name] = column.ravel() if column.ndim == 2 else column.repeat(each)
    return pd.DataFrame(columns, copy=False)
