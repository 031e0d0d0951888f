"""How far the principal directions of a sample lie from those of its population."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import acos, degrees, sqrt
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag

from pcalab import montecarlo
from pcalab.config.functions import FunctionConfig, check_callable, names_a_function
from pcalab.config.keys import Axis, spelt
from pcalab.core.angles import angle_of
from pcalab.montecarlo import Estimate
from pcalab.sampling import banded, dense, reduced
from pcalab.sampling.methods import BUILT_IN, Method
from pcalab.sampling.setting import Setting
from pcalab.sampling.user_code import UserFunction
from pcalab.simulation import expectations
from pcalab.simulation.sample_pca import SamplePCA
from pcalab.simulation.simulation import check_distinct
from pcalab.simulation.statistics import Draws, Theory, exact, limit
from pcalab.theory import spikes
from pcalab.theory.exact import random_angle_quantile

ANGLE_QUANTILES = {"angle_q05": 0.05, "angle_median": 0.5, "angle_q95": 0.95}
# Anderson's formula is the first term of an expansion in the squared sine.
MAX_SINE_SQUARED = 0.25
Methods = Annotated[
    Annotated[Literal["pca", "spatial_sign"], BeforeValidator(spelt), Tag("<built-in>")]
    | Annotated[FunctionConfig, Tag("<function>")],
    Discriminator(
        lambda given: (
            "<function>" if names_a_function(given) or isinstance(given, dict) else "<built-in>"
        )
    ),
]


class PrincipalDirections(SamplePCA):
    kind = "principal_directions"
    cross_checked = ("eigenvalue_mean", "overlap_mean")

    headline = "overlap_mean"
    optional_parameters = (*SamplePCA.optional_parameters, "method")

    method: Axis[Methods] = Field(
        "pca",
        validate_default=True,
        description=(
            "pca, spatial_sign or your own function, all on the same samples; the first is the "
            "baseline"
        ),
    )

    @cached_property
    def methods(self) -> list[Method]:
        found = []
        for keys in self.method:
            found += (
                [Method(keys)]
                if isinstance(keys, str)
                else [Method(*each) for each in keys.variants]
            )
        check_distinct("method", found, reserved=BUILT_IN)
        return list(dict.fromkeys(found))

    def axes(self) -> list[list[Any]]:
        # Last, so that the methods of one setting stand together.
        return [*super().axes(), self.methods]

    def setting(self, common: dict[str, Any], *values: Any) -> Setting:
        if not all(method.is_pca for method in self.methods):
            if common["engine"] == "reduced":
                raise ValueError(
                    "engine: found reduced, but other methods need real samples; use auto"
                )
            common = common | {"engine": "dense"}
        return replace(super().setting(common, *values[:-1]), method=values[-1])

    def functions(self) -> list[UserFunction]:
        return super().functions() + [each.function for each in self.methods if each.function]

    def try_inputs(self) -> None:
        super().try_inputs()
        for each in self.methods:
            if each.function:
                check_callable(each.function, "method")

    def default_components(self, spikes: int) -> int:
        return spikes or 3

    def check(self, setting: Setting) -> None:
        if setting.dimension < 2:
            raise ValueError("dimension: found 1, but directions need at least 2 to differ in")
        if setting.engine == "dense" and setting.dimension * setting.components > dense.MAX_CELLS:
            raise ValueError(f"components: times dimension, at most {dense.MAX_CELLS:,} if dense")

    def reduced_rows(self, setting: Setting) -> int:
        width = reduced.width(setting)
        return banded.corner_size(setting.m, setting.dimension, width, setting.components)

    def block(self, setting: Setting, rng: np.random.Generator, start: int, size: int) -> Draws:
        engine = reduced if setting.is_banded else dense
        eigenvalues, cosines, spans = engine.components(setting, rng, size)
        squares = np.square(cosines)
        shared = (squares if spans is None else np.square(spans)).sum(axis=(1, 2))
        return {
            "eigenvalue": eigenvalues,
            "overlap": np.minimum(np.diagonal(squares, axis1=1, axis2=2), 1),
            "subspace_overlap": np.minimum(shared / setting.components, 1),
        }

    def replicate_columns(self, draws: Draws) -> Draws:
        return {**draws, "angle": angle_of(draws["overlap"])}

    def estimates(
        self, setting: Setting, draws: Draws
    ) -> Iterator[tuple[str, int | None, Estimate]]:
        columns = zip(draws["eigenvalue"].T, draws["overlap"].T, strict=True)
        for k, (eigenvalues, overlaps) in enumerate(columns, 1):
            yield "eigenvalue_mean", k, montecarlo.mean(eigenvalues)
            yield "eigenvalue_sd", k, montecarlo.Moments(eigenvalues).sd
            yield "overlap_mean", k, (overlap := montecarlo.mean(overlaps))
            yield "sine_rms", k, montecarlo.root(Estimate(1 - overlap.value, overlap.error))
            quantiles = montecarlo.quantiles(angle_of(overlaps), list(ANGLE_QUANTILES.values()))
            for name, quantile in zip(ANGLE_QUANTILES, quantiles, strict=True):
                yield name, k, quantile
        yield "subspace_overlap_mean", None, montecarlo.mean(draws["subspace_overlap"])

    def differences(
        self, draws: Draws, baseline: Draws
    ) -> Iterator[tuple[str, int | None, Estimate]]:
        for k, gains in enumerate((draws["overlap"] - baseline["overlap"]).T, 1):
            yield "overlap_difference", k, montecarlo.mean(gains)
        gains = draws["subspace_overlap"] - baseline["subspace_overlap"]
        yield "subspace_overlap_difference", None, montecarlo.mean(gains)

    def moments_needed(self, setting: Setting, component: int | None) -> dict[str, float]:
        # It takes k wild rows to carry the k-th eigenvalue away.
        return (
            {"eigenvalue_mean": 4 / component, "eigenvalue_sd": 8 / component} if component else {}
        )

    def theory(self, setting: Setting, component: int | None) -> dict[str, Theory | None]:
        if component is None:
            return {"subspace_overlap_mean": _subspace_theory(setting)}
        mean, sd = expectations.eigenvalue(setting, component)
        return {
            "eigenvalue_mean": mean,
            "eigenvalue_sd": sd,
            "overlap_mean": expectations.overlap(setting, component),
            "sine_rms": _anderson(setting, component),
            **_angle_theory(setting, component),
        }


def _anderson(setting: Setting, component: int) -> Theory | None:
    if not setting.distribution.is_gaussian or setting.m < setting.dimension:
        return None
    value = spikes.anderson_sine_squared(setting.spectrum, component, setting.m)
    return limit(sqrt(value)) if value is not None and value <= MAX_SINE_SQUARED else None


def _angle_theory(setting: Setting, component: int) -> dict[str, Theory | None]:
    spectrum = setting.spectrum
    if spectrum.is_white and setting.distribution.is_spherical:
        return {
            name: exact(random_angle_quantile(level, setting.dimension))
            for name, level in ANGLE_QUANTILES.items()
        }
    # Only in many dimensions does the angle gather at one value.
    many = setting.dimension >= expectations.UNIVERSAL_DIMENSION
    if many and expectations.noise(setting) and expectations.stands_alone(setting, component):
        found = expectations.component_limit(setting, component)
        if found and spectrum.multiplicity(component) == 1:
            return {"angle_median": limit(degrees(acos(sqrt(found.overlap))))}
    return {}


def _subspace_theory(setting: Setting) -> Theory | None:
    k, spectrum = setting.components, setting.spectrum
    if k == setting.dimension:
        return exact(1.0)
    if k == 1 or spectrum.is_white:
        each = expectations.overlap(setting, 1)
        return each and each._replace(value=k * each.value)
    noise = expectations.noise(setting)
    # Only spikes that mix with each other, or with none, leave the subspace as the model has it.
    if not noise or (
        spectrum.eigenvalue(k + 1) > noise and not expectations.stands_alone(setting, k)
    ):
        return None
    total = 0.0
    for component in range(1, k + 1):
        found = spikes.over_white_noise(spectrum.eigenvalue(component), setting.gamma, noise)
        # A tie cut by the k-th place keeps only its share of the overlap.
        level = spectrum.level_of(component)
        followed = k - spectrum.counts[:level].sum()
        total += found.overlap * min(1, followed / spectrum.counts[level])
    return limit(total / k)
