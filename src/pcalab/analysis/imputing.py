"""Fills a table's gaps from a factor model of the cells that it has."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcalab.core.fit import pca
from pcalab.trust.dependence import Dependence
from pcalab.trust.factors import Factors, chunks
from pcalab.trust.judging import most_judged, obstacle
from pcalab.trust.noise import above_noise

# Tuned on real tables with up to 30% gaps: the model has so many factors beyond those above noise,
# or one for each so many rows, since with many rows the bias of a small model would show.
SPARE_FACTORS, ROWS_A_FACTOR = 2, 50
# Chosen for speed: EM stops when a step moves the table by so few standard errors, or at last.
SETTLED, MOST_STEPS = 0.05, 50
# Chosen for speed: the model is fitted to so many rows, with so many factors, at most.
FITTED_ROWS, MOST_FACTORS = 20_000, 20
# Chosen: so many columns are paired at most, and among so many pairs chance reaches so many sd.
PAIRED_COLUMNS, LEEWAY = 2000, 4
# A column's noise starts from this many rows' worth of its variance, so that it is never 0.
PRIOR_ROWS = 0.01


class Model(NamedTuple):
    """A standardised row is mean + loadings·z + noise, for standard normal z."""

    mean: np.ndarray
    loadings: np.ndarray
    noise: np.ndarray

    def posterior(self, rows: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of each row's z, given its known cells."""
        (p, k), weighted = self.loadings.shape, self.loadings / self.noise[:, None]
        outer = (weighted[:, :, None] * self.loadings[:, None]).reshape(p, -1)
        covariances = np.linalg.inv(np.eye(k) + (known @ outer).reshape(-1, k, k))
        return np.matvec(covariances, (known * (rows - self.mean)) @ weighted), covariances


@dataclass(frozen=True)
class Imputed:
    """Each gap's expected value, and a draw of how far the truth may be from it."""

    gaps: np.ndarray
    expected: np.ndarray
    deviations: np.ndarray

    def stack(self) -> np.ndarray:
        """The table with the deviations added, and below it with them taken off.

        Expected values alone would lie too close to the components. In the stack the deviations
        add their variance, and their chance agreement with the rest cancels.
        """
        stack = np.stack([self.expected, self.expected])
        stack[0][self.gaps] += self.deviations
        stack[1][self.gaps] -= self.deviations
        return stack.reshape(-1, stack.shape[2])


def with_means(values: np.ndarray) -> np.ndarray:
    """Centred, with 0 in the gaps, and each column stretched to the variance of its known cells."""
    gaps = np.isnan(values)
    centred = values - np.mean(values, axis=0, where=~gaps)
    centred[gaps] = 0
    centred /= np.sqrt(1 - gaps.mean(axis=0))
    return centred


def one_completion(values: np.ndarray) -> np.ndarray:
    """With a draw in each gap, for a use that needs one plain table."""
    if not np.isnan(values).any():
        return values
    count = 0
    if not obstacle(*values.shape):
        factors = Factors.of_table(with_means(values), True)
        count = above_noise(factors, most_judged(len(values), factors.rank), Dependence())
    return impute(values, count).stack()[: len(values)]


def impute(values: np.ndarray, real: int) -> Imputed:
    """`real` components stand above noise."""
    (n, p), rng, gaps = values.shape, np.random.default_rng(0), np.isnan(values)
    mean, spread = np.mean(values, axis=0, where=~gaps), np.std(values, axis=0, where=~gaps)

    def standardized(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.nan_to_num((values[rows] - mean) / spread), 1.0 - gaps[rows]

    count = max(1, min(real + SPARE_FACTORS, p // 2, n // 5), min(p - 1, n // ROWS_A_FACTOR))
    count = min(count, MOST_FACTORS)
    # The draws go by the rows' and columns' contents, so that their order changes nothing.
    order, places = _orders((values - mean) / spread)
    model = _fitted(*standardized(order[rng.permutation(n)[:FITTED_ROWS]]), count)
    expected, deviations, gappy = (
        values.copy(),
        np.zeros_like(values),
        order[gaps.any(axis=1)[order]],
    )
    for rows in (gappy[part] for part in chunks(len(gappy), p + count**2)):
        factors, covariances = model.posterior(*standardized(rows))
        likely = mean + spread * (model.mean + factors @ model.loadings.T)
        expected[rows] = np.where(gaps[rows], likely, values[rows])
        off = np.matvec(np.linalg.cholesky(covariances), rng.standard_normal(factors.shape))
        off = (
            off @ model.loadings.T
            + np.sqrt(model.noise) * rng.standard_normal(likely.shape)[:, places]
        )
        deviations[rows] = spread * off
    return Imputed(gaps, expected, deviations[gaps])


def _orders(standardized: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order of size, and each column's place in order of its tails."""
    sizes = np.abs(np.nan_to_num(standardized, copy=False), out=standardized)
    rows, columns = (np.argsort(sizes.sum(axis=axis).round(8), kind="stable") for axis in (1, 0))
    return rows, np.argsort(columns)


def togetherness(values: np.ndarray) -> float:
    """How often the pair of variables that is most kept apart is known in one row, as a share of
    what random gaps would leave. On two forms of a questionnaire it is 0.
    """
    gappy = np.flatnonzero(np.isnan(values).any(axis=0))
    known = 1 - np.isnan(values[:, gappy[:: 1 + len(gappy) // PAIRED_COLUMNS]]).astype(np.float32)
    shares = known.mean(axis=0)
    by_chance = len(values) * np.outer(shares, shares)
    leeway = LEEWAY * np.sqrt(by_chance * np.outer(1 - shares, 1 - shares))
    return min(1.0, float(np.min((known.T @ known + leeway) / by_chance)))


def _fitted(rows: np.ndarray, known: np.ndarray, count: int) -> Model:
    """By EM. `rows` has 0 where `known` has."""
    n, p = rows.shape
    # It starts from the model with one noise level that fits the table with means in its gaps.
    fit = pca(rows / np.sqrt(np.maximum(known.mean(axis=0), 1 / n)), count)
    level = max((fit.total_variance - fit.variances.sum()) / max(1, p - count), PRIOR_ROWS / n)
    loadings = fit.directions * np.sqrt(np.maximum(fit.variances - level, level / 10))
    model = Model(np.zeros(p), loadings, np.full(p, level))
    squares, freedom = np.square(rows).sum(axis=0), np.maximum(known.sum(axis=0) - count - 1, 0)
    before = rows
    for step in range(MOST_STEPS):
        factors, covariances = model.posterior(rows, known)
        expected = model.mean + factors @ model.loadings.T
        if step and np.sum(np.square(expected - before), where=known == 0) < SETTLED**2 * p:
            break
        before = expected
        # Each column is regressed on the factors and a constant, over its known cells.
        terms = np.column_stack([factors, np.ones(n)])
        moments = terms[:, :, None] * terms[:, None]
        moments[:, :count, :count] += covariances
        normal = (known.T @ moments.reshape(n, -1)).reshape(p, count + 1, count + 1)
        sums = rows.T @ terms
        slopes = np.linalg.solve(normal + PRIOR_ROWS * np.eye(count + 1), sums[:, :, None])[:, :, 0]
        left = np.maximum(squares - np.vecdot(slopes, sums), 0) * (freedom > 0)
        # Giving the factors mean 0 and covariance I again saves many steps (Liu, Rubin and Wu).
        centre = factors.mean(axis=0)
        root = np.linalg.cholesky(moments.mean(axis=0)[:count, :count] - np.outer(centre, centre))
        loadings, noise = slopes[:, :count], (left + PRIOR_ROWS) / (freedom + PRIOR_ROWS)
        model = Model(slopes[:, count] + loadings @ centre, loadings @ root, noise)
    return model
