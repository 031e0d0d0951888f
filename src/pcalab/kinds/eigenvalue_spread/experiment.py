"""How far the eigenvalues of a sample spread out from those of its population."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pcalab import montecarlo
from pcalab.montecarlo import Estimate
from pcalab.sampling import dense, reduced
from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations
from pcalab.simulation.sample_pca import SamplePCA
from pcalab.simulation.statistics import Draws, Theory, exact, limit
from pcalab.theory import marchenko_pastur, tracy_widom

# A whole spectrum costs the square of this.
MAX_RANK = 20_000
# Whole spectra are kept until they hold this many eigenvalues: enough for a smooth histogram.
KEPT_EIGENVALUES = 20_000


class EigenvalueSpread(SamplePCA):
    kind = "eigenvalue_spread"
    headline = "largest_mean"
    cross_checked = ("largest_mean", "smallest_mean", "eigenvalue_second_moment")

    def default_components(self, spikes: int) -> int:
        return spikes or 1

    def check(self, setting: Setting) -> None:
        if setting.rank > MAX_RANK:
            raise ValueError(
                f"samples and dimension: found {setting.samples:,} and {setting.dimension:,}, "
                f"but for a whole spectrum one of them must be at most {MAX_RANK:,}"
            )

    def reduced_rows(self, setting: Setting) -> int:
        return setting.rank

    def block(self, setting: Setting, rng: np.random.Generator, start: int, size: int) -> Draws:
        engine = reduced if setting.is_banded else dense
        kept = max(0, min(1000, KEPT_EIGENVALUES // setting.rank) - start)
        spectra = engine.spectra(setting, rng, size, kept)
        return {
            "leading": spectra.leading,
            "smallest": spectra.smallest,
            "eigenvalue_mean": spectra.total / setting.dimension,
            "eigenvalue_second_moment": spectra.total_square / setting.dimension,
            "zero_share": 1 - spectra.nonzero / setting.dimension,
            "spectrum": spectra.whole,
        }

    def replicate_columns(self, draws: Draws) -> Draws:
        # Settings with fewer components than others leave the further columns empty.
        spare = self._most_components - draws["leading"].shape[1]
        largest, *others = np.pad(draws["leading"], ((0, 0), (0, spare)), constant_values=np.nan).T
        return {
            "largest": largest,
            **{f"largest_{k}": values for k, values in enumerate(others, 2)},
            **{name: values for name, values in draws.items() if values.ndim == 1},
        }

    @cached_property
    def _most_components(self) -> int:
        return max(setting.components for setting in self.settings)

    def estimates(
        self, setting: Setting, draws: Draws
    ) -> Iterator[tuple[str, int | None, Estimate]]:
        largest = draws["leading"][:, 0]
        centre, scale = expectations.tracy_widom_scaling(setting)
        yield "largest_mean", None, montecarlo.mean(largest)
        yield "largest_sd", None, montecarlo.Moments(largest).sd
        yield "smallest_mean", None, montecarlo.mean(draws["smallest"])
        for name in ("eigenvalue_mean", "eigenvalue_second_moment", "zero_share"):
            yield name, None, montecarlo.mean(draws[name])
        beyond = largest > centre + scale * tracy_widom.QUANTILE_95
        yield "edge_exceedance", None, montecarlo.mean(beyond)
        for k, values in enumerate(draws["leading"].T, 1):
            yield "leading_mean", k, montecarlo.mean(values)

    def moments_needed(self, setting: Setting, component: int | None) -> dict[str, float]:
        # It takes k wild rows to carry the k-th eigenvalue away.
        return {
            "largest_mean": 4,
            "largest_sd": 8,
            "smallest_mean": 4 / setting.rank,
            "eigenvalue_mean": 4,
            "eigenvalue_second_moment": 8,
            "leading_mean": 4 / (component or 1),
        }

    def theory(self, setting: Setting, component: int | None) -> dict[str, Theory | None]:
        mean, sd = expectations.eigenvalue(setting, component or 1)
        if component:
            return {"leading_mean": mean}
        spectrum, p = setting.spectrum, setting.dimension
        found = {
            "largest_mean": mean,
            "largest_sd": sd,
            "eigenvalue_mean": exact(spectrum.trace() / p),
            "eigenvalue_second_moment": exact(_mean_trace_of_square(setting) / p),
            "zero_share": (exact if setting.distribution.is_continuous else limit)(
                1 - min(setting.m, spectrum.rank) / p
            ),
        }
        if noise := expectations.noise(setting):
            found["smallest_mean"] = limit(noise * marchenko_pastur.edges(setting.gamma)[0])
            found["edge_exceedance"] = limit(0.05 if expectations.is_hidden(setting, 1) else 1.0)
        return found


def _mean_trace_of_square(setting: Setting) -> float:
    """E tr S², for any distribution with a fourth moment."""
    trace, trace_of_square = setting.spectrum.trace(), setting.spectrum.trace(2)
    non_gaussian = setting.squared_norm_variance() - 2 * trace_of_square
    gaussian = trace_of_square + (trace_of_square + trace**2) / setting.m
    return gaussian + non_gaussian / setting.samples
