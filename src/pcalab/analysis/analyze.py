"""The one analysis, under the workflow, the command, `pcalab.analyze` and `assess`."""

from dataclasses import dataclass, field, replace

import numpy as np

from pcalab.analysis.decomposition import Decomposition
from pcalab.analysis.examining import Examined, examine
from pcalab.analysis.findings import Findings
from pcalab.analysis.imputing import with_means
from pcalab.core.factor import one_factor_loadings
from pcalab.core.fit import correlation_of, covariance_matrix, pca
from pcalab.core.inputs import NoVariationError, component_count
from pcalab.core.robust import row_weights
from pcalab.core.rotation import varimax
from pcalab.tables.matrix import Matrix
from pcalab.tables.table import Table
from pcalab.trust.factors import Factors
from pcalab.trust.judging import USUALLY_JUDGED, Evidence, Judgement, obstacle
from pcalab.trust.loadings import loading_intervals

# By default all components are kept where there are at most so many, in a table of so many cells.
FEW_COMPONENTS, FEW_CELLS = 30, 10**7
MAX_WRITTEN_CELLS = 50_000_000
# Covariances are computed between at most so many variables; of more, between the heaviest.
MAX_COMPARED, HEAVIEST = 300, 100
# `robust` is tried out on a table of up to so many cells, if it would halve some row.
TRIED_CELLS, FAR_WEIGHT = 2_000_000, 0.5


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Named as the keys of a config."""

    standardize: bool
    ddof: int = 1
    components: int | None = None
    samples: int | None = None
    row_order: str = "sequence"
    group: str | None = None
    robust: bool = False
    rotation: str | None = None
    target_overlap: float = 0.9
    # Variables whose covariances are wanted in any case.
    highlighted: list[int] = field(default_factory=list)
    # Whether to go on from the verdicts, to the loadings' intervals and the covariances.
    in_full: bool = True


def analyze(data: Table | Matrix, choices: Choices) -> Findings:
    """A table must have been prepared."""
    check_components(data, choices)
    return _of_table(data, choices) if isinstance(data, Table) else _of_matrix(data, choices)


def robust_would_help(table: Table, choices: Choices, findings: Findings) -> str:
    """`tried` if pulling far rows in makes more leading components stable; `untried` if it may."""
    judgement = findings.judgement
    if choices.robust or not judgement or judgement.above_noise is None:
        return ""
    if table.values.size > TRIED_CELLS:
        return "" if judgement.outlier is None else "untried"
    if row_weights(with_means(table.values), choices.standardize).min() > FAR_WEIGHT:
        return ""
    robust = analyze(table, replace(choices, robust=True, in_full=False)).judgement
    gains = robust and _leading(robust.stable_blocks) > _leading(judgement.stable_blocks)
    return "tried" if gains else ""


def _leading(stable: list[range]) -> int:
    """How many components are stable from the first on."""
    count = 0
    for block in stable:
        count = block.stop if block.start == count else count
    return count


def check_components(data: Table | Matrix, choices: Choices) -> None:
    n, p = data.values.shape
    if isinstance(data, Matrix):
        component_count(choices.components, p, f"the matrix has {p} variables")
    else:
        most = min(n - 1, p, MAX_WRITTEN_CELLS // max(n, p))
        component_count(choices.components, most, f"{n:,} rows and {p:,} variables are used")


def _of_matrix(matrix: Matrix, choices: Choices) -> Findings:
    given, p = matrix.values, len(matrix.names)
    analysed = correlation_of(given) if choices.standardize else given
    decomposition = Decomposition.of_matrix(matrix, choices.components or p, choices.standardize)
    evidence = judgement = None
    if samples := choices.samples:
        factors = Factors.of_matrix(analysed, samples, np.allclose(np.diag(analysed), 1))
        if reason := obstacle(samples, 1) or ("rank" if factors.rank >= samples else ""):
            judgement = Judgement.withheld(reason, samples, factors.rank)
        else:
            evidence = Evidence.of_matrix(factors)
            judgement = evidence.judgement(choices.target_overlap)
    findings = Findings(decomposition, judgement, matrix_summaries=matrix.summaries)
    if not choices.in_full:
        return findings
    findings = _with_loadings(findings, evidence, choices)
    compared = findings.compared
    factor = one_factor_loadings(analysed) if len(compared) == p else None
    if factor is not None and factor @ decomposition.directions[:, 0] < 0:
        factor = -factor
    return replace(findings, covariance=given[np.ix_(compared, compared)], factor=factor)


def _of_table(table: Table, choices: Choices) -> Findings:
    found = examine(
        table, choices.standardize, choices.row_order == "sequence", choices.group, choices.robust
    )
    judgement, (n, p) = _judgement(found, choices), table.values.shape
    rank = max(1, min(n - 1, p))
    kept = rank if rank <= FEW_COMPONENTS and n * p < FEW_CELLS else USUALLY_JUDGED
    kept = min(
        rank, max(kept, judgement.above_noise or 0, *(b.stop for b in judgement.stable_blocks))
    )
    decomposition = Decomposition.of_table(
        found.table, choices.components or kept, choices.standardize, choices.ddof, found.fitted
    )
    findings = Findings(
        decomposition,
        judgement,
        account=table.account,
        arrangement=found.arrangement,
        judged_as_imputed=table.unfilled is not None,
        weights=found.weights,
    )
    if found.outlier is not None and judgement.outlier is not None:
        findings = _with_outlier(findings, table.unfilled or table, found.outlier)
    if not choices.in_full:
        return findings
    evidence = None if isinstance(found.evidence, str) else found.evidence
    findings = _with_loadings(findings, evidence, choices, found.worth)
    compared = found.fitted if len(findings.compared) == p else found.fitted[:, findings.compared]
    return replace(
        findings,
        covariance=covariance_matrix(compared, choices.ddof * len(compared) // n),
        far_rows_outweigh=choices.robust and _far_rows_outweigh(found.table, findings),
    )


def _judgement(found: Examined, choices: Choices) -> Judgement:
    n, p = found.table.values.shape
    if isinstance(found.evidence, str):
        return Judgement.withheld(found.evidence, n, min(n - 1, p))

    def shown(count: int) -> np.ndarray:
        return pca(found.fitted, min(count, n - 1, p), choices.standardize).directions

    judgement = found.evidence.judgement(choices.target_overlap, shown if found.differs else None)
    # Pulling rows in takes variance away, so no interval would hold the population's.
    return judgement.without_intervals() if choices.robust else judgement


def _with_outlier(findings: Findings, table: Table, outlier: int) -> Findings:
    row, fit = int(np.searchsorted(table.rows, outlier)), findings.pca
    return replace(
        findings,
        outlier_label=outlier + 1 if table.labels is None else table.labels[row],
        outlying_variable=table.names[
            np.nanargmax(np.abs(table.values[row] - fit.mean) / fit.scale)
        ],
    )


def _with_loadings(
    findings: Findings, evidence: Evidence | None, choices: Choices, worth: np.ndarray | float = 1.0
) -> Findings:
    fit, stable = findings.pca, findings.judgement.stable_blocks if findings.judgement else []
    stable = [block for block in stable if block.stop <= fit.kept]
    rotated = {}
    if choices.rotation:
        rotated = {block: varimax(fit.loadings[:, block]) for block in _to_rotate(stable, choices)}
    shown = {block: fit.loadings[:, block] for block in stable if len(block) == 1}
    members = {k for block in stable for k in block}
    for block, loadings in rotated.items():
        if members.issuperset(block) and block.stop in (each.stop for each in stable):
            shown = {each: its for each, its in shown.items() if each.start not in block}
            shown[block] = loadings
    intervals = {
        block: loading_intervals(evidence, block, shown[block], worth)
        for block in sorted(shown, key=lambda each: each.start)
        if evidence
    }
    compared = _compared(fit, choices.highlighted)
    return replace(findings, rotated=rotated, intervals=intervals, compared=compared)


def _to_rotate(stable: list[range], choices: Choices) -> list[range]:
    """The components asked for; else each stable subspace; else the leading stable ones."""
    subspaces = [block for block in stable if len(block) > 1]
    chosen = (
        [range(choices.components)]
        if choices.components
        else subspaces or [range(_leading(stable))]
    )
    return [block for block in chosen if len(block) > 1]


def _compared(fit: Decomposition, highlighted: list[int]) -> np.ndarray:
    if len(fit.names) <= MAX_COMPARED:
        return np.arange(len(fit.names))
    weights = np.square(fit.loadings[:, :3]).sum(axis=1)
    weights[highlighted] = np.inf
    return np.sort(np.argsort(-weights, kind="stable")[:HEAVIEST])


def _far_rows_outweigh(table: Table, findings: Findings) -> bool:
    fit, judgement = findings.pca, findings.judgement
    assert judgement and fit.scores is not None
    ends = [block.stop for block in judgement.stable_blocks]
    count = max(
        (end for end in ends if end <= min(judgement.above_noise or 0, fit.kept)), default=0
    )
    scores = fit.scores[:, :count]
    rest = (table.values - fit.mean) / fit.scale - scores @ fit.directions[:, :count].T
    try:
        return bool(count and pca(rest, 1).variances[0] > scores.var(axis=0, ddof=1).min())
    except NoVariationError:
        return False
