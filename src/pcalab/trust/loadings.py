"""An interval for each variable's correlation with a stable component, and whether it is not 0."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from pcalab.core.rotation import varimax_turns
from pcalab.trust.estimates import LEAST_FREEDOM, t_reach
from pcalab.trust.factors import MOST_LEVERAGE, Factors, chunks
from pcalab.trust.fluctuation import moves
from pcalab.trust.judging import Evidence

# By definition.
FALSE_DISCOVERY_RATE = 0.05
# Tuned on coverage: the bound from the angle is made this much wider than its error says.
ANGLE_MARGIN = 1.2


class LoadingIntervals(NamedTuple):
    """Each is (p, components)."""

    correlation: np.ndarray
    low: np.ndarray
    high: np.ndarray
    significant: np.ndarray


def loading_intervals(
    evidence: Evidence, block: range, shown: np.ndarray, worth: np.ndarray | float = 1.0
) -> LoadingIntervals:
    """Args:
    block: a stable direction, or stable components that are rotated together by varimax.
    shown: their loadings as the user sees them, which fixes order and signs.
    worth: each variable's share of the rows' information, if it has more gaps than others.
    """
    factors, estimator = evidence.factors, evidence.ruling.estimator
    inflation, roots = estimator.fluctuation.inflation, np.sqrt(factors.variances)
    inflated, turn = estimator.inflation_and_turn(block)
    # The direction has turned and its variance has grown, which multiply the loadings by this.
    shrinkage = inflated / np.sqrt(inflated + turn)
    loadings = factors.directions[:, block] * roots[block]
    rotation = scipy.linalg.orthogonal_procrustes(loadings, shown)[0]
    spread = _spreads(factors)[:, None]
    seen, estimate = loadings @ rotation / spread, loadings / shrinkage @ rotation / spread
    estimate = np.clip(estimate, -(1 + np.abs(seen)) / 2, (1 + np.abs(seen)) / 2)

    # Loading k moves by Σₘ Fₖₘ·weightₖₘ·vₘ: it turns towards those outside, and stretches within.
    own = factors.variances[block, None]
    gaps = own - factors.variances
    gaps[:, block] = 1
    weights = own * roots / gaps / inflated[:, None]
    weights[:, block] = roots[block] / (2 * shrinkage[:, None])
    dependence = inflation.of_products[block]
    dependence[range(len(block)), block] = inflation.of_influence[block]
    weights *= np.sqrt(dependence)
    # Unless it is fixed at 1, the variable's own spread moves too.
    pull = estimate * np.sqrt(inflation.of_influence[block].mean()) / 2
    squares, fourths = np.zeros((2, *estimate.shape))
    for columns, influence in _influences(evidence, block, weights, rotation, spread, pull):
        influence *= influence
        squares[columns] += influence.sum(axis=1).T
        fourths[columns] += np.einsum("kij,kij->jk", influence, influence)

    rows = len(factors.scores)
    variance = squares / rows / factors.freedom * estimator.selection(block)
    variance /= np.reshape(worth, (-1, 1))
    # Heavy tails leave the error few degrees of freedom, and so do a few subjects or spells.
    freedom = 2 * squares**2 / np.maximum(fourths, 1e-300) * factors.samples / rows
    freedom = np.minimum(
        freedom, min(estimator.effective_rows[block].min() - 1, *inflation.freedom[block])
    )
    return _intervals(estimate, seen, np.sqrt(variance), freedom)


def _spreads(factors: Factors) -> np.ndarray:
    parts = chunks(*factors.directions.shape)
    variances = [np.square(factors.directions[part]) @ factors.variances for part in parts]
    return np.sqrt(np.maximum(np.concatenate(variances), 1e-300))


def _influences(
    evidence: Evidence,
    block: range,
    weights: np.ndarray,
    rotation: np.ndarray,
    spread: np.ndarray,
    pull: np.ndarray,
) -> Iterator[tuple[slice, np.ndarray]]:
    """Each row's on each correlation, as (components, some rows, some variables)."""
    factors = evidence.factors
    rows, stable = len(factors.scores), max(block.stop, evidence.ruling.above_noise)
    # In the precision of the scores, and in units that keep their squares within it.
    precision, unit = factors.scores.dtype, np.sqrt(factors.variances[0])
    weights, spread, pull = (
        each.astype(precision) for each in (weights / unit, spread / unit, pull)
    )
    if len(block) > 1:
        rotated = factors.directions[:, block] * np.sqrt(factors.variances[block]) @ rotation / unit
        slopes, turns = varimax_turns(rotated)
        slopes = np.einsum("ajk,jm->kma", slopes, factors.directions, optimize=True)
    for part in chunks(rows, factors.rank * len(block)):
        leverage = (1 + np.square(factors.scores[part, :stable]).sum(axis=1)) / factors.samples
        kept = 1 - np.minimum(MOST_LEVERAGE, leverage)[:, None]
        moved = np.array(list(moves(factors, part, block))) * weights[:, None]
        moved = np.tensordot(rotation.T.astype(precision), moved, 1)
        # Varimax answers a change in the loadings with a turn of its own.
        angles = (moved @ slopes).sum(axis=0) if len(block) > 1 else None
        for columns in chunks(factors.dimension, len(kept) * len(block)):
            influence = moved @ (factors.directions[columns] / spread[columns]).T
            if angles is not None:
                influence += angles @ (turns[:, columns] / spread[columns]).transpose(2, 0, 1)
            if not factors.standardized:
                sizes = (
                    np.square(factors.tile(part, columns) / (spread[columns].T * float(unit))) - 1
                )
                influence -= sizes * pull[columns].T[:, None]
            influence /= kept
            yield columns, influence


def _intervals(
    estimate: np.ndarray, seen: np.ndarray, error: np.ndarray, freedom: np.ndarray
) -> LoadingIntervals:
    """On Fisher's scale, which takes the error to vanish with 1 − r². Near ±1 a turn of the
    direction moves r by more than that, so the angle arcsin r bounds the side towards 0.
    """
    size, seen = (np.minimum(np.abs(each), 1 - 1e-14) for each in (estimate, seen))
    centre, spread = np.arctanh(size), np.maximum(error / (1 - size**2), 1e-12)
    angle = np.arcsin(np.minimum(size, seen))
    turn, reach = np.maximum(ANGLE_MARGIN * error / np.sqrt(1 - seen**2), 1e-12), t_reach(freedom)
    inner = np.maximum(
        np.tanh(centre - reach * spread), np.sin(np.maximum(angle - reach * turn, -np.pi / 2))
    )
    # A variable can be the component itself, which Fisher's scale never reaches.
    outer = np.where(np.arccos(size) <= reach * turn, 1, np.tanh(centre + reach * spread))
    sign = np.where(estimate < 0, -1, 1)
    low, high = np.sort(sign * np.array([inner, outer]), axis=0)
    chances = 2 * scipy.special.stdtr(
        np.maximum(freedom, LEAST_FREEDOM), -np.maximum(centre / spread, angle / turn)
    )
    return LoadingIntervals(sign * size, low, high, _discoveries(chances))


def _discoveries(chances: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's rule, for each column."""
    ordered = np.sort(chances, axis=0)
    allowed = FALSE_DISCOVERY_RATE * np.arange(1, len(chances) + 1)[:, None] / len(chances)
    return chances <= np.max(ordered, axis=0, where=ordered <= allowed, initial=-1)
