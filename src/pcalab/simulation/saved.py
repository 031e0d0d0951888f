"""A simulation's result files: writing them, and reading them back for its report."""

import csv
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pcalab.files import fingerprint, replacing, write_text
from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import Setting
from pcalab.simulation.cross_check import Comparison
from pcalab.simulation.measures import Measures
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Row, Theory

if TYPE_CHECKING:
    import pandas as pd

    from pcalab.simulation.frames import Tally

SUMMARY, REPLICATES, EXAMPLES, ABOUT = (
    "summary.csv",
    "replicates.parquet",
    "examples.npz",
    "about.json",
)
# A spreadsheet would run a cell that starts with one of these, unless it is a plain number.
FORMULA = re.compile(r"(?!-[\d.]+$)[=+\-@\t\r]")


def escaped(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_csv(frame: "pd.DataFrame", path: Path) -> None:
    """pandas, unlike Arrow, writes 2.0 so that it reads back as a float."""
    frame = frame.apply(
        lambda column: column if column.dtype.kind in "fiub" else column.map(escaped)
    )
    with replacing(path) as temporary:
        header = list(map(escaped, frame.columns))
        frame.to_csv(temporary, index=False, header=header, lineterminator="\n")


def save(
    tally: "Tally",
    measures: Iterable[Measures],
    comparisons: Iterable[Comparison],
    errors: dict[str, str],
    claim: Callable[[str], Path],
) -> None:
    """`measures` come one setting at a time. `errors` names each traceback's file."""
    row_groups = _write_replicates(tally, measures, claim)
    write_csv(tally.summary().astype({"component": "Int64"}), summary := claim(SUMMARY))
    if tally.timings:
        write_csv(tally.timings_frame(), claim("timings.csv"))
    seconds: dict[str, list[float]] = {}
    for timing in tally.timings:
        seconds.setdefault(timing["function"], []).append(timing["seconds_per_call"])
    about = {
        "summary": fingerprint([summary]),
        "settings": [
            {
                "replicates": setting.replicates,
                "troubles": tally.troubles[setting],
                "row_groups": groups,
                "rows": [np.nan_to_num([row.leverage, row.sample_error]).tolist() for row in rows],
            }
            for (setting, rows), groups in zip(tally.rows.items(), row_groups, strict=True)
        ],
        "measures": tally.users_measures,
        "cross_checks": list(comparisons),
        "errors": {
            name: (errors[name], text.splitlines()[0]) for name, text in tally.errors.items()
        },
        "warnings": tally.warnings,
        "seconds": {name: (min(its), max(its)) for name, its in seconds.items()},
    }
    write_text(claim(ABOUT), json.dumps(about))


def _write_replicates(
    tally: "Tally", measures: Iterable[Measures], claim: Callable[[str], Path]
) -> list[tuple[int, int]]:
    """Returns where each setting's row groups begin and end."""
    example, writer, ends = tally.simulation.experiment.example, None, [0]
    with replacing(claim(REPLICATES)) as table, _examples_file(example, claim) as archive:
        for place, (setting, found) in enumerate(zip(tally.rows, measures, strict=True)):
            ends.append(ends[-1])
            for frame in tally.replicates(setting, found):
                rows = pa.Table.from_pandas(frame, preserve_index=False)
                writer = writer or pq.ParquetWriter(table, rows.schema)
                writer.write_table(rows)
                ends[-1] += 1
            if archive and example in found:
                with archive.open(f"{place}.npy", "w") as member:
                    np.lib.format.write_array(member, found[example])
        assert writer
        writer.close()
    return list(pairwise(ends))


@contextmanager
def _examples_file(example: str, claim: Callable[[str], Path]) -> Iterator[zipfile.ZipFile | None]:
    if not example:
        yield None
        return
    with replacing(claim(EXAMPLES)) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        yield archive


class Saved:
    def __init__(self, folder: Path, simulation: Simulation) -> None:
        self._folder, about = folder, json.loads((folder / ABOUT).read_text("utf-8"))
        # Rows are matched to settings by their order, which a spreadsheet may have changed.
        if fingerprint([folder / SUMMARY]) != about["summary"]:
            raise ValueError(
                f"{folder / SUMMARY} was changed after it was written, and the page is made from "
                "it; move it elsewhere, and run again"
            )
        self.users_measures: list[str] = about["measures"]
        # For each of the user's functions that failed: its first traceback's file, and its message.
        self.errors: dict[str, list[str]] = about["errors"]
        self.warnings: list[str] = about["warnings"]
        # The least and the most that a call of each took, over the settings.
        self.seconds: dict[str, list[float]] = about["seconds"]
        self.comparisons = [
            Comparison(*start, Estimate(*reduced), Estimate(*dense))  # type: ignore[call-arg]
            for *start, reduced, dense in about["cross_checks"]
        ]
        pairs = zip(simulation.settings, about["settings"], strict=True)
        self._about = {replace(each, replicates=its["replicates"]): its for each, its in pairs}
        self._places = {setting: place for place, setting in enumerate(self._about)}
        self.troubles = {setting: its["troubles"] for setting, its in self._about.items()}
        names = {
            escaped(each.name): each.name for each in simulation.statistics(self.users_measures)
        }
        with (folder / SUMMARY).open(encoding="utf-8", newline="") as file:
            lines = csv.DictReader(file)
            self.rows = {
                setting: [_row(next(lines), names, *more) for more in its["rows"]]
                for setting, its in self._about.items()
            }
        self.values = lru_cache(maxsize=16)(self._values)

    def examples(self, setting: Setting) -> np.ndarray:
        with np.load(self._folder / EXAMPLES) as archive:
            values = archive[str(self._places[setting])]
        return values[np.isfinite(values).all(axis=1)] if values.ndim == 2 else np.empty((0, 2))

    def _values(self, setting: Setting, measure: str) -> np.ndarray:
        values, groups = np.full(setting.replicates, np.nan), self._about[setting]["row_groups"]
        table = self._replicates.read_row_groups(range(*groups), ["replicate", measure])
        # Through DLPack, which takes no nulls: Arrow's to_numpy would load all of pandas.
        numbers, found = (
            np.from_dlpack(each.combine_chunks()) for each in table.drop_null().columns
        )
        places, first = np.unique(numbers.astype(int) - 1, return_index=True)
        values[places] = found[first]
        return values

    @cached_property
    def _replicates(self) -> pq.ParquetFile:
        return pq.ParquetFile(self._folder / REPLICATES)


def _row(line: dict[str, str], names: dict[str, str], leverage: float, sample_error: float) -> Row:
    value, error, theory = (float(line[name] or "nan") for name in ("estimate", "mcse", "theory"))
    return Row(
        names.get(line["statistic"], line["statistic"]),
        int(line["component"]) if line["component"] else None,
        Estimate(value, error),
        Theory(theory, line["theory_type"]) if line["theory_type"] else None,  # type: ignore[arg-type]
        float(line["at"]) if line.get("at") else None,
        int(line["replicates"]),
        leverage,
        sample_error,
    )
