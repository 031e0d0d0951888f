"""The theory that a user's function states, laid over the rows of a summary."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pcalab.config.keys import suggestion
from pcalab.sampling.functions import Call, ReplicateFailure, described
from pcalab.sampling.sample import truth_of
from pcalab.sampling.setting import Setting
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Row, Statistic, Theory


def with_stated_theory(
    simulation: Simulation, setting: Setting, rows: list[Row], known: Sequence[Statistic]
) -> list[Row]:
    """Adds what the user's `theory` function says."""
    if not simulation.config.theory or not rows:
        return rows
    (function,) = simulation.config.theory.choices
    values = {} if setting.generate else {"truth": truth_of(setting)}
    try:
        stated = Call(function, "theory", *setting.named("theory"))(values, "")
    except (Exception, SystemExit) as error:
        raise ValueError(f"theory: {function.label}: {ReplicateFailure('', error).brief}") from None
    try:
        by_row = _by_row(stated, rows, [each.name for each in known])
    except (TypeError, ValueError) as error:
        raise ValueError(f"theory: {function.label}: {error}") from None
    return [
        row._replace(theory=Theory(value, "stated")) if np.isfinite(value) else row
        for row, value in zip(rows, by_row, strict=True)
    ]


def _by_row(stated: Any, rows: list[Row], names: list[str]) -> np.ndarray:
    if not isinstance(stated, Mapping):
        example = f'{{"{names[0]}": 1.0}}'
        raise ValueError(f"expected a dict such as {example}; got {described(stated)}")
    by_row = np.full(len(rows), np.nan)
    for name, value in stated.items():
        if name not in names:
            raise ValueError(f"there is no statistic {name!r}; {suggestion(name, names)}")
        places = [place for place, row in enumerate(rows) if row.name == name]
        if isinstance(value, Mapping):
            value = [
                value.get(rows[at].component if rows[at].at is None else rows[at].at)
                for at in places
            ]
        numbers = np.array(value, dtype=float)
        if places and numbers.shape not in ((), (len(places),)):
            raise ValueError(
                f"{name} has {len(places)} components or levels here, but got {numbers.size} values"
            )
        by_row[places] = numbers if places else np.nan
    return by_row
