"""A replicate of `calibration`: the verdicts on one table, and the peers', against the truth."""

from typing import Any, NamedTuple

import numpy as np

from pcalab.core.fit import pca
from pcalab.sampling.sample import Sample
from pcalab.sampling.streams import stream
from pcalab.theory.spectrum import Spectrum
from pcalab.trust import peers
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


def measure(sample: Sample, estimate: None) -> dict[str, Any]:
    setting, values, rng = sample.setting, sample["X"], stream(f"{sample.key} peers")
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
