"""Reads or analyses a table from Python."""

import os
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from pcalab.config.data import ReadingConfig
from pcalab.config.messages import blaming_config, validated
from pcalab.kinds.analysis.experiment import Analysis
from pcalab.tables.table import Account
from pcalab.tables.text import InMemory


class Analysed(SimpleNamespace):
    """Each result file as a data frame: `components`, `scores`, `loading_intervals` and so on.

    `about` says what was left out, how the gaps were handled and how the rows were taken.
    """

    def __repr__(self) -> str:
        columns = ["component", "explained", "above_noise", "verdict", "angle", "reason"]
        verdicts = self.components[columns].head(12).to_string(index=False, na_rep="")
        return f"{verdicts}\n\nAttributes: {', '.join(vars(self))}"


def analyze(table: Any = None, **keys: Any) -> Analysed:
    """The analysis of a file, an address, a data frame or an array, with the keys of a config.

    It writes and renders nothing. `matrix`, `metadata` and `coordinates` may be data frames too.
    """
    given = {key: value for key, value in (keys | {"table": table}).items() if value is not None}
    for key in given.keys() & {"table", "matrix", "metadata", "coordinates"}:
        given[key] = InMemory(given[key]) if hasattr(given[key], "shape") else given[key]
    config = validated(Analysis, given, "analyze", Path.cwd())
    config.fetch()
    with blaming_config("analyze"):
        findings = config.analyse(for_page=False)
    frames = {Path(name).stem: pd.DataFrame(its) for name, its in findings.tables().items()}
    about = {} if findings.account is None else _about(findings.account)
    about |= vars(findings.arrangement) if findings.arrangement else {}
    about["above_noise"] = findings.judgement.above_noise if findings.judgement else None
    return Analysed(**frames, about=about)


def read_table(path: str | os.PathLike[str], **keys: Any) -> pd.DataFrame:
    """The numbers that an analysis of this file would use, before any standardising.

    It takes the analysis's keys for reading, such as `exclude`, `transpose` and `missing_values`.
    In `frame.attrs`, `left_out` names the columns that were left out and `skipped` the lines that
    are no observations, both by reason; `rows_dropped` counts the rows that were dropped for gaps.
    """
    given = {key: value for key, value in keys.items() if value is not None}
    table = validated(ReadingConfig, given, "read_table", Path.cwd()).prepared(Path(path))
    index = pd.Index(
        table.rows if table.labels is None else table.labels, name=table.label_name or None
    )
    frame = pd.DataFrame(table.values, index, pd.Index(table.names), copy=False)
    frame.attrs = dict(_about(table.account).items())
    return frame


def _about(account: Account) -> dict[str, Any]:
    return {
        "left_out": account.left_out,
        "skipped": {reason: [each.line for each in its] for reason, its in account.skipped.items()},
        "rows_dropped": account.rows_dropped,
        "gaps": account.gaps,
        "missing": account.missing,
    }
