"""Rules for the number of components to keep.

The first three are defined on correlations, and so always use them. The others take the
eigenvalues as they are analysed: of the covariances, unless the setting standardises.
"""

from functools import lru_cache
from math import pi, sqrt
from numbers import Real
from typing import Any

import numpy as np

from pcalab.core.fit import pca
from pcalab.core.result import PCA
from pcalab.sampling import bartlett
from pcalab.sampling.functions import Function, Unusable, described
from pcalab.sampling.sample import Sample
from pcalab.sampling.streams import stream
from pcalab.theory import marchenko_pastur
from pcalab.theory import tracy_widom as law
from pcalab.trust.dependence import Dependence
from pcalab.trust.judging import Evidence, obstacle

# Parallel analysis draws so many tables of noise, once for each shape; fewer if they are large.
NOISE_TABLES, FEWEST_NOISE_TABLES, NOISE_WORK = 1000, 100, 2e9


def kaiser(sample: Sample) -> int:
    """Eigenvalues above 1."""
    return int(np.sum(_correlations(sample).variances > 1))


def parallel(sample: Sample) -> int:
    """Horn's: for as long as each eigenvalue beats the 95% point of its like in pure noise."""
    fit = _correlations(sample)
    return _leading_run(fit.variances > _noise_eigenvalues(sample.setting.m, len(fit.directions)))


def map(sample: Sample) -> int:
    """Velicer's: the number that leaves the least mean square of the partial correlations."""
    loadings = _correlations(sample).loadings
    rest, means = loadings @ loadings.T, []
    for column in loadings.T:
        variances = rest.diagonal()
        if variances.min() < 1e-10:
            break
        means.append((1 / variances) @ np.square(rest) @ (1 / variances))
        rest = rest - np.outer(column, column)
    return int(np.argmin(means)) if means else 0


def broken_stick(sample: Sample) -> int:
    """For as long as each share of the variance beats that of a stick broken at random."""
    values = sample.spectrum
    pieces = np.cumsum(1 / np.arange(len(values), 0, -1))[::-1] / len(values)
    return _leading_run(values > pieces * values.sum())


def tracy_widom(sample: Sample) -> int:
    """Tests each eigenvalue at 5% as the largest of white noise, with the mean of the rest."""
    values, m, p = sample.spectrum, sample.setting.m, sample.setting.dimension
    rest = np.cumsum(values[::-1])[::-1]
    for k in range(len(values) - 1):
        # Each component that is taken out uses up a variable and a degree of freedom.
        centre, scale = law.centre_and_scale(m - k, p - k)
        if not values[k] > rest[k] / (p - k) * (centre + law.QUANTILE_95 * scale):
            return k
    return len(values) - 1


def gavish_donoho(sample: Sample) -> int:
    """The best hard threshold for singular values, with the noise read from their median."""
    values, m, p = sample.spectrum, sample.setting.m, sample.setting.dimension
    return int(np.sum(values > _threshold(min(m, p) / max(m, p)) * np.median(values)))


def pcalab(sample: Sample) -> int:
    """How many pcalab's verdicts set above noise."""
    values = _varying(sample)
    if obstacle(*values.shape):
        return 0
    evidence = Evidence.of_table(values, sample.setting.standardize, Dependence(in_sequence=True))
    return evidence.ruling.above_noise


def measure(sample: Sample, estimate: Any) -> dict[str, Any]:
    is_number = isinstance(estimate, Real) and not isinstance(estimate, bool)
    if not is_number or not (float(estimate).is_integer() and estimate >= 0):
        raise Unusable(f"expected the number of components to keep; got {described(estimate)}")
    return {"count": estimate}


RULES = [
    *(Function.built_in(rule) for rule in (kaiser, parallel, map)),
    *(
        Function.built_in(rule, takes_rows=False)
        for rule in (broken_stick, tracy_widom, gavish_donoho)
    ),
    Function.built_in(pcalab),
]


def _varying(sample: Sample) -> np.ndarray:
    """A few rows of counts or signs can leave a column constant."""
    varying = np.ptp(sample["X"], axis=0) > 0
    return sample["X"][:, varying] if varying.any() else np.eye(len(sample["X"]), 1)


def _correlations(sample: Sample) -> PCA:
    """Kept with the sample, as three rules share it."""
    if "!correlations" not in sample:
        sample["!correlations"] = pca(_varying(sample), standardize=True)
    return sample["!correlations"]


def _leading_run(passed: np.ndarray) -> int:
    return int(np.cumprod(passed).sum())


@lru_cache(maxsize=64)
def _noise_eigenvalues(m: int, p: int) -> np.ndarray:
    rng, spectra = stream(f"noise {m} {p}"), []
    tables = np.clip(NOISE_WORK / (p * min(m, p) ** 2), FEWEST_NOISE_TABLES, NOISE_TABLES)
    for _ in range(int(tables)):
        factor = bartlett.triangle(rng, m, p)
        factor /= np.linalg.norm(factor, axis=0)
        spectra.append(np.linalg.eigvalsh(factor @ factor.T)[::-1])
    return np.quantile(spectra, 0.95, axis=0)


@lru_cache(maxsize=64)
def _threshold(ratio: float) -> float:
    """Gavish and Donoho's ω(β)², a multiple of the median eigenvalue."""
    optimal = 2 * (ratio + 1) + 8 * ratio / (ratio + 1 + sqrt(ratio**2 + 14 * ratio + 1))
    low, high = marchenko_pastur.edges(ratio)
    # In the angle, the density has no poles at the edges.
    turns = (np.arange(4000) + 0.5) * pi / 8000
    points = low + (high - low) * np.sin(turns) ** 2
    masses = np.sin(2 * turns) ** 2 / points
    return optimal / float(np.interp(masses.sum() / 2, masses.cumsum() - masses / 2, points))
