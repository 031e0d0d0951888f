"""A replicate of `eigenvalue_spread`: the extremes and the moments of a sample's spectrum."""

from typing import Any

import numpy as np

from pcalab.sampling import reduced
from pcalab.sampling.engines import BANDED, engine_of
from pcalab.sampling.reduced import Spectra
from pcalab.sampling.sample import Sample
from pcalab.sampling.setting import Setting
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Cost, Shortcut

# Whole spectra are kept until they hold this many eigenvalues: enough for a smooth histogram.
KEPT_EIGENVALUES = 20_000


def spectra_kept(setting: Setting) -> int:
    return min(1000, KEPT_EIGENVALUES // setting.rank)


def measure(sample: Sample, estimate: None) -> dict[str, Any]:
    return {"spectrum": sample.spectrum}


def collect(setting: Setting, draws: Draws) -> Draws:
    spectra = draws["spectrum"]
    return _named(setting, Spectra.of(spectra, setting.components, len(spectra)))


def _named(setting: Setting, spectra: Spectra) -> Draws:
    return {
        "leading": spectra.leading,
        "smallest": spectra.smallest,
        "eigenvalue_mean": spectra.total / setting.dimension,
        "eigenvalue_second_moment": spectra.total_square / setting.dimension,
        "zero_share": 1 - spectra.nonzero / setting.dimension,
        "spectrum": spectra.whole,
    }


def _cost(setting: Setting) -> Cost | None:
    if engine_of(setting) is not BANDED:
        return None
    return Cost(*reduced.cost(setting, setting.rank), *reduced.BLOCK_SIZES)


def _draw(setting: Setting, rng: np.random.Generator, size: int, examples: int) -> Draws:
    return _named(setting, reduced.spectra(setting, rng, size, examples))


SHORTCUT = Shortcut(_cost, _draw)
