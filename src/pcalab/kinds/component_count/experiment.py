"""How often each rule for the number of components finds the true one."""

from dataclasses import replace

from pydantic import Field

from pcalab.config.simulation import SampleConfig, methods
from pcalab.kinds.component_count.rules import RULES, measure
from pcalab.kinds.eigenvalue_spread.experiment import EIGENVALUE_SPREAD
from pcalab.sampling.engines import engine_of
from pcalab.sampling.setting import MAX_WHOLE_MATRIX, Setting
from pcalab.simulation.design import check_whole_spectrum
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import SAMPLE_COLUMNS, Experiment
from pcalab.simulation.statistics import Statistic, mean, summary_of

LABELS = {"count": "count", "error": "error of the count", "correct": "share right"}


class CountConfig(SampleConfig):
    kind = "component_count"

    method: methods(RULES) = Field(  # type: ignore[valid-type]
        [rule.label for rule in RULES],
        validate_default=True,
        description=(
            f"by default all of {', '.join(rule.label for rule in RULES)}; or your own function "
            "that returns a count"
        ),
    )


def _prepare(setting: Setting) -> Setting:
    """`components` is the true count: that of the eigenvalues above a floor of equal ones."""
    check_whole_spectrum(setting)
    if setting.dimension < 2 or (
        setting.engine == "dense" and setting.dimension > MAX_WHOLE_MATRIX
    ):
        raise ValueError(
            f"dimension: found {setting.dimension:,}; the rules take 2 to {MAX_WHOLE_MATRIX:,} "
            "variables, or more if they need only the eigenvalues of Gaussian data"
        )
    floor = setting.population.spectrum.counts[-1]
    if not setting.components and floor < 2:
        raise ValueError(
            f"components: is missing; {{{setting.covariance.label}}} has no floor of equal "
            "eigenvalues, so say how many components are real"
        )
    return replace(setting, components=setting.components or int(setting.dimension - floor))


def _seconds(setting: Setting) -> float:
    passes = 40 if setting.method and setting.method.label == "pcalab" else 1
    return passes * engine_of(setting).seconds(setting)


def _derive(setting: Setting, draws: Draws) -> Draws:
    error = draws["count"] - setting.components
    return draws | {"error": error, "correct": (error == 0).astype(float)}


COMPONENT_COUNT = Experiment(
    config=CountConfig,
    columns=(*SAMPLE_COLUMNS, "components", "method"),
    prepare=_prepare,
    methods=RULES,
    measure=measure,
    seconds=_seconds,
    derive=_derive,
    measures=LABELS,
    statistics=[
        Statistic("correct_mean", "share of samples with the right count", mean, "correct"),
        summary_of("count", "mean"),
        summary_of("error", "mean", LABELS["error"]),
        summary_of("error", "rmse", "the error"),
        *(summary_of(name, "difference", label) for name, label in LABELS.items()),
    ],
    headline="correct_mean",
    compared="correct",
    checked_by=EIGENVALUE_SPREAD,
)
