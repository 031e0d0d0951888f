"""How far the principal directions of a sample lie from those of its population."""

from functools import partial

from pydantic import Field

from pcalab import montecarlo
from pcalab.config.functions import MethodConfig
from pcalab.config.simulation import Center, SampleConfig, methods
from pcalab.core.angles import angle_of
from pcalab.kinds.principal_directions import measures, theory
from pcalab.montecarlo import Estimate
from pcalab.sampling.engines import MAX_CELLS
from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations
from pcalab.simulation.experiment import Experiment, following
from pcalab.simulation.statistics import Statistic, Values, quantile, summary_of


class EstimatorConfig(MethodConfig):
    by_position = ("X", "components", "rng")


class DirectionsConfig(SampleConfig):
    kind = "principal_directions"

    center: Center = [True]
    method: methods(measures.METHODS, EstimatorConfig) = Field(  # type: ignore[valid-type]
        "pca",
        validate_default=True,
        description=(
            "pca, spatial_sign, robust or your own function, all on the same samples; the first "
            "is the baseline"
        ),
    )


def _prepare(setting: Setting) -> Setting:
    setting = following(setting, otherwise=3)
    if setting.dimension < 2:
        raise ValueError("dimension: found 1, but directions need at least 2 to differ in")
    if setting.engine == "dense" and setting.dimension * setting.components > MAX_CELLS:
        raise ValueError(f"components: times dimension, at most {MAX_CELLS:,} if dense")
    return setting


def _sine(overlaps: Values) -> Estimate:
    overlap = overlaps.moments.mean
    return montecarlo.root(Estimate(1 - overlap.value, overlap.error))


def _angle(name: str, label: str, at: float) -> Statistic:
    return Statistic(
        name, label, partial(quantile, at=at), "angle", partial(theory.angle, at), power=0
    )


PRINCIPAL_DIRECTIONS = Experiment(
    config=DirectionsConfig,
    prepare=_prepare,
    methods=measures.METHODS,
    measure=measures.measure,
    collect=measures.collect,
    shortcut=measures.SHORTCUT,
    derive=lambda _, draws: draws | {"angle": angle_of(draws["overlap"])},
    measures={
        name: name.replace("_", " ")
        for name in ("eigenvalue", "overlap", "subspace_overlap", "angle")
    },
    statistics=[
        # It takes k wild rows to carry the k-th eigenvalue away.
        summary_of(
            "eigenvalue",
            "mean",
            theory=expectations.eigenvalue_mean,
            moment=lambda _, k: 4 / k,
            cross_checked=True,
        ),
        summary_of(
            "eigenvalue", "sd", theory=expectations.eigenvalue_sd, moment=lambda _, k: 8 / k
        ),
        summary_of("overlap", "mean", theory=expectations.overlap, cross_checked=True),
        Statistic("sine_rms", "typical sine of the angle", _sine, "overlap", theory.anderson),
        _angle("angle_q05", "5% point of the angle", 0.05),
        _angle("angle_median", "median angle", 0.5),
        _angle("angle_q95", "95% point of the angle", 0.95),
        summary_of("subspace_overlap", "mean", theory=theory.subspace),
        summary_of("overlap", "difference"),
        summary_of("subspace_overlap", "difference"),
    ],
    headline="overlap_mean",
    compared="subspace_overlap",
)
