"""How a table's rows hang together, and how much less they are worth for it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from pcalab.trust.factors import chunks

# Tuned on GARCH rows: more batches are too short to hold a spell of high variance.
BATCHES = 5
# Chosen: autocorrelations are summed up to this part of the rows, as later ones are mostly noise.
LAG_PART = 10
# Derived: a one-sided test at 1%.
SPELL_EVIDENCE = 2.33
# Tuned on drifting series and on panels: with fewer effective rows or subjects, anything can look
# like a component, and intervals fail. An inflation up to MARKED arises by chance in few rows.
FEWEST_EFFECTIVE_ROWS, FEWEST_GROUPS, MARKED = 25, 8, 3


class Inflation(NamedTuple):
    """What dependence multiplies the variance of a mean by, for K leading components."""

    # (K, r): that of the product of scores yₖyⱼ.
    of_products: np.ndarray
    # (K,): that of the influence on eigenvalue k, and the most degrees of freedom that this leaves.
    of_influence: np.ndarray
    freedom: np.ndarray
    # (K,): whether the scores are large in spells, as daily returns are; whether they drift; and
    # whether they mostly tell a few subjects apart.
    in_spells: np.ndarray
    drifts: np.ndarray
    has_few_groups: np.ndarray


@dataclass(frozen=True)
class Dependence:
    """By default there is none."""

    # Whether neighbouring rows may resemble each other, as in a time series.
    in_sequence: bool = False
    # Each row's subject, numbered from 0, if subjects repeat.
    groups: np.ndarray | None = None
    # Each row's class, numbered from 0, if the rows are sorted by class. That is no dependence.
    classes: np.ndarray | None = None

    def unsorted(self, scores: np.ndarray) -> np.ndarray:
        """As if the classes were dealt to the rows at random."""
        if self.classes is None:
            return scores
        means = group_means(scores, self.classes).astype(scores.dtype)
        return scores - means + np.random.default_rng(0).permutation(means)

    def inflation(self, scores: np.ndarray, influence: np.ndarray) -> Inflation:
        """The largest that either kind gives. Sums of the influence over whole subjects or batches
        show what uncorrelated scores can hide: that their squares are dependent.
        """
        (n, rank), count = scores.shape, influence.shape[1]
        of_products, of_influence = np.ones((count, rank)), np.ones(count)
        freedom = np.full(count, np.inf)
        in_spells = drifts = has_few_groups = np.zeros(count, bool)
        if self.groups is not None:
            alike, partners = likeness(scores, self.groups)
            of_products = np.maximum(1, 1 + partners * np.outer(alike[:count], alike))
            of_influence = np.maximum(1, _of_sums(influence, self.groups))
            freedom[:] = n / (1 + partners) - 1
            has_few_groups = (freedom + 1 < FEWEST_GROUPS) & (1 + partners * alike[:count] > MARKED)
        if self.in_sequence:
            scores = self.unsorted(scores)
            drifts = drift(scores[:, :count])
            of_products = np.maximum(of_products, _bartlett(scores, count))
            if self.classes is not None:
                influence = influence - group_means(influence, self.classes)
            # The root keeps a few large rows from hiding the spells.
            lags, roots = int(np.sqrt(n)), np.copysign(np.sqrt(np.abs(influence)), influence)
            if self.classes is not None:
                roots -= group_means(roots, self.classes)
            in_spells = _autocorrelations(roots, lags).sum(0) > SPELL_EVIDENCE * np.sqrt(lags / n)
            # The first component's spells reach the others through the columns' spreads.
            in_spells |= in_spells[0]
            batched = _of_sums(influence, np.arange(n) * BATCHES // n)
            of_influence = np.maximum(of_influence, batched * in_spells)
            freedom = np.minimum(freedom, np.where(in_spells, BATCHES - 1, np.inf))
        of_influence = np.maximum(of_influence, np.diag(of_products))
        return Inflation(of_products, of_influence, freedom, in_spells, drifts, has_few_groups)


def drift(columns: np.ndarray) -> np.ndarray:
    """Whether each column is worth few rows, by 1 + 2Σρ(h) up to the first negative ρ."""
    found = _autocorrelations(columns, max(1, len(columns) // 2))
    inflation = 1 + 2 * np.sum(found, axis=0, where=np.logical_and.accumulate(found > 0))
    return inflation > max(MARKED, len(columns) / FEWEST_EFFECTIVE_ROWS)


def likeness(columns: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, float]:
    """Each centred column's correlation within groups, and how many partners a row has in its."""
    sizes = np.bincount(groups)
    partners = float(sizes @ (sizes - 1.0)) / len(groups)
    squares = np.maximum(np.einsum("ij,ij->j", columns, columns, dtype=float), 1e-300)
    products = np.square(group_sums(columns, groups)).sum(axis=0) / squares - 1
    return np.clip(products / max(partners, 1e-300), -1, 1), partners


def group_sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column) for column in values.T])


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, its group's."""
    return (group_sums(values, groups) / np.bincount(groups)[:, None])[groups]


def _of_sums(influence: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = group_sums(influence, groups)
    spread = len(sums) * sums.var(axis=0, ddof=1)
    return spread / np.maximum(np.square(influence).sum(axis=0), 1e-300)


def _bartlett(scores: np.ndarray, count: int) -> np.ndarray:
    """1 + 2Σρₖ(h)ρⱼ(h) over the first lags, and at least its value for AR(1)."""
    n, rank = scores.shape
    lags = max(1, n // LAG_PART)
    leading = _autocorrelations(scores[:, :count], lags)
    inflation = np.empty((count, rank))
    for part in chunks(rank, n // 4 + 1):
        others = _autocorrelations(scores[:, part], lags)
        first = np.clip(np.outer(leading[0], others[0]), -0.9999, 0.9999)
        # A sample autocorrelation squared is 1/n on average even where the true one is 0.
        own = np.eye(count, part.stop - part.start, -part.start) * 2 * lags / n
        inflation[:, part] = np.maximum((1 + first) / (1 - first), 1 + 2 * leading.T @ others - own)
    # However slowly they move, the rows are worth one at least.
    return np.minimum(inflation, n)


def _autocorrelations(columns: np.ndarray, lags: int) -> np.ndarray:
    """(lags, columns), from lag 1."""
    size = scipy.fft.next_fast_len(len(columns) + lags, real=True)
    power = np.abs(scipy.fft.rfft(columns - columns.mean(axis=0), size, axis=0)) ** 2
    products = scipy.fft.irfft(power, size, axis=0)[: lags + 1].astype(float)
    return products[1:] / np.maximum(products[0], 1e-9)
