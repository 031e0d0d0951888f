"""A replicate of `calibration`: the analysis of one table, and the peers', against the truth."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from pcalab.core.rotation import varimax
from pcalab.sampling import rows
from pcalab.sampling.functions import Function
from pcalab.sampling.sample import Sample
from pcalab.sampling.setting import Setting
from pcalab.sampling.streams import stream
from pcalab.trust import peers
from pcalab.trust.judging import most_judged
from pcalab.trust.verdicts import STABLE_OVERLAP, block_overlap

if TYPE_CHECKING:
    from pcalab.analysis.findings import Findings

# It loads PyArrow, which planning a run does not need.
ANALYSING = "pcalab.kinds.calibration.analysing"
# Overlap errors are averaged where the true overlap is at least the first. A sample recovers a
# direction if it reaches the second.
GOOD_OVERLAP, RECOVERED_OVERLAP = 0.7, 0.8
RATES = (
    *("wrong_verdict", "all_noise", "withheld", "too_many", "count_right"),
    *("horn_wrong", "horn_count_right", "horn_all_noise"),
)
RATIOS = {
    "coverage": ("covered", "intervals"),
    "bootstrap_coverage": ("bootstrap_covered", "intervals"),
    "overlap_error": ("overlap_error_sum", "overlaps"),
    "bootstrap_overlap_error": ("bootstrap_overlap_error_sum", "overlaps"),
    "unresolved_overlap_error": ("unresolved_error_sum", "unresolved"),
    "loading_coverage": ("loadings_covered", "loadings"),
    "loading_power": ("loadings_found", "true_loadings"),
    "false_discovery_rate": ("false_share_sum", "flagged_components"),
}
SCORES = (*RATES, "horn_kept", *dict.fromkeys(name for pair in RATIOS.values() for name in pair))
BY_COMPONENT = ("stable", "direction", "recovered")


def _analysis(name: str, missing: str = "auto", robust: bool = False) -> Function:
    def analysed(sample: Sample) -> "Findings | None":
        return import_module(ANALYSING).analysed(
            _with_gaps(sample), sample.setting, missing, robust
        )

    analysed.__name__ = name
    return Function.built_in(analysed)


METHODS = [
    _analysis("pcalab"),
    _analysis("robust", robust=True),
    *(_analysis(way, missing=way) for way in ("mean", "forward_fill", "drop_rows")),
]


def _with_gaps(sample: Sample) -> np.ndarray:
    share = sample.setting.gaps
    return (
        rows.with_gaps(sample["X"], share, stream(f"{sample.key} gaps")) if share else sample["X"]
    )


def true_count(setting: Setting) -> int:
    """The eigenvalues above a floor of equal ones. Without a floor, no count is too high."""
    floor = setting.population.spectrum.counts[-1]
    has_floor = floor > 1 and (setting.standardize or setting.column_scales == 1)
    return int(setting.dimension - floor * has_floor)


def measure(sample: Sample, findings: "Findings | None") -> dict[str, Any]:
    setting = sample.setting
    count = most_judged(setting.samples, setting.rank)
    scores: dict[str, Any] = dict.fromkeys(SCORES, 0.0)
    scores |= {name: np.zeros(count) for name in BY_COMPONENT}
    # The peers get means in the gaps, as is usual.
    values, rng = _with_gaps(sample), stream(f"{sample.key} peers")
    values = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    if np.ptp(values, axis=0).all():
        kept, true = peers.horn(values, setting.standardize, rng), true_count(setting)
        scores["horn_kept"], scores["horn_all_noise"] = kept, kept == 0
        scores["horn_wrong"], scores["horn_count_right"] = kept > true, kept == true
    if findings is None or findings.judgement is None:
        return scores | {"withheld": 1}
    judgement, count = findings.judgement, min(count, findings.pca.kept)
    cosines = setting.truth.directions(count).T @ findings.pca.directions[:, :count]
    squares, verdicts, blocks = np.square(cosines), judgement.verdicts, judgement.stable_blocks
    scores["recovered"][:count] = squares.diagonal() >= RECOVERED_OVERLAP
    scores["all_noise"] = all(each.verdict == "noise" for each in verdicts)
    scores["withheld"] = verdicts[0].reason in (
        "outlier",
        "wandering",
        "few_groups",
        "few_rows",
        "unseen",
    )
    scores["too_many"] = (judgement.above_noise or 0) > true_count(setting)
    scores["count_right"] = judgement.above_noise == true_count(setting)
    for block in blocks:
        scores["stable"][block], scores["direction"][block] = 1, len(block) == 1
    scores["wrong_verdict"] = any(_is_wrong(setting, squares, block) for block in blocks)
    for k, each in enumerate(verdicts[:count]):
        if each.verdict == "unresolved" and np.isfinite(each.overlap):
            scores["unresolved"] += 1
            scores["unresolved_error_sum"] += each.overlap - squares[k, k]
    bootstrap = partial(peers.bootstrap, values, setting.standardize, rng)
    _score_estimates(scores, setting, findings, squares, bootstrap)
    _score_loadings(scores, setting, findings)
    return scores


def _is_wrong(setting: Setting, squared_cosines: np.ndarray, block: range) -> bool:
    """Whether the block is more than 45° off, or splits an exact tie."""
    ends = [end for end in (block.start, block.stop) if end]
    splits_a_tie = not all(map(setting.spectrum.has_gap_after, ends))
    return block_overlap(squared_cosines, block) < STABLE_OVERLAP or splits_a_tie


def _score_estimates(
    scores: dict[str, Any],
    setting: Setting,
    findings: "Findings",
    squares: np.ndarray,
    bootstrap: Callable[[int], peers.Bootstrap],
) -> None:
    assert findings.judgement
    if not (blocks := findings.judgement.stable_blocks):
        return
    count, verdicts = blocks[-1].stop, findings.judgement.verdicts
    resampled = bootstrap(count)
    for block in blocks:
        for k in block if np.isfinite(verdicts[block.start].variance_low) else []:
            variance = setting.spectrum.eigenvalue(k + 1)
            scores["intervals"] += 1
            scores["covered"] += verdicts[k].variance_low <= variance <= verdicts[k].variance_high
            scores["bootstrap_covered"] += resampled.low[k] <= variance <= resampled.high[k]
        if (overlap := block_overlap(squares, block)) >= GOOD_OVERLAP:
            theirs = block_overlap(resampled.squared_cosines.mean(axis=0), block)
            scores["overlaps"] += 1
            scores["overlap_error_sum"] += verdicts[block.start].overlap - overlap
            scores["bootstrap_overlap_error_sum"] += theirs - overlap


def _score_loadings(scores: dict[str, Any], setting: Setting, findings: "Findings") -> None:
    for block, found in findings.intervals.items():
        roots = np.sqrt([setting.spectrum.eigenvalue(k + 1) for k in block])
        true = setting.truth.directions(block.stop)[:, block] * roots
        true = varimax(true) / np.sqrt(setting.truth.diagonal())[:, None]
        # The order and signs of components are arbitrary.
        alike = found.correlation.T @ true
        ours, theirs = scipy.optimize.linear_sum_assignment(np.abs(alike), maximize=True)
        true = true[:, theirs] * np.sign(alike[ours, theirs])
        is_real, flagged = np.abs(true) > 1e-7, found.significant
        scores["loadings"] += true.size
        scores["loadings_covered"] += np.sum(
            (found.low <= true + 1e-12) & (true - 1e-12 <= found.high)
        )
        scores["true_loadings"] += is_real.sum()
        scores["loadings_found"] += np.sum(flagged & is_real)
        scores["flagged_components"] += len(block)
        scores["false_share_sum"] += np.sum(
            (flagged & ~is_real).sum(0) / np.maximum(1, flagged.sum(0))
        )
