"""Takes a simulated table through the analysis that a user's gets."""

import numpy as np
import pyarrow as pa

from pcalab.analysis.analyze import Choices, analyze
from pcalab.analysis.findings import Findings
from pcalab.analysis.prepare import prepare
from pcalab.sampling.rows import subjects
from pcalab.sampling.setting import Setting
from pcalab.tables.options import Options
from pcalab.tables.table import Table


def analysed(values: np.ndarray, setting: Setting, missing: str, robust: bool) -> Findings | None:
    """None where a user would be refused, or would lose a column."""
    table = Table.of_numbers(values.copy())
    if setting.groups:
        table.others["subject"] = pa.array(subjects(setting.samples, setting.groups), pa.float64())
    try:
        prepare(table, Options(), missing, None, judged=True)
    except ValueError:
        return None
    if len(table.names) < setting.dimension:
        return None
    rotation = "varimax" if setting.covariance.form == "factors" else None
    return analyze(
        table, Choices(standardize=setting.standardize, robust=robust, rotation=rotation)
    )
