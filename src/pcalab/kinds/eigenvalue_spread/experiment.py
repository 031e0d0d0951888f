"""How far the eigenvalues of a sample spread out from those of its population."""

from pcalab.config.simulation import Center, SampleConfig
from pcalab.kinds.eigenvalue_spread import measures
from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations
from pcalab.simulation.design import check_whole_spectrum
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Experiment, following
from pcalab.simulation.statistics import Statistic, Theory, exact, limit, mean, summary_of
from pcalab.theory import marchenko_pastur, tracy_widom

LARGEST, SMALLEST = "largest eigenvalue", "smallest eigenvalue"


class SpreadConfig(SampleConfig):
    kind = "eigenvalue_spread"

    center: Center = [True]


def _prepare(setting: Setting) -> Setting:
    check_whole_spectrum(setting)
    return following(setting, otherwise=1)


def _derive(setting: Setting, draws: Draws) -> Draws:
    largest, *others = draws["leading"].T
    centre, scale = expectations.tracy_widom_scaling(setting)
    return {
        "largest": largest,
        **{f"largest_{k}": values for k, values in enumerate(others, 2)},
        **draws,
        "beyond_edge": largest > centre + scale * tracy_widom.QUANTILE_95,
    }


def _smallest(setting: Setting, _: int) -> Theory | None:
    noise = expectations.noise(setting)
    return limit(noise * marchenko_pastur.edges(setting.gamma)[0]) if noise else None


def _mean_square(setting: Setting, _: int) -> Theory | None:
    """E tr S² / p, for any distribution with a fourth moment."""
    trace, trace_of_square = setting.spectrum.trace(), setting.spectrum.trace(2)
    non_gaussian = setting.distribution.squared_norm_variance(setting) - 2 * trace_of_square
    gaussian = trace_of_square + (trace_of_square + trace**2) / setting.m
    return exact((gaussian + non_gaussian / setting.samples) / setting.dimension)


def _zero_share(setting: Setting, _: int) -> Theory | None:
    share = 1 - min(setting.m, setting.spectrum.rank) / setting.dimension
    return exact(share) if setting.distribution.is_continuous else limit(share)


def _beyond_edge(setting: Setting, _: int) -> Theory | None:
    hidden = expectations.is_hidden(setting, 1)
    return limit(0.05 if hidden else 1.0) if expectations.noise(setting) else None


# It takes k wild rows to carry the k-th eigenvalue away; hence the moments that the errors need.
STATISTICS = [
    summary_of(
        "largest",
        "mean",
        LARGEST,
        theory=expectations.eigenvalue_mean,
        moment=4,
        cross_checked=True,
    ),
    summary_of("largest", "sd", f"the {LARGEST}", theory=expectations.eigenvalue_sd, moment=8),
    summary_of(
        "smallest",
        "mean",
        SMALLEST,
        theory=_smallest,
        moment=lambda setting, _: 4 / setting.rank,
        cross_checked=True,
    ),
    Statistic(
        "eigenvalue_mean",
        "mean of all eigenvalues",
        mean,
        "eigenvalue_mean",
        lambda setting, _: exact(setting.spectrum.trace() / setting.dimension),
        moment=4,
    ),
    Statistic(
        "eigenvalue_second_moment",
        "mean square of all eigenvalues",
        mean,
        "eigenvalue_second_moment",
        _mean_square,
        moment=8,
        cross_checked=True,
    ),
    Statistic("zero_share", "share of zero eigenvalues", mean, "zero_share", _zero_share),
    Statistic(
        "edge_exceedance",
        "share of samples past the Tracy-Widom cut-off",
        mean,
        "beyond_edge",
        _beyond_edge,
    ),
    summary_of(
        "leading",
        "mean",
        "eigenvalue",
        theory=expectations.eigenvalue_mean,
        moment=lambda _, k: 4 / k,
    ),
]
EIGENVALUE_SPREAD = Experiment(
    config=SpreadConfig,
    prepare=_prepare,
    measure=measures.measure,
    collect=measures.collect,
    shortcut=measures.SHORTCUT,
    example="spectrum",
    examples_kept=measures.spectra_kept,
    derive=_derive,
    measures={"largest": LARGEST, "smallest": SMALLEST},
    unlisted=("leading", "beyond_edge"),
    statistics=STATISTICS,
    headline="largest_mean",
)
