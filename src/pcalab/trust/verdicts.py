"""The verdict on each leading component. docs/trust.md gives the steps and their reasons."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise
from math import nan
from typing import NamedTuple

import numpy as np

from pcalab.core.angles import angle_of
from pcalab.trust import guards
from pcalab.trust.estimates import CLEAR_GAP, Estimator
from pcalab.trust.factors import Factors
from pcalab.trust.fluctuation import fluctuation
from pcalab.trust.noise import NoiseTests

MOST_JUDGED = 10
# A gap this many standard errors wide parts two blocks; less will do just above the noise.
CUT, CUT_AT_NOISE = 3.0, 2.2
STABLE_OVERLAP = 0.5
STABLE = ("direction", "subspace")


class Verdict(NamedTuple):
    verdict: str
    # Counted from 1 and shared by the members of a subspace; NaN unless the verdict is stable.
    block: float = nan
    variance_debiased: float = nan
    variance_low: float = nan
    variance_high: float = nan
    overlap: float = nan
    angle: float = nan
    rows_needed: float = nan
    # For `unresolved`: a key of REASONS.
    reason: str = ""


REASONS = {
    "few_rows": "too few rows to judge",
    "too_large": "too many rows and columns to judge",
    "wandering": "the rows drift like a random walk",
    "copies": "many rows are copies of others",
    "rank": "the matrix has more components than its samples allow",
    "outlier": "the row {row} dominates a component",
    "weak": "above noise, but perhaps more than 45 degrees from the truth",
    "close": "above noise, but not set apart from the next component",
    "tied": "not set apart by a gap, and not shown to stand above noise",
    "open": "tied with components beyond those judged",
    "dependent": "too few independent rows for a subspace this large",
    "zero": "no variance: the variables are linearly dependent",
    "beyond": "beyond the components that are judged",
    "not_noise": "not shown to be real, but too large or uneven to be called noise",
}


@dataclass(frozen=True)
class Judgement:
    verdicts: list[Verdict]
    # The row that dominates a component, from 0.
    outlier: int | None = None
    # For each judged component, how many independent rows the table is worth.
    effective_rows: list[float] = field(default_factory=list)
    # How many leading components the tests set above noise.
    above_noise: int = 0

    @property
    def stable_blocks(self) -> list[range]:
        stable = [k for k, each in enumerate(self.verdicts) if each.verdict in STABLE]
        blocks = (list(members) for _, members in groupby(stable, lambda k: self.verdicts[k].block))
        return [range(members[0], members[-1] + 1) for members in blocks]


def judged_count(samples: int, rank: int) -> int:
    return min(MOST_JUDGED, rank, max(2, samples // 5))


def judge_table(
    values: np.ndarray, standardize: bool, dependent: bool, target: float = 0.9
) -> Judgement:
    """`dependent`: whether neighbouring rows may be. `target` is the overlap for `rows_needed`."""
    n, p = values.shape
    obstacles = {
        "few_rows": lambda: n < guards.FEWEST_ROWS,
        "too_large": lambda: min(n, p) > guards.MAX_RANK,
        "copies": lambda: guards.has_copied_rows(values),
        "wandering": lambda: dependent and guards.wanders(values),
    }
    if reason := next((name for name, found in obstacles.items() if found()), None):
        return Judgement([Verdict("unresolved", reason=reason)] * judged_count(n, min(n - 1, p)))
    factors = Factors.of_table(values, standardize)
    count = judged_count(n, factors.rank)
    sound, outlier = guards.dominating_row(factors, count) or (count, None)
    estimator = _estimator(factors, count, dependent)
    tests = NoiseTests(factors, count, ["flips", "shifts"] if dependent else ["flips"])
    del factors  # as large as the table, like the tests' residual and their scrambled copy
    real = tests.above_noise()
    verdicts = _verdicts(estimator, count, real, p, target)
    # A subspace stands or falls whole.
    while 0 < sound < count and verdicts[sound].block == verdicts[sound - 1].block:
        sound -= 1
    verdicts[sound:] = [Verdict("unresolved", reason="outlier")] * (count - sound)
    effective_rows = list(n / np.diag(estimator.fluctuation.inflation)[:count])
    return Judgement(verdicts, outlier, effective_rows, min(real, sound))


def judge_matrix(matrix: np.ndarray, samples: int, target: float = 0.9) -> Judgement:
    """As if the rows behind the matrix were independent and Gaussian."""
    factors = Factors.of_matrix(matrix, samples, standardized=np.allclose(np.diag(matrix), 1))
    count = judged_count(samples, factors.rank)
    if samples < guards.FEWEST_ROWS or factors.rank >= samples:
        reason = "few_rows" if samples < guards.FEWEST_ROWS else "rank"
        return Judgement([Verdict("unresolved", reason=reason)] * count)
    real = NoiseTests(factors, count, ["gaussian"]).above_noise()
    verdicts = _verdicts(_estimator(factors, count, False), count, real, len(matrix), target)
    return Judgement(verdicts, above_noise=real)


def _estimator(factors: Factors, count: int, dependent: bool) -> Estimator:
    # One more than is judged, for the gap below the last.
    found = fluctuation(factors, min(count + 1, factors.rank), dependent)
    return Estimator(factors.variances, found, factors.freedom)


def _verdicts(estimator: Estimator, count: int, real: int, p: int, target: float) -> list[Verdict]:
    """`real` components stand above noise."""
    rank = len(estimator.variances)
    # With few rows, the gaps' standard errors are themselves rough.
    caution = 1 + 3 / estimator.freedom
    cuts = [
        k
        for k, gap in enumerate(estimator.gap_statistics, 1)
        if gap > caution * (CUT_AT_NOISE if k == real else CUT)
    ]
    # A last component on its own is a block too, if it is the last of all the variables' as well.
    if count == rank and [0, *cuts][-1] == rank - 1 and rank < estimator.freedom:
        cuts.append(rank)
    verdicts: list[Verdict] = []
    for block in (range(*ends) for ends in pairwise([0, *cuts])):
        number = 1 + len({each.block for each in verdicts if each.verdict in STABLE})
        verdicts += _block_verdicts(estimator, block, real, number, target)
    tail = max(len(verdicts), real)
    verdicts += [Verdict("unresolved", reason="open" if real == count < rank else "close")] * (
        tail - len(verdicts)
    )
    doubtful = _not_noise(estimator, tail, count, p)
    return verdicts + [
        Verdict("unresolved", reason="not_noise") if k < doubtful else Verdict("noise")
        for k in range(tail, count)
    ]


def _block_verdicts(
    estimator: Estimator, block: range, real: int, number: int, target: float
) -> list[Verdict]:
    if len(block) > 1 and block.stop > real and not _ends_at_a_cliff(estimator, block):
        return [Verdict("unresolved", reason="tied")] * len(block)
    # As with the rows at large, five independent ones are asked for each component.
    if (
        len(block) > 2
        and 5 * block.stop * np.diag(estimator.fluctuation.inflation)[block].mean()
        > estimator.freedom + 1
    ):
        return [Verdict("unresolved", reason="dependent")] * len(block)
    found = estimator.of(block, crowded=block.stop < real)
    shared = Verdict(
        "direction" if len(block) == 1 else "subspace",
        variance_debiased=found.variance,
        overlap=found.overlap,
        angle=float(angle_of(found.overlap)),
        rows_needed=found.rows_for(target, estimator.freedom),
    )
    # The estimate has an error of its own, which shrinks with the rows.
    if found.overlap < STABLE_OVERLAP + min(0.15, 0.5 / np.sqrt(estimator.freedom)):
        return [
            shared._replace(
                verdict="unresolved", reason="weak" if block.stop <= real else "not_noise"
            )
        ] * len(block)
    return [
        shared._replace(block=number, variance_low=low, variance_high=high)
        for low, high in zip(found.low, found.high, strict=True)
    ]


def _ends_at_a_cliff(estimator: Estimator, block: range) -> bool:
    """Variance that lies along the columns survives scrambling, so only a gap can show it.

    Within noise, gaps can look significant but are small, except near its lower end.
    """
    last, following = estimator.variances[block.stop - 1 : block.stop + 1]
    decisive = CLEAR_GAP * (1 if 2 * block.stop <= len(estimator.variances) else 2)
    return bool(last > 2 * following and estimator.gap_after(block.stop) >= decisive)


def _not_noise(estimator: Estimator, tail: int, count: int, p: int) -> int:
    """Up to which component the tail is too large or too uneven to be called noise."""
    variances, freedom = (
        estimator.variances[tail:] / estimator.variances[0],
        estimator.freedom - tail,
    )
    if tail == count:
        return count
    # Beyond the rank, eigenvalues are zero for want of rows, unless the variables are collinear.
    size = p - tail if len(variances) == freedom else len(variances)
    ceiling = 1.5 * (1 + np.sqrt(size / freedom)) ** 2 * variances.sum() / size
    doubtful = tail + int(np.sum(variances > ceiling))
    # John's test: under sphericity this is about N(1, 4).
    unevenness = freedom * (size * np.sum(variances**2) / variances.sum() ** 2 - 1) - size
    if unevenness > 1 + 2 * 3:
        steady = [
            k + 1
            for k in range(tail, count)
            if estimator.of(range(k, k + 1)).overlap >= STABLE_OVERLAP
        ]
        doubtful = max([doubtful, *steady])
    return doubtful
