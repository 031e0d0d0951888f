"""The dense engine: draws each n×p sample and hands it to the PCA core.

The reduced engine borrows its loops for Bartlett's few rows.
"""

from contextlib import suppress

import numpy as np
import scipy

from pcalab.core.fit import principal_variances
from pcalab.core.inputs import NoVariationError
from pcalab.sampling import bartlett
from pcalab.sampling.setting import Components, Setting, Spectra

# The sample, its centred copy and the solver's matrices then stay under 1 GB.
MAX_CELLS = 20_000_000


def components(setting: Setting, rng: np.random.Generator, replicates: int) -> Components:
    k = setting.components
    truth = setting.truth.directions(k)
    eigenvalues, cosines = np.zeros((replicates, k)), np.empty((replicates, k, k))
    spans = np.zeros_like(cosines) if setting.method.function else None
    for replicate in range(replicates):
        try:
            directions, eigenvalues[replicate] = setting.method.fit(_sample(setting, rng), k, rng)
        except NoVariationError:
            # A few rows of ±1 can all be equal; then any direction is as good as another.
            directions = np.linalg.qr(rng.spawn(1)[0].standard_normal(truth.shape))[0]
        cosines[replicate] = truth.T @ directions
        if spans is not None:
            basis = scipy.linalg.orth(directions)
            spans[replicate, :, : basis.shape[1]] = truth.T @ basis
    return Components(eigenvalues, cosines, spans)


def spectra(setting: Setting, rng: np.random.Generator, replicates: int, kept: int) -> Spectra:
    values = np.zeros((replicates, setting.rank))
    for row in values:
        with suppress(NoVariationError):
            row[:] = principal_variances(_sample(setting, rng))
    rounding = (10 * max(min(setting.samples, 10**6), setting.dimension) * np.finfo(float).eps) ** 2
    values[values <= rounding * values[:, :1]] = 0
    return Spectra.of(values, setting.components, kept)


def _sample(setting: Setting, rng: np.random.Generator) -> np.ndarray:
    if setting.engine == "reduced":
        return bartlett.stand_in(setting, rng)
    return setting.draw(rng, setting.samples)


def seconds(setting: Setting) -> float:
    """A rough cost of one replicate, for sizing blocks and jobs."""
    rows = 2 * setting.dimension if setting.engine == "reduced" else setting.samples
    cells, rank = rows * setting.dimension, setting.rank
    return 4e-5 + cells * (1e-8 + 2.5e-11 * rank) + rank**2 * (3e-8 + 4e-11 * rank)
