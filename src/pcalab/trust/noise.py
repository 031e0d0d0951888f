"""How many components stand above noise, by comparison with tables that have no correlations.

Components are taken off one at a time, and the next must beat two kinds of scrambled residual.
Sign flips keep each row's and column's size, and so allow for heavy tails and unequal variances.
Circular shifts keep each column's autocorrelation. Either alone raises false alarms on the other's
case.
"""

import numpy as np
import scipy

from pcalab.core.eigen import leading_eigenpairs
from pcalab.sampling import bartlett
from pcalab.trust.factors import Factors, chunks

# The eigenvalue must beat all but one of them: a test at 5%.
DRAWS = 39
# On a larger table there are fewer draws, and their mean and spread set the bar.
FEWEST_DRAWS, WORK = 4, 1.5e10


class NoiseTests:
    """Keeps a residual of its own, so that the factors of a large table can be freed."""

    def __init__(self, factors: Factors, count: int, kinds: list[str]) -> None:
        self.kinds, self.freedom, self.count = kinds, factors.freedom, count
        # In units of the first eigenvalue, since the residual may be in single precision.
        self.variances = factors.variances / factors.variances[0]
        self.scores = factors.scores[:, :count].copy()
        self.directions = factors.directions[:, :count].copy()
        # Where variables are linearly dependent, as shares of a whole are, so must the noise be.
        lacking = factors.rank < factors.dimension <= factors.freedom
        self.barred = (
            scipy.linalg.null_space(factors.directions.T) if lacking else self.directions[:, :0]
        )
        self.column_variances = _left_after(factors.directions, self.variances, count)
        self.ceilings = {
            kind: self._ceilings(factors, kind) for kind in kinds if kind != "gaussian"
        }
        self.taken_off = 0
        if self.ceilings:
            roots = np.sqrt(self.variances).astype(factors.scores.dtype)
            self.residual = np.empty((factors.dimension, len(factors.scores)), roots.dtype)
            for part in chunks(len(factors.scores), factors.dimension // 8 + 1):
                self.residual[:, part] = factors.directions @ (factors.scores[part] * roots).T

    def above_noise(self) -> int:
        rng = np.random.default_rng(0)
        for k in range(min(self.count, len(self.variances) - 1)):
            if not all(self._beats(kind, k, rng) for kind in self.kinds):
                return k
        return min(self.count, len(self.variances) - 1)

    def _ceilings(self, factors: Factors, kind: str) -> np.ndarray:
        """For each k, a level that no scrambled residual comes near, so that no draws are needed.

        A matrix of random signs has a norm of about its largest column's plus its largest row's.
        Shifts are random phases in the Fourier basis, where a row is a frequency.
        """
        n, rank = factors.scores.shape
        if kind == "flips":
            rows = _left_after(factors.scores, self.variances, self.count)
        else:
            powers = np.empty((n // 2 + 1, rank), factors.scores.dtype)
            for part in chunks(rank, n // 4 + 1):
                powers[:, part] = np.abs(scipy.fft.rfft(factors.scores[:, part], axis=0))
            rows = _left_after(powers, self.variances, self.count) * 2 / n
        k = np.arange(self.count)
        rescaling = (
            1 / (1 - (k + self.barred.shape[1]) / factors.dimension) / (1 - k / self.freedom)
        )
        norms = np.sqrt(self.column_variances.max(axis=1)) + 1.2 * np.sqrt(
            rows.max(axis=1) / self.freedom
        )
        return 1.05 * rescaling * norms**2

    def _beats(self, kind: str, k: int, rng: np.random.Generator) -> bool:
        observed = self.variances[k]
        if kind in self.ceilings and observed > self.ceilings[kind][k]:
            return True
        n, p = len(self.scores), len(self.directions)
        draws = int(np.clip(WORK / (n * p * (min(n, p) + 200)), FEWEST_DRAWS, DRAWS))
        found = []
        for _ in range(draws):
            found.append(
                self._top(self._scrambled(kind, k, rng), k, project_rows=kind != "gaussian")
            )
            if np.sum(np.array(found) >= observed) > (draws == DRAWS):
                return False
            if len(found) >= FEWEST_DRAWS and observed > _bar(found, 1e-3):
                return True
        return draws == DRAWS or observed > _bar(found, 0.04)

    def _scrambled(self, kind: str, k: int, rng: np.random.Generator) -> np.ndarray:
        """Variables in rows."""
        if kind == "gaussian":
            triangle = bartlett.triangle(rng, self.freedom - k, len(self.directions))
            return (triangle * np.sqrt(self.column_variances[k])).T
        for j in range(self.taken_off, k):
            part = self.directions[:, j] * float(np.sqrt(self.variances[j]))
            for rows in chunks(len(part), len(self.scores)):
                self.residual[rows] -= np.outer(part[rows], self.scores[:, j])
        self.taken_off = k
        scrambled, n = np.empty_like(self.residual), len(self.scores)
        for rows in chunks(len(scrambled), n):
            part = self.residual[rows]
            if kind == "flips":
                bits = np.unpackbits(np.frombuffer(rng.bytes(part.size // 8 + 1), np.uint8))
                np.multiply(
                    part,
                    2 * bits[: part.size].reshape(part.shape).view(np.int8) - 1,
                    out=scrambled[rows],
                )
            else:
                windows = np.lib.stride_tricks.sliding_window_view(
                    np.hstack([part, part]), n, axis=1
                )
                scrambled[rows] = windows[np.arange(len(part)), rng.integers(n, size=len(part))]
        return scrambled

    def _top(self, scrambled: np.ndarray, k: int, project_rows: bool) -> float:
        """Its largest eigenvalue, once it has the residual's rank and total variance."""
        n = scrambled.shape[1]
        across = (
            np.column_stack([np.ones(n) / np.sqrt(n), self.scores[:, :k] / np.sqrt(self.freedom)])
            if project_rows
            else np.zeros((n, 0))
        )
        along, across = (
            np.hstack([self.directions[:, :k], self.barred]),
            across.astype(scrambled.dtype),
        )
        if len(scrambled) > n:
            scrambled, along, across = scrambled.T, across, along
        lost = scrambled @ across
        gram = (scrambled @ scrambled.T - lost @ lost.T).astype(float)
        gram -= along @ (along.T @ gram)
        gram -= (gram @ along) @ along.T
        return (
            leading_eigenpairs(gram, 1)[0][0]
            / max(np.trace(gram), 1e-300)
            * self.variances[k:].sum()
        )


def _left_after(factor: np.ndarray, variances: np.ndarray, count: int) -> np.ndarray:
    """(count, rows): each row's Σⱼ lⱼ·factor², over the components from k on."""
    weights = np.tri(len(variances), count) * variances[:, None]
    left = np.empty((count, len(factor)), np.float32 if len(factor) > 10**5 else float)
    for part in chunks(*factor.shape):
        left[:, part] = (np.square(factor[part]) @ weights).T
    return left


def _bar(found: list[float], level: float) -> float:
    """What a further draw would pass with about this chance."""
    count = len(found)
    reach = -scipy.special.stdtrit(count - 1, level) * np.sqrt(1 + 1 / count)
    return float(np.mean(found) + 1.2 * reach * np.std(found, ddof=1))
