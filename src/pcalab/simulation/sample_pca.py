"""The keys of the experiments that run PCA on a sample of n rows and p columns."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, ClassVar

from pydantic import Field

from pcalab.config.keys import Axis, Number, Whole
from pcalab.sampling import dense, reduced
from pcalab.sampling.setting import Setting
from pcalab.simulation.simulation import DIMENSION, MAX_DIMENSION, Dimension, Simulation

MAX_SAMPLES = 1_000_000_000
MAX_COMPONENTS = 100
FAULTS = ("autocorrelation", "outliers", "column_scales")


class SamplePCA(Simulation):
    parameters = (
        "samples",
        "dimension",
        "aspect_ratio",
        "covariance",
        "distribution",
        "components",
    )
    optional_parameters: ClassVar[tuple[str, ...]] = FAULTS

    samples: Axis[Annotated[Whole, Field(ge=2, le=MAX_SAMPLES)]] = Field(
        [], description="n, the rows of one sample; give two of samples, dimension and aspect_ratio"
    )
    dimension: Axis[Dimension] = Field([], description=DIMENSION)
    aspect_ratio: Axis[Annotated[Number, Field(ge=1e-9, le=1e7)]] = Field([], description="p / n")
    components: Axis[Annotated[Whole, Field(ge=1, le=MAX_COMPONENTS)]] = Field(
        [],
        description=(
            "how many to follow; by default the number of spikes, else up to 3 directions or 1 "
            "eigenvalue"
        ),
    )
    autocorrelation: Axis[Annotated[Number, Field(ge=-0.9999, le=0.9999)]] = Field(
        [0.0], description="the correlation of each row with the one before, as in AR(1)"
    )
    outliers: Axis[Annotated[Whole, Field(ge=0)]] = Field(
        [0], description="how many rows are multiplied by 10"
    )
    column_scales: Axis[Annotated[Number, Field(ge=1, le=1e6)]] = Field(
        [1.0],
        description=(
            "the first column is multiplied by this and the last by 1, in even ratios between"
        ),
    )

    @abstractmethod
    def default_components(self, spikes: int) -> int: ...

    @abstractmethod
    def check(self, setting: Setting) -> None:
        """Raises ValueError for a setting that this kind cannot run."""

    @abstractmethod
    def reduced_rows(self, setting: Setting) -> int:
        """How many rows of the banded model one replicate draws."""

    def axes(self) -> list[list[Any]]:
        given: tuple[list[Any], ...] = (
            self.components,
            self.dimension,
            self.aspect_ratio,
            self.samples,
        )
        return [getattr(self, name) for name in FAULTS] + [list(axis) or [None] for axis in given]

    def setting(self, common: dict[str, Any], *values: Any) -> Setting:
        *faults, components, dimension, ratio, samples = values
        covariance = common["covariance"]
        n, p = _shape(samples, dimension, ratio, covariance.fixed_dimension)
        rank = min(n - 1, p)
        if components and components > rank:
            raise ValueError(
                f"components: found {components}, but {n} samples of {p} variables have only {rank}"
            )
        spikes = 0 if covariance.spikes is None else len(covariance.spikes)
        setting = Setting(
            **common,
            **dict(zip(FAULTS, faults, strict=True)),
            samples=n,
            dimension=p,
            aspect_ratio=ratio or p / n,
            components=components or min(self.default_components(spikes), rank),
        )
        setting = replace(setting, engine=_engine(setting))
        setting.check()
        if setting.engine == "dense" and n * p > dense.MAX_CELLS:
            raise ValueError(
                f"samples × dimension: found {n:,} × {p:,}, but the dense engine draws at most "
                f"{dense.MAX_CELLS:,} numbers a sample; only Gaussian data "
                "can go further, with engine: auto"
            )
        self.check(setting)
        return setting

    def seconds(self, setting: Setting) -> float:
        if not setting.is_banded:
            return dense.seconds(setting)
        return reduced.seconds(setting, self.reduced_rows(setting))

    def cells(self, setting: Setting) -> int:
        if not setting.is_banded:
            return setting.rank + setting.components**2
        return (reduced.width(setting) + 1) * self.reduced_rows(setting) + setting.components**2


def _shape(n: int | None, p: int | None, ratio: float | None, fixed: int | None) -> tuple[int, int]:
    if n and p and ratio:
        raise ValueError("samples, dimension and aspect_ratio are all given; give two of them")
    if n and ratio:
        p = round(n * ratio)
    p = fixed if p is None else p
    if p is not None and ratio and not n:
        n = round(p / ratio)
    if n is None or p is None:
        raise ValueError(
            "give two of samples, dimension and aspect_ratio, as in samples: 100 and dimension: 20"
        )
    if not (2 <= n <= MAX_SAMPLES and 1 <= p <= MAX_DIMENSION):
        raise ValueError(
            f"aspect_ratio: {ratio:g} (dimension / samples) gives {n:,} samples in {p:,} "
            f"dimensions; allowed are 2 to {MAX_SAMPLES:,} and 1 to {MAX_DIMENSION:,}"
        )
    return n, p


def _engine(setting: Setting) -> str:
    applies = reduced.applies(setting)
    if setting.engine == "reduced" and not applies:
        raise ValueError(
            "engine: found reduced, which needs independent Gaussian rows with identity or "
            "spikes, or far more samples than dimensions, "
            f"unlike {setting.distribution.label} with {setting.covariance.label} here; use auto"
        )
    return "reduced" if applies and setting.engine != "dense" else "dense"
