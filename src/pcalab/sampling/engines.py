"""The ways to get a setting's samples. Dense draws their rows; the others are exact shortcuts."""

from collections.abc import Iterator

import numpy as np

from pcalab.sampling import bartlett, reduced
from pcalab.sampling.sample import Fit, Sample, once, truth_of
from pcalab.sampling.setting import Setting
from pcalab.sampling.streams import stream

# The sample, its centred copy and the solver's matrices then stay under 1 GB.
MAX_CELLS = 20_000_000
# A whole spectrum costs the square of this.
MAX_RANK = 20_000


class Dense:
    def applies(self, setting: Setting) -> bool:
        return True

    def seconds(self, setting: Setting) -> float:
        """A rough cost of one replicate, for sizing blocks and jobs."""
        return _pca_seconds(setting.samples, setting)

    def samples(self, setting: Setting, key: str, replicates: range) -> Iterator[Sample]:
        truth = truth_of(setting)
        return (Sample(setting, truth, f"{key} {number}") for number in replicates)


class Bartlett(Dense):
    """Gaussian data with far more rows than columns: a few rows stand in for them."""

    def applies(self, setting: Setting) -> bool:
        return _is_gaussian(setting) and bartlett.pays(setting)

    def seconds(self, setting: Setting) -> float:
        return _pca_seconds(2 * setting.dimension, setting)

    def samples(self, setting: Setting, key: str, replicates: range) -> Iterator[Sample]:
        truth = truth_of(setting)
        return (_StandIn(setting, truth, f"{key} {number}") for number in replicates)


class Banded(Dense):
    """Gaussian data with identity or spiked covariance, through the model in `banded`."""

    def applies(self, setting: Setting) -> bool:
        return _is_gaussian(setting) and setting.covariance.spikes is not None

    def seconds(self, setting: Setting) -> float:
        rows = min(setting.rank, MAX_RANK)
        return 2e-5 + 2e-8 * rows**2 * reduced.width(setting)

    def samples(self, setting: Setting, key: str, replicates: range) -> Iterator[Sample]:
        truth, size = truth_of(setting), int(np.clip(0.01 / self.seconds(setting), 1, 128))
        for first in range(replicates.start // size * size, replicates.stop, size):
            batch = _Batch(setting, f"{key} from {first}", size)
            for number in range(max(first, replicates.start), min(first + size, replicates.stop)):
                sample = _FromBatch(setting, truth, f"{key} {number}")
                sample.batch, sample.place = batch, number - first
                yield sample


DENSE, BANDED, BARTLETT = Dense(), Banded(), Bartlett()


def reduced_engine(setting: Setting) -> Dense | None:
    return next((each for each in (BANDED, BARTLETT) if each.applies(setting)), None)


def engine_of(setting: Setting) -> Dense:
    return (reduced_engine(setting) if setting.engine == "reduced" else None) or DENSE


def _is_gaussian(setting: Setting) -> bool:
    return setting.is_plain and setting.distribution.is_gaussian and not setting.standardize


def _pca_seconds(rows: int, setting: Setting) -> float:
    cells, rank = rows * setting.dimension, setting.rank
    return 4e-5 + cells * (1e-8 + 2.5e-11 * rank) + rank**2 * (3e-8 + 4e-11 * rank)


class _StandIn(Sample):
    def start(self) -> None:
        pass

    @once
    def _rows(self) -> np.ndarray:
        return bartlett.stand_in(self.setting, stream(self.key))


class _Batch:
    """Several samples of the banded model at once, since one at a time is mostly overhead."""

    def __init__(self, setting: Setting, key: str, size: int) -> None:
        self._setting, self._key, self._size = setting, key, size

    @once
    def spectra(self) -> np.ndarray:
        return reduced.whole_spectra(self._setting, stream(self._key), self._size)

    @once
    def components(self) -> reduced.Components:
        return reduced.components(self._setting, stream(self._key), self._size)


class _FromBatch(Sample):
    batch: _Batch
    place: int

    def start(self) -> None:
        pass

    @property
    def spectrum(self) -> np.ndarray:
        return self.batch.spectra[self.place]

    @property
    def fit(self) -> Fit:
        eigenvalues, cosines = self.batch.components
        return Fit(None, eigenvalues[self.place], cosines[self.place])
