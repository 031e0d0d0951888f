"""Runs the verdicts on tables whose truth is known, beside parallel analysis and the bootstrap."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from pcalab import montecarlo
from pcalab.config.keys import Axis
from pcalab.core.fit import pca
from pcalab.montecarlo import Estimate
from pcalab.sampling import dense
from pcalab.sampling.setting import Setting
from pcalab.simulation.sample_pca import SamplePCA
from pcalab.simulation.statistics import Draws, Theory
from pcalab.tables.options import MAX_MATRIX_VARIABLES
from pcalab.theory.spectrum import Spectrum
from pcalab.trust import guards, peers
from pcalab.trust.verdicts import STABLE_OVERLAP, judge_table, judged_count

# Overlap errors are averaged where the true overlap is at least this.
GOOD_OVERLAP = 0.7
RATES = ("wrong_verdict", "all_noise", "withheld", "horn_wrong", "horn_all_noise")
RATIOS = {
    "coverage": ("covered", "intervals"),
    "bootstrap_coverage": ("bootstrap_covered", "intervals"),
    "overlap_error": ("overlap_error_sum", "overlaps"),
    "bootstrap_overlap_error": ("bootstrap_overlap_error_sum", "overlaps"),
}
SCORES = (*RATES, "horn_kept", *dict.fromkeys(name for pair in RATIOS.values() for name in pair))


class Truth(NamedTuple):
    spectrum: Spectrum
    # (K, K): squared cosines of true direction i with sample direction j.
    squared_cosines: np.ndarray

    def overlap(self, block: range) -> float:
        return float(self.squared_cosines[block][:, block].sum() / len(block))

    def refutes(self, block: range) -> bool:
        """Whether the block is more than 45° off, or splits an exact tie."""
        ends = [end for end in (block.start, block.stop) if end]
        return self.overlap(block) < STABLE_OVERLAP or not all(
            map(self.spectrum.has_gap_after, ends)
        )


class Calibration(SamplePCA):
    kind = "calibration"
    headline = "wrong_verdict_rate"
    optional_parameters = (*SamplePCA.optional_parameters, "standardize")

    standardize: Axis[bool] = Field(
        [False], description="judge the correlations, not the covariances"
    )

    def default_components(self, spikes: int) -> int:
        return spikes or 1

    def axes(self) -> list[list[Any]]:
        return [list(self.standardize), *super().axes()]

    def setting(self, common: dict[str, Any], *values: Any) -> Setting:
        if common["engine"] == "reduced":
            raise ValueError("engine: found reduced, but verdicts need real tables; use auto")
        setting = super().setting(common | {"engine": "dense"}, *values[1:])
        return replace(
            setting,
            standardize=values[0],
            components=min(setting.components, judged_count(setting.samples, setting.rank)),
        )

    def check(self, setting: Setting) -> None:
        if (
            setting.samples < guards.FEWEST_ROWS
            or not 2 <= setting.dimension <= MAX_MATRIX_VARIABLES
        ):
            raise ValueError(
                f"samples and dimension: found {setting.samples:,} and {setting.dimension:,}; "
                f"verdicts need at least {guards.FEWEST_ROWS} rows, and 2 to "
                f"{MAX_MATRIX_VARIABLES:,} variables"
            )

    def reduced_rows(self, setting: Setting) -> int:
        return 0

    def seconds(self, setting: Setting) -> float:
        return 0.004 + 40 * dense.seconds(setting)

    def block(self, setting: Setting, rng: np.random.Generator, start: int, size: int) -> Draws:
        (others,) = rng.spawn(1)
        found = [_scored(setting, setting.draw(rng, setting.samples), others) for _ in range(size)]
        return {name: np.array([each[name] for each in found], dtype=float) for name in found[0]}

    def replicate_columns(self, draws: Draws) -> Draws:
        return {name: draws[name] for name in SCORES} | {
            "stable_components": draws["stable"].sum(axis=1)
        }

    def estimates(
        self, setting: Setting, draws: Draws
    ) -> Iterator[tuple[str, int | None, Estimate]]:
        for name in RATES:
            yield f"{name}_rate", None, montecarlo.mean(draws[name])
        for name, (total, count) in RATIOS.items():
            yield name, None, montecarlo.ratio(draws[total], draws[count])
        yield "intervals_mean", None, montecarlo.mean(draws["intervals"])
        for k in range(1, setting.components + 1):
            yield "power", k, montecarlo.mean(draws["stable"][:, k - 1])
            yield "horn_power", k, montecarlo.mean(draws["horn_kept"] >= k)

    def theory(self, setting: Setting, component: int | None) -> dict[str, Theory | None]:
        return {}

    def moments_needed(self, setting: Setting, component: int | None) -> dict[str, float]:
        return {}


def _scored(setting: Setting, values: np.ndarray, rng: np.random.Generator) -> dict[str, Any]:
    count = judged_count(setting.samples, setting.rank)
    scores: dict[str, Any] = dict.fromkeys(SCORES, 0.0) | {"stable": np.zeros(count)}
    if not np.ptp(values, axis=0).all():
        return scores | {"withheld": 1}
    fit = pca(values, count, setting.standardize)
    truth = Truth(setting.spectrum, np.square(setting.truth.directions(count).T @ fit.directions))
    judgement = judge_table(values, setting.standardize, dependent=True)
    verdicts, blocks = judgement.verdicts, judgement.stable_blocks
    stable = [k for block in blocks for k in block]
    scores["stable"][stable] = 1
    scores["wrong_verdict"] = any(map(truth.refutes, blocks))
    scores["all_noise"] = all(each.verdict == "noise" for each in verdicts)
    scores["withheld"] = verdicts[0].reason in ("outlier", "wandering", "copies")
    kept = min(count, peers.horn(values, setting.standardize, rng))
    # Parallel analysis claims only the span of what it keeps, so its directions are held to that.
    strays = truth.squared_cosines[:kept, :kept].sum(axis=0) < STABLE_OVERLAP
    scores["horn_wrong"] = bool(kept and (strays.any() or not truth.spectrum.has_gap_after(kept)))
    scores["horn_kept"], scores["horn_all_noise"] = kept, kept == 0
    resampled = peers.bootstrap(values, fit, stable[-1] + 1, rng) if stable else None
    for block in blocks:
        assert resampled
        for k in block:
            variance = truth.spectrum.eigenvalue(k + 1)
            scores["intervals"] += 1
            scores["covered"] += verdicts[k].variance_low <= variance <= verdicts[k].variance_high
            scores["bootstrap_covered"] += resampled.low[k] <= variance <= resampled.high[k]
        if (overlap := truth.overlap(block)) >= GOOD_OVERLAP:
            theirs = Truth(truth.spectrum, resampled.squared_cosines.mean(axis=0)).overlap(block)
            scores["overlaps"] += 1
            scores["overlap_error_sum"] += verdicts[block.start].overlap - overlap
            scores["bootstrap_overlap_error_sum"] += theirs - overlap
    return scores
