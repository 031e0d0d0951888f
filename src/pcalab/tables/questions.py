"""Puts what is in doubt into words, each with the options that would settle it."""

import re
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from pcalab.tables.cells import Cells
from pcalab.tables.doubts import Cure, Doubt, InDoubt, listed
from pcalab.tables.lines import Lines
from pcalab.tables.meaning.columns import SAMPLED, class_variables
from pcalab.tables.meaning.gap_codes import are_ordinary, coded_columns
from pcalab.tables.meaning.vocabulary import GAP_LIKE
from pcalab.tables.names import matching
from pcalab.tables.numerals import NEARLY_A_NUMBER, matches
from pcalab.tables.options import EVERY_COLUMN, ONLY, Options
from pcalab.tables.table import Role, Table
from pcalab.tables.trimming import DoubtedRow

# A cure lists at most this many words or columns, and a message so many doubts of one kind.
MOST_LISTED, MOST_DOUBTS = 12, 8
DELIMITER_NAMES = {";": ";", "\t": "tab", "|": "|", ",": ",", " ": "space"}


def about_rows(cells: Cells, rows: list[DoubtedRow], options: Options) -> list[Doubt]:
    """One doubt for all, since one key must list them all."""
    if not rows:
        return []
    findings = [
        f"{cells.line_word} {line}: {repr(label[:40]) if label else 'this row'} {seems}"
        for line, label, seems in sorted(rows)[:MOST_DOUBTS]
    ]
    labels, lines = [row.label for row in rows], [row.line for row in rows]
    taken = {*map(str.casefold, cells.names), ""}
    in_body = pc.is_in(cells.words.text, pc.cast(labels, cells.words.text.type)).true_count
    # A label stays right when the file is edited, and a line number may not.
    by_label = not in_body and taken.isdisjoint(map(str.casefold, labels))
    by_label &= not re.search(r"[*?\[,]", "".join(labels))
    leave: Cure = (
        {"exclude": labels} if by_label else {"lines": (options.lines or Lines()).without(lines)}
    )
    kept = Lines(
        (*(options.keep_lines.ranges if options.keep_lines else ()), *Lines.of(lines).ranges)
    )
    it = "it" if len(rows) == 1 else f"all {len(rows):,}"
    cures = {f"to leave {it} out": leave, f"to analyse {it}": {"keep_lines": kept}}
    return [Doubt("; ".join(findings), cures)]


def about_observations(odd: dict[str, str]) -> list[Doubt]:
    return [_leave_or_keep(name, f"observation {name!r} {seems}") for name, seems in odd.items()]


def about_roles(names: list[str]) -> list[Doubt]:
    finding = "looks like an identifier, a date or an axis, but its values may be measurements"
    return [_leave_or_keep(name, f"column {name!r} {finding}") for name in names]


def about_classes(table: Table, options: Options) -> list[Doubt]:
    wanted = {place for place, named in matching(options.columns, table.names).items() if named}
    names = [table.names[c] for c in class_variables(table.values, table.names) if c not in wanted]
    finding = "holds a few whole numbers, like classes of the observations and unlike a variable"
    return [_leave_or_keep(name, f"the row {name!r} {finding}") for name in names]


def _leave_or_keep(name: str, finding: str) -> Doubt:
    cures = {"to leave it out": {"exclude": [name]}, "to analyse it": {"columns": [name]}}
    return Doubt(finding, cures, [name])


def keep_all(doubts: list[Doubt], names: list[str], options: Options) -> None:
    """In a transposed table, `columns` that begins to name one side must name all of it."""
    if doubts and options.columns and not matching(options.columns, names):
        for cure in (cure for doubt in doubts for cure in doubt.cures.values()):
            if "columns" in cure and cure["columns"][0] in names:
                cure["columns"] = names


def stray_word(cells: Cells, columns: list[int]) -> str:
    rows, words = cells.words.in_column(columns[0])
    count = np.isin(cells.words.columns, columns).sum()
    within = f" in {len(columns):,} columns" if len(columns) > 1 else ""
    more = f" (and {count - 1:,} more{within})" if count > 1 else ""
    return (
        f"{cells.where(rows[0], columns[0])}: found {words[0].as_py()[:40]!r}{more} where a number "
        f"such as 1{cells.mark}5 was expected; correct it"
    )


def about_words(
    cells: Cells, header: list[str], variables: list[int], options: Options
) -> list[Doubt]:
    """One doubt for the columns that hold the same words."""
    groups: dict[tuple[str, ...], list[int]] = {}
    wordy = np.bincount(cells.words.columns, minlength=len(header))
    for column in (each for each in variables if wordy[each]):
        kinds = cells.words.in_column(column)[1].unique()[: MOST_LISTED + 1].to_pylist()
        groups.setdefault(tuple(sorted(kinds)), []).append(column)
    if len(groups) > MOST_DOUBTS:
        every = tuple(dict.fromkeys(word for words in groups for word in words))
        groups = {every: sorted(column for columns in groups.values() for column in columns)}
    doubts, remaining = [], len(variables) - sum(map(len, groups.values()))
    for words, columns in groups.items():
        names, cures = [header[column] for column in columns], dict[str, Cure]()
        is_first_row = not cells.words.rows[np.isin(cells.words.columns, columns)].any()
        if is_first_row and cells.header_line is None and cells.line_word == "line":
            cures["if that line names the columns"] = {"header": True}
        case = "if it marks a gap" if len(words) == 1 else "if such words mark gaps"
        if len(words) <= MOST_LISTED and all(map(_may_mark_a_gap, words)):
            cures[case] = {"missing_values": {EVERY_COLUMN: list(words)}}
        if len(columns) <= MOST_LISTED and remaining > 1 and not options.pivot:
            cures[f"to leave the column{'s' * (len(columns) > 1)} out"] = {"exclude": names}
        doubts.append(
            Doubt(stray_word(cells, columns) + " in the file" * bool(cures), cures, names, case)
        )
    return doubts


def _may_mark_a_gap(word: str) -> bool:
    """A number in another form, such as (5.90), is a value. ONLY has another meaning."""
    return bool(re.search(GAP_LIKE, word) or not re.match(f"{NEARLY_A_NUMBER}|{ONLY}$", word))


def about_units(cells: Cells, header: list[str], variables: list[int]) -> list[Doubt]:
    """Among percentages, 0.5 may be 50% or 0.5%."""
    doubts = []
    for column in sorted(cells.unitless.keys() & variables):
        unit, lines = cells.unitless[column]
        for row in np.flatnonzero(np.isin(cells.lines, lines))[:1].tolist():
            finding = (
                f"{cells.where(row, column)}: found {cells.numbers[row, column]:.8g} without the "
                f"{unit} that most of the column has; write them all alike"
            )
            cures = {"to leave the column out": {"exclude": [header[column]]}}
            doubts.append(Doubt(finding, cures if len(variables) > 2 else {}))
    return doubts[:MOST_DOUBTS]


def about_codes(table: Table, options: Options) -> list[Doubt]:
    """One doubt for the columns that share codes. Until it is settled, their cells are gaps."""
    closed = [pattern for pattern, codes in options.missing_values.items() if ONLY in codes]
    if EVERY_COLUMN in closed:
        return []
    settled, groups = matching(closed, table.names), list[tuple[set[float], list[int]]]()
    for column, codes in sorted(coded_columns(table.values).items()):
        if column not in settled:
            alike = [group for group in groups if not group[0].isdisjoint(codes)]
            groups = [group for group in groups if group not in alike]
            columns = sorted([column, *(each for _, its in alike for each in its)])
            groups.append((set(codes).union(*(its for its, _ in alike)), columns))
    return [
        _about_code(table, sorted(codes), columns, len(groups) == 1) for codes, columns in groups
    ]


def _about_code(table: Table, codes: list[float], columns: list[int], is_alone: bool) -> Doubt:
    is_code, names = np.isin(table.values, codes), [table.names[column] for column in columns]
    holding = np.flatnonzero(is_code.any(axis=0)).tolist()
    # Blanking them everywhere must not take real values from other columns.
    real = {c for c in {*holding} - {*columns} if are_ordinary(table.values[:, c], codes)}
    coded = [table.names[column] for column in holding if column not in real]
    is_code[:, list(real)] = False
    row = int(is_code[:, columns[0]].argmax())
    count = int(is_code.sum())
    finding = (
        f"{table.where(row, columns[0])}: found {table.values[row, columns[0]]:.8g}, apart from "
        "the column's other values, like a code for a gap"
    )
    if count > 1:
        finding += f" ({count:,} cells of {listed(coded)} hold {listed(codes, MOST_LISTED)})"
    table.values[is_code] = np.nan
    as_gaps = dict.fromkeys(coded if real else [EVERY_COLUMN], codes)
    as_values = {name: [ONLY] for name in ([EVERY_COLUMN] if is_alone else names)}
    cures: dict[str, Cure] = {
        "if it is one": {"missing_values": as_gaps},
        "if it is a measurement": {"missing_values": as_values},
    }
    return Doubt(finding, cures, coded, "if it is one")


def about_long_format(table: Table, options: Options) -> list[Doubt]:
    """One variable, and two other columns that place each of its values in a full enough grid."""
    if len(table.names) > 1 or options.columns:
        return []
    levels = {
        name: column.dictionary_encode().indices.fill_null(-1).to_numpy().astype(int)
        for name, column in list(table.others.items())[:MOST_LISTED]
    }
    for pair in combinations(levels, 2):
        rows, columns = sorted(
            pair, key=lambda name: (name not in table.dates, -levels[name].max())
        )
        (height, width), count = (
            (levels[name].max() + 1 for name in (rows, columns)),
            len(table.rows),
        )
        fills = 1 < min(height, width) <= max(height, width) < count and height * width <= 2 * count
        if fills and len(np.unique(levels[rows] * width + levels[columns])) == count:
            finding = f"{table.names[0]!r} is the only variable, as in a table in long format"
            pivot = {"rows": rows, "columns": columns, "values": table.names[0]}
            return [Doubt(finding, {f"for a variable from each {columns!r}": {"pivot": pivot}})]
    return []


def check_split(
    cells: Cells, found: list[Role], header: list[str], options: Options, has_numbers: bool
) -> None:
    """Stops if the lines were split in the wrong places, or if no column has numbers."""
    for column in [place for place, role in enumerate(found) if role == Role.TEXT][:MOST_LISTED]:
        words, name = cells.words.in_column(column)[1][:SAMPLED], cells.names[column]
        for delimiter, word in DELIMITER_NAMES.items():
            splits_header = not name or (delimiter in name and not has_numbers)
            between = rf"(^|[{delimiter}])-?[\d.,]*\d[{delimiter}] ?-?\d[\d.,]*($|[{delimiter}])"
            if splits_header and len(words) and matches(words, between).mean() > 0.5:
                finding = (
                    f"found cells such as {words[0].as_py()[:40]!r}, which hold several numbers"
                )
                raise InDoubt([Doubt(finding, {"to split them": {"delimiter": word}})], options)
    if not has_numbers:
        words = cells.words.text[:SAMPLED].unique().to_pylist()
        such = f"; words such as {listed(words[:2])} must become numbers, as ratings become 1 to 5"
        raise ValueError(
            f"found no column of numbers to analyse among {listed(header, 6)}{such * bool(words)}"
        )
