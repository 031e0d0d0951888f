"""What an `analysis` finds, and the tables that it writes."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from pcalab.analysis.decomposition import Columns, Decomposition, numbered
from pcalab.core.fit import correlation_of
from pcalab.trust.judging import Judgement
from pcalab.trust.loadings import LoadingIntervals
from pcalab.trust.verdicts import REASONS, Verdict, unresolved

if TYPE_CHECKING:
    from pcalab.analysis.rows import Arrangement
    from pcalab.tables.joins import Places
    from pcalab.tables.table import Account


@dataclass(frozen=True)
class Findings:
    pca: Decomposition
    judgement: Judgement | None
    # Varimax loadings, by the components that were rotated together.
    rotated: dict[range, np.ndarray] = field(default_factory=dict)
    # For each stable direction, and for stable components that were rotated together.
    intervals: dict[range, LoadingIntervals] = field(default_factory=dict)
    # Some or all of the variables, and their covariances before any standardising.
    compared: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    covariance: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))

    # From a table.
    account: "Account | None" = None
    arrangement: "Arrangement | None" = None
    # Whether the verdicts are on imputed gaps, where the components shown are not.
    judged_as_imputed: bool = False
    # The label of the row that dominates a component, and where it is furthest from the mean.
    outlier_label: Any = None
    outlying_variable: str = ""
    # If far rows were pulled in: each row's weight; and whether the rows as given vary more along
    # some other direction than along a stable one.
    weights: np.ndarray | None = None
    far_rows_outweigh: bool = False

    # From a matrix: its one-factor loadings, and the labels of the rows left out below it.
    factor: np.ndarray | None = None
    matrix_summaries: tuple[str, ...] = ()

    # For the page alone.
    highlighted: list[int] = field(default_factory=list)
    places: "Places | None" = None
    colour: tuple[str, np.ndarray] | None = None
    times: np.ndarray | None = None
    robust_would_help: str = ""

    @property
    def outlier(self) -> str:
        """The row that dominates a component, as the user knows it."""
        label = self.outlier_label
        return (
            "" if label is None else f"“{label}”" if isinstance(label, str) else f"numbered {label}"
        )

    def components(self, outlier: str) -> Columns:
        """Without a judgement, the columns of the verdict are empty."""
        pca, judgement, count = self.pca, self.judgement, self.pca.kept
        verdicts = judgement.verdicts if judgement else [Verdict("")] * count
        further = Verdict("noise") if verdicts[-1].verdict == "noise" else unresolved("beyond")
        verdicts = (verdicts + [further] * count)[:count]
        is_zero = pca.variances < 1e-20 * pca.variances[0]
        for k in np.flatnonzero(is_zero) if judgement else []:
            verdicts[k] = Verdict("noise", reason="zero")
        columns = pca.components()
        columns |= zip(Verdict._fields, map(np.array, zip(*verdicts, strict=True)), strict=True)
        columns["verdict"] = [each.verdict or None for each in verdicts]
        reasons = (REASONS.get(each.reason, "").format(row=outlier) for each in verdicts)
        columns["reason"] = [each or None for each in reasons]
        real = judgement.above_noise if judgement else None
        columns["above_noise"] = (
            [None] * count if real is None else (np.arange(count) < real) & ~is_zero
        )
        return columns

    def _loading_intervals(self) -> Columns:
        components, names = (
            np.array([k + 1 for block in self.intervals for k in block], int),
            self.pca.names,
        )
        empty = LoadingIntervals(*np.zeros((3, 0)), np.zeros(0, bool))  # type: ignore[call-arg]
        parts = zip(LoadingIntervals._fields, empty, *self.intervals.values(), strict=True)
        return {
            "variable": names * len(components),
            "component": components.repeat(len(names)),
            **{name: np.concatenate([each.T.ravel() for each in its]) for name, *its in parts},
        }

    def tables(self) -> dict[str, Columns]:
        pca = self.pca
        tables = pca.tables()
        tables["components.csv"] = self.components(self.outlier)
        if self.judgement:
            tables["loading_intervals.csv"] = self._loading_intervals()
        if self.rotated:
            rotated = {
                f"RC{k + 1}": column
                for block, values in self.rotated.items()
                for k, column in zip(block, values.T, strict=True)
            }
            tables["rotated_loadings.csv"] = {"variable": pca.names, **rotated}
        tables["contributions.csv"] = pca.by_variable(100 * pca.directions**2)
        tables["cos2.csv"] = pca.by_variable(pca.correlations**2)
        if pca.scores is not None and pca.squared_distances is not None:
            squares = pca.scores[:, :2] ** 2
            tables["rows.csv"] = pca.by_row(
                {
                    "distance": np.sqrt(pca.squared_distances),
                    **numbered(
                        100 * squares / np.maximum(squares.sum(axis=0), 1e-300), "contribution_PC"
                    ),
                    **numbered(
                        squares / np.maximum(pca.squared_distances, 1e-300)[:, None], "cos2_PC"
                    ),
                    **({} if self.weights is None else {"weight": self.weights}),
                }
            )
        if len(self.compared) == len(pca.names):
            corner = "" if "variable" in pca.names else "variable"
            for name, values in [
                ("covariance", self.covariance),
                ("correlation", correlation_of(self.covariance)),
            ]:
                tables[f"{name}.csv"] = {
                    corner: pca.names,
                    **dict(zip(pca.names, values, strict=True)),
                }
        return tables
