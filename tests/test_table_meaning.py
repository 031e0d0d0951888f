"""Values decide what a row or a column is. Nothing real is lost, and nothing else is analysed."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import AWKWARD, A, rng
from hypothesis import given, settings
from hypothesis import strategies as st

from pcalab import assess, read_table
from pcalab.config.yaml import parsed
from pcalab.study.config import experiment_from
from pcalab.tables.options import Options
from pcalab.tables.reading import read_table as read_unprepared

TURNED = {"transpose": True}


def measured(n=30, p=4, seed=0):
    labels = pd.Index([f"s{k}" for k in range(n)], name="site")
    return pd.DataFrame(rng(seed).normal(50, 10, (n, p)).round(2), labels).add_prefix("v")


def ratings(n=30, p=4, seed=0):
    table = measured(n, p)
    return pd.DataFrame(rng(seed).integers(1, 6, (n, p)), table.index, table.columns)


@pytest.mark.parametrize(
    ("name", "keys", "names"),
    [
        ("yyyymm.csv", {}, ["a", "b", "c"]),
        ("unit_header.csv", {}, ["400 nm", "410 nm", "420 nm"]),
        ("semicolon_lists.tsv", {}, ["S1", "S2", "S3"]),
        ("axis_column_transposed.csv", TURNED, ["901.5", "905.4", "909.3"]),
        ("protein_gaps.csv", TURNED, ["p0", "p1", "p2"]),
        ("protein_gaps.csv", TURNED | {"missing": "drop_columns"}, ["p0", "p1", "p2"]),
        ("stacked_tables.csv", {"lines": "1-6"}, ["a", "b", "c"]),
        ("series_matrix.txt", TURNED | {"lines": "5-8"}, ["g0", "g1", "g2"]),
        ("class_row.csv", TURNED | {"exclude": "Label"}, ["m0", "m1", "m2"]),
    ],
)
def test_awkward_files_that_hold_one_table(name, keys, names):
    frame = read_table(AWKWARD / name, **keys)
    assert (list(frame), frame.to_numpy().tolist()) == (names, A)


@pytest.mark.parametrize(
    ("name", "keys", "shape", "skipped"),
    [
        ("tiny_m.csv", {}, (8, 3), []),
        ("sex_sorted_survey.csv", {}, (100, 5), []),
        ("mean_sd_sem.csv", {}, (20, 3), [22, 23, 24]),
        ("commented_row.csv", {}, (4, 2), [4]),
        ("transform_row.csv", {}, (5, 3), [2]),
        ("ids_used.csv", {}, (60, 3), []),
        ("plink.raw", {}, (6, 3), []),
        ("id_samples.csv", TURNED, (6, 50), []),
        ("molybdenum.csv", {}, (30, 4), []),
        ("protein_gaps.csv", TURNED | {"missing": "drop_rows"}, (3, 5), []),
    ],
)
def test_other_awkward_files(name, keys, shape, skipped):
    frame = read_table(AWKWARD / name, **keys)
    assert frame.shape == shape
    assert sorted(line for lines in frame.attrs["skipped"].values() for line in lines) == skipped


def test_the_reader_keeps_gaps_and_all_other_columns(tmp_path):
    (tmp_path / "t.csv").write_text("id,kind,year,a,b\n7,x,2001,1,\n9,NA,2002,3,4\n8,y,2003,5,9")
    table = read_unprepared(tmp_path / "t.csv", Options(), {})
    assert np.array_equal(table.values, [[1, np.nan], [3, 4], [5, 9]], equal_nan=True)
    assert {name: list(table.text(name)) for name in table.others} == {
        "id": ["7", "9", "8"],
        "kind": ["x", "", "y"],
        "year": ["2001", "2002", "2003"],
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("at_top", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        {"Yhteensä": "sum"},
        {"平均": "mean"},
        {"Mediaani": "median"},
        {"Hajonta": "std"},
        {"Pienin": "min", "Suurin": "max", "Keskiarvo": "mean"},
        {"Moyenne": "mean", "Écart type": "std", "Erreur type": "sem", "Effectif": "count"},
    ],
    ids=lambda rows: "+".join(rows.values()),
)
def test_summaries_are_known_by_their_values(read, rows, at_top, seed):
    table = measured(seed=seed)
    summary = table.agg(list(rows.values())).set_axis(list(rows)).round(3)
    whole = pd.concat([summary, table] if at_top else [table, summary])
    for labelled in (True, False):
        assert np.array_equal(read(whole.to_csv(index=labelled)), table)


@pytest.mark.parametrize("n", [12, 25_000])
@pytest.mark.parametrize("make", [measured, ratings])
def test_a_description_below_and_a_total_above(read, make, n):
    table = make(n)
    whole = pd.concat([table.sum().to_frame("Total").T, table, table.describe().round(2)])
    frame = read(whole.to_csv())
    assert np.array_equal(frame, table)
    assert frame.attrs["skipped"]["the sum of the others"] == [2]


@pytest.mark.parametrize(("label", "rows"), [("s30", 31), ("Ann", 31), ("Mean", 30)])
def test_among_ratings_the_label_must_agree(read, label, rows):
    table = ratings(p=40)
    table.loc[label] = table.mean().round().astype(int)
    assert len(read(table.to_csv())) == rows


def test_rows_that_only_resemble_summaries_are_kept(read):
    # Columns that move as one, with a last row in the middle of them all.
    level = np.append(rng().normal(size=200), 0)
    smooth = pd.DataFrame(np.outer(level - level.mean(), np.linspace(1, 2, 10)) + 7).round(1)
    # A first row at the floor of every column; and a centre point after a design's corners.
    floor = pd.DataFrame(np.vstack([np.ones(8), rng().integers(1, 12, (60, 8))]))
    corners = 150 + 20.0 * (np.arange(32)[:, None] >> np.arange(5) & 1)
    design = pd.DataFrame(np.vstack([corners, np.full(5, 160)])).assign(y=rng().normal(size=33))
    for table in (smooth, floor):
        assert len(read(table.add_prefix("v").to_csv(index=False))) == len(table)
    with pytest.raises(ValueError, match="line 34: this row may be the mean"):
        read(design.add_prefix("v").to_csv(index=False))


def test_a_coarse_row_is_no_standard_error(read):
    table = measured(100)
    table.loc["s100"] = table.sem().round()
    assert len(read(table.to_csv())) == 101


def test_a_total_column_of_a_transposed_table_is_no_observation(read):
    genes = measured(40, 8)
    frame = read(genes.assign(Kaikki=genes.sum(axis=1).round(2)).to_csv(), transpose=True)
    assert np.array_equal(frame, genes.T)
    assert frame.attrs["left_out"]["summary"] == ["Kaikki"]


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize(
    ("label", "how"), [("Total", "sum"), ("Subtotal {}", "sum"), ("Zone {} mean", "mean")]
)
def test_subtotals_are_asked_about(read, label, how, above):
    table, parts = measured(60), []
    for k, group in table.groupby(np.arange(60) // 20):
        parts += [group, group.agg(how).round(2).to_frame(label.format(k)).T][:: -1 if above else 1]
    text = pd.concat([*parts, table.sum().round(2).to_frame("Grand Total").T]).to_csv()
    with pytest.raises(ValueError, match=r"line 23: " if above else "line 22: ") as raised:
        read(text)
    cure = parsed(re.search(r"out, give (.*), and to", str(raised.value))[1], "cure")
    assert np.array_equal(read(text, **cure), table)


def test_a_level_called_total_is_no_subtotal(read):
    table = measured(60).set_axis(["Dissolved", "Bound", "Total"] * 20)
    assert np.array_equal(read(table.to_csv()), table)
    assert np.array_equal(read(table.to_csv(), exclude="Total"), table.drop("Total"))


@pytest.mark.parametrize("label", ["OECD average", "Weighted mean", "World"])
def test_a_summary_that_is_no_plain_statistic_is_asked_about(read, label):
    table = measured(40, 6)
    table.loc[label] = np.average(table, 0, rng().random(40)).round(2) + 2
    if label == "World":
        table.loc[label, ["v0", "v1"]] = table[:-1].sum().round(2)
    with pytest.raises(ValueError, match=f"line 42: '{label}'"):
        read(table.to_csv())


@pytest.mark.parametrize(
    "row", [",51,52,51,52", "Replicate,1,2,1,2", "1,2,3,4,5", "Mass,63,66,75,58"]
)
def test_whole_numbers_above_fractions_may_be_a_header(read, row):
    header, body = measured().assign(v0=rng().normal(9, 9, 30)).to_csv().split("\n", 1)
    with pytest.raises(ValueError, match=r"line 2: .*header"):
        read(f"{header}\n{row}\n{body}")


def test_units_below_a_header_of_numbers(read):
    text = measured().to_csv().replace("\n", "\nMass,63,66,75.5,58\nUnit,ppb,ppb,ppb,ppb\n", 1)
    with pytest.raises(ValueError, match=r"give exclude: \[Mass, Unit\]"):
        read(text)
    assert np.array_equal(read(text, exclude=["Mass", "Unit"]), measured())


def test_rows_that_are_no_dates_among_dates(read):
    table = measured().set_axis(pd.date_range("2024", periods=30).astype(str))
    odd = pd.DataFrame(rng(3).normal(50, 9, (3, 4)), ["factors", "transform", "YTD"], list(table))
    with pytest.raises(ValueError, match=r"exclude: \[factors, transform, YTD\]"):
        read(pd.concat([odd[:2], table, odd[2:]]).to_csv())


@pytest.mark.parametrize("rows", ["Date,,,,", ",(1),(2),(3),(4)", "Ticker,A,A,B,B\nDate,,,,"])
def test_the_rest_of_a_header_is_skipped(read, rows):
    table = measured().set_axis(pd.date_range("2024", periods=30).astype(str).rename("Price"))
    header, body = table.to_csv().split("\n", 1)
    frame = read(f"{header}\n{rows}\n{body}")
    assert np.array_equal(frame, table) and frame.attrs["rows_dropped"] == 0


@pytest.mark.parametrize(("label", "word"), [("Oslo", "<LOD"), ("Oslo", "n.d."), ("s99", "lost")])
def test_a_first_row_without_results_is_no_header(read, label, word):
    text = measured().to_csv().replace("\n", f"\n{label}{f',{word}' * 4}\n", 1)
    with pytest.raises(ValueError, match=f"line 2, column 'v0': found '{word}'"):
        read(text)


def test_full_marks_are_no_count(read):
    marks = measured(100).round().clip(0, 99)
    marks.loc["s100"] = 100
    assert len(read(marks.to_csv())) == 101


def test_standards_in_equal_steps_can_all_be_kept(read):
    table = pd.DataFrame(np.outer(range(1, 10), [10, 20, 5, 2])).add_prefix("v").add_prefix("s", 0)
    with pytest.raises(ValueError, match="keep_lines") as raised:
        read(table.to_csv())
    assert len(read(table.to_csv(), keep_lines=str(raised.value).split()[-1].strip('"'))) == 9


def test_an_uneven_axis_names_the_variables(read):
    spectra = (measured(80, 6) * 10).round().set_axis(np.geomspace(400, 600, 80).round(1))
    assert np.array_equal(read(spectra.rename_axis("nm").to_csv(), transpose=True), spectra.T)


def test_a_slip_of_the_decimal_mark_is_no_thousand(read):
    table = measured().assign(v1=[f"{each:.3f}" for each in rng().uniform(1, 9, 30)])
    table.loc["s4", "v1"] = "6,319"
    with pytest.raises(ValueError, match="line 6, column 'v1': found '6,319'"):
        read(table.to_csv())
    assert read(table.assign(v1=["950.25", "1,200", "87.5"] * 10).to_csv()).v1.max() == 1200


@pytest.mark.parametrize(
    "values",
    [
        ["Never", "Never", 2, 3, 4, 3, "Always", "Always", "Always", "Always"] * 6,
        ["none", "none", 1, 2, 3, "4 or more"] * 10,
        [0, 0.5, "T", 0, 1.25, "T"] * 10,
    ],
)
def test_a_variable_with_many_words_is_asked_about(read, values):
    with pytest.raises(ValueError, match="column 'v1': found"):
        read(measured(60).assign(v1=values).to_csv())


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("when", pd.date_range("2024", periods=60).astype(str), "date"),
        ("month", rng().integers(1, 13, 60), "date"),
        ("id", [*rng().permutation(59) * 7, "12b"], "identifier"),
        ("lfd", np.arange(60) + 5, "index"),
    ],
)
def test_a_column_in_the_middle_is_left_out_with_its_reason(read, name, values, reason):
    table = measured(60)
    table.insert(2, name, values)
    assert read(table.to_csv()).attrs["left_out"][reason] == [name]


def test_codes_at_both_ends(read):
    table = measured(60)
    table.iloc[10:16, 1] = [-9999, 555] * 3
    with pytest.raises(ValueError, match=r"missing_values: \[-9999, 555\]"):
        read(table.to_csv())


@pytest.mark.parametrize(("usual", "rows", "size"), [(0, 45, 100), (1, 15, 0.01)])
def test_a_usual_0_or_1_is_no_code(read, usual, rows, size):
    values = np.append([usual] * rows, size * rng().uniform(1, 1.1, 60 - rows)).round(5)
    table = measured(60).assign(v1=rng().permutation(values))
    assert np.array_equal(read(table.to_csv()), table)


def test_a_row_of_tiny_numbers_is_out_of_scale(read):
    table = measured() * 100
    table.loc["s30"] = [0.5, 0.25, 0.75, 0.5]
    with pytest.raises(ValueError, match="line 32: 's30' is far out of scale"):
        read(table.to_csv())


def test_a_first_sample_that_is_large_is_no_axis(read):
    genes = measured(40, 8)
    genes["v0"] *= 100
    with pytest.raises(ValueError, match="'v0' is far out of scale"):
        read(genes.to_csv(), transpose=True)


@pytest.mark.parametrize("header", [",7,3,9", "sample,7,3,9", "Ort,3.5,7.5,8"])
def test_numbers_as_names(read, header):
    frame = read(f"{header}\n{measured(p=3).to_csv(header=False)}")
    assert list(frame) == header.split(",")[1:] and np.array_equal(frame, measured(p=3))


def test_a_line_that_names_the_delimiter_is_no_header(read):
    table = measured(p=2)
    frame = read("sep=,\n" + table.to_csv(index=False))
    assert list(frame) == list(table) and np.array_equal(frame, table)


def test_day_or_night_is_no_date(read):
    table = measured().assign(day=np.repeat([1, 0, 1], 10))
    assert np.array_equal(read(table.to_csv()), table)


def test_a_header_can_be_denied(read):
    assert len(read("sample,1,2,3\n" + ratings(p=3).to_csv(header=False), header=False)) == 31


def test_numbers_with_units_below_no_header(read):
    table = measured()
    assert np.array_equal(read(table.map("{} g".format).to_csv(header=False)), table)


def test_a_hash_before_the_header_is_dropped(read):
    assert list(read("#" + measured(p=2).to_csv(index=False))) == ["v0", "v1"]


def test_ages_in_equal_groups_are_no_identifier(read):
    table = measured(48).assign(v0=np.repeat(np.arange(6, 18), 4))
    assert np.array_equal(read(table.to_csv()), table)


def test_an_early_row_of_gaps_is_no_header(read):
    lines = measured().to_csv().splitlines()
    frame = read("\n".join([*lines[:2], "NA,NA,NA,NA,NA", *lines[2:]]))
    assert np.array_equal(frame, measured()) and frame.attrs["rows_dropped"] == 1


def test_a_second_header_of_numbers(read):
    table = measured()
    codes = pd.DataFrame([[4010, 4020, 4035, 4050]], [""], table.columns)
    assert np.array_equal(read(pd.concat([codes, table]).to_csv()), table)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Teilnehmer", 1001 + rng().permutation(60)),
        ("Versuchsperson", np.repeat(np.arange(1, 21), 3)),
        ("lfd", np.arange(60)),
        ("ts", 1_700_000_000 + 60 * np.arange(60)),
        ("anno", np.tile(np.arange(2001, 2011), 6)),
        ("periodo", [200_001 + 100 * (k // 12) + k % 12 for k in range(60)]),
        ("päivä", rng().permutation(pd.date_range("2024", periods=60).strftime("%Y%m%d"))),
        ("start", pd.date_range("2024", periods=60, freq="30min").strftime("%Y%m%d%H%M")),
        ("ts", np.cumsum(rng().integers(1, 9000, 60)) + 1_700_000_000_000),
        ("PatNr", np.cumsum(rng().integers(1, 900, 60)) + 10_000),
        ("drive", ["4", "f", "r"] * 20),
        ("grade", ["Good", "Poor"] * 29 + ["Average"] * 2),
        ("rating", ["Good"] * 30 + ["Poor"] * 29 + ["Average"]),
    ],
)
def test_columns_that_describe_the_rows_under_any_name(read, name, values):
    table = measured(60)
    assert np.array_equal(read(table.set_axis(pd.Index(values, name=name)).to_csv()), table)


@pytest.mark.parametrize("start", ["2023-11-20", "2024-01-20"])
def test_the_parts_of_a_date_under_any_name(read, start):
    times = pd.date_range(start, periods=300, freq="6h")
    parts = pd.DataFrame({"YEAR": times.year, "MO": times.month, "DY": times.day, "HR": times.hour})
    table = measured(300).reset_index(drop=True)
    assert np.array_equal(read(parts.join(table).to_csv(index=False)), table)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Datum", pd.date_range("2023-12-20", periods=60).strftime("%d%m%Y")),
        ("date", pd.date_range("2023-12-20", periods=60).strftime("%y%m%d")),
        ("date", pd.date_range("2020", periods=60, freq="MS").strftime("%Y.%m")),
        ("Zeit", np.arange(60) / 4),
        ("MRN", np.cumsum(rng().integers(1, 900, 60)) + 10_000),
        ("tract", [f"{each:05}" for each in rng().integers(1, 9000, 60)]),
        ("household", np.repeat(np.arange(1, 25), [1, 2, 3, 4] * 6)),
    ],
)
def test_a_likely_date_or_identifier_is_not_analysed_unasked(read, name, values):
    text = (table := measured(60)).set_axis(pd.Index(values, name=name)).to_csv()
    try:
        assert np.array_equal(read(text), table)
    except ValueError as error:
        assert f"exclude: {name}" in str(error)


@pytest.mark.parametrize("form", ["{:.1f}K", "({:.1f})", "{:.1f} ± 0.1", "<{:.1f}"])
def test_numbers_with_signs_throughout_are_no_text(read, form):
    table = measured()
    with pytest.raises(ValueError, match="line 2, column 'v1': found") as raised:
        read(table.assign(v1=table.v1.map(form.format)).to_csv())
    assert "exclude: v1" in str(raised.value)


def test_a_scale_with_named_ends_is_no_text(read):
    ends = {1: "1 - Strongly disagree", 5: "5 - Strongly agree"}
    with pytest.raises(ValueError, match=r"column 'v1': found '\d - Strongly") as raised:
        read(ratings().replace({"v1": ends}).to_csv())
    assert "missing_values" not in str(raised.value)


def test_a_unit_must_be_on_every_number(read):
    table = measured()
    signed = table.assign(v1=table.v1.map("{:+}%".format))
    assert np.array_equal(read(signed.to_csv()), table)
    signed.loc["s4", "v1"] = "0.496"
    with pytest.raises(ValueError, match=r"line 6, column 'v1': found 0.496 without the %"):
        read(signed.to_csv())
    assert np.array_equal(read(signed.to_csv(), exclude="v1"), table.drop(columns="v1"))


@pytest.mark.parametrize(
    "name", ["ID", "patient", "index", "day", "year", "Mo", "time", "date", "number", "zip", "X"]
)
@pytest.mark.parametrize("decimals", [0, 1])
def test_a_name_alone_takes_no_column_away(read, name, decimals):
    table = measured(60)
    table.insert(2, name, rng(1).normal(50, 8, 60).round(decimals))
    try:
        assert np.array_equal(read(table.to_csv()), table)
    except ValueError as error:
        assert f"column {name!r} looks like" in str(error) and not decimals


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("name", ["paid", "lipid", "aluminum"])
def test_large_amounts_are_no_case_numbers(read, name, place):
    table = measured(60)
    table.insert(place, name, 10_000 + rng().choice(80_000, 60, replace=False))
    try:
        assert np.array_equal(read(table.to_csv()), table)
    except ValueError as error:
        assert f'columns: ["*", {name}]' in str(error)


@pytest.mark.parametrize("code", [-200, -2, -1, 0, 555, 12345, 1e30, -3.4e38])
def test_a_code_needs_no_list(read, code):
    table = measured(60).assign(v1=rng().normal(100, 3, 60).round(1))
    table.iloc[[3, 20, 41], 1] = code
    with pytest.raises(ValueError, match=r"line 5, column 'v1'.*like a code for a gap"):
        read(table.to_csv())
    assert len(read(table.to_csv(), missing_values=code)) == 57


@pytest.mark.parametrize(
    ("make", "codes"),
    [
        (measured, [998, 999]),
        (measured, [-999, -888]),
        (ratings, [98, 98, 99, 99]),
        (ratings, [97, 98, 99]),
        (ratings, [77, 88, 88]),
        (ratings, [-9]),
        (ratings, [-1, -2, -3, -3]),
    ],
)
def test_codes_do_not_hide_each_other(read, make, codes):
    table = make(60)
    table.iloc[10 : 10 + len(codes), 1] = codes
    with pytest.raises(ValueError, match=r"line 12, column 'v1'.*like a code for a gap"):
        read(table.to_csv())
    assert len(read(table.to_csv(), missing_values=codes)) == 60 - len(codes)


@pytest.mark.parametrize(
    ("mean", "spread", "end"), [(1, 1, 2), (0, 1, 2), (1.5, 1.2, 3), (4, 5, 99)]
)
def test_signed_numbers_are_seldom_taken_for_codes(read, mean, spread, end):
    refused = 0
    for seed in range(40):
        values = rng(seed).normal(mean, spread, (rng(seed).integers(20, 200), 6))
        try:
            read(pd.DataFrame(values.round().clip(-end, end)).add_prefix("v").to_csv(index=False))
        except ValueError:
            refused += 1
    assert refused <= 2


@pytest.mark.parametrize("values", [np.arange(60) % 5 + 1, rng().poisson(3, 60), range(18, 138, 2)])
def test_the_only_negative_value_is_asked_about(read, values):
    table = measured(60).assign(v1=rng().permutation(values), v2=rng().normal(size=60))
    table.iloc[[3, 20, 41], 1] = -1
    if table.v1.eq(0).any():
        table = table.drop(columns="v2")  # beside signed numbers, -1 may follow on from 0
    with pytest.raises(ValueError, match="column 'v1': found -1"):
        read(table.to_csv())


def test_a_code_that_is_spread_over_many_items(read):
    table = ratings(60, 8).mask(np.eye(60, 8, -5) + np.eye(60, 8, -30) > 0, 9)
    with pytest.raises(ValueError, match=r"16 cells of .* hold 9\)"):
        read(table.to_csv())


@pytest.mark.parametrize("shape", [(200, 3000), (12, 10_000), (2000, 60)])
@pytest.mark.parametrize("dispersion", [0.3, 100])
def test_counts_hold_no_codes(read, shape, dispersion):
    means = rng().lognormal(1, 2, shape[1]) * rng(1).gamma(dispersion, 1 / dispersion, shape)
    counts = pd.DataFrame(rng(2).poisson(means)).add_prefix("g")
    assert np.array_equal(read(counts.to_csv()), counts.loc[:, counts.nunique() > 1])


def test_gaps_in_a_constant_column_cost_no_rows(read):
    table = measured()
    assert np.array_equal(read(table.assign(flag=[1, None, 1] * 10).to_csv()), table)


def test_a_word_among_steps_of_time_is_asked_about(read):
    table = measured(60).assign(end=[*range(1, 20), "inf"] * 3)
    with pytest.raises(ValueError, match="column 'end': found 'inf'"):
        read(table.to_csv())


def test_a_footnote_mark_is_no_digit(read):
    with pytest.raises(ValueError, match=r"found '12.3¹'"):
        read("a,b\n1,2.5\n3,12.3¹\n4,6.5\n2,1.5")


def test_a_long_table_is_pivoted(read):
    wide = measured(6, 3).set_axis(["Na", "K", "NA"], axis=1)
    long = wide.rename_axis(columns="ion").stack().rename("mg").reset_index()
    long = long.assign(zone=long.site.str[1].map("z{}".format), note=list("abc") * 6).iloc[:-1]
    pivot = {"rows": "site", "columns": "ion", "values": "mg"}
    frame = read(long.sample(frac=1, random_state=0).to_csv(index=False), pivot=pivot)
    pd.testing.assert_frame_equal(frame, wide[:-1], check_like=True)
    assert frame.attrs["rows_dropped"] == 1 and frame.attrs["left_out"] == {"pivot": ["note"]}
    with pytest.raises(ValueError, match="line 3 and line 19 both hold 'K' for 's0'"):
        read(pd.concat([long, long[1:2]]).to_csv(index=False), pivot=pivot)
    frame = read(long.to_csv(index=False), pivot=pivot, exclude=["NA", "s2"])
    assert np.array_equal(frame, wide.drop(index="s2", columns="NA"))


def test_a_pivoted_table_is_checked_like_any_other(read):
    wide = measured(12, 4)
    wide.iloc[3, 1] = -999
    whole = pd.concat([wide, wide.drop("s3").sum().to_frame("Total").T]).rename_axis("site")
    text = whole.rename_axis(columns="ion").stack().rename("mg").reset_index().to_csv(index=False)
    pivot = {"rows": "site", "columns": "ion", "values": "mg"}
    with pytest.raises(ValueError, match="exclude: Total"):
        read(text, pivot=pivot)
    frame = read(text, pivot=pivot, missing_values={"mg": -999}, exclude="Total")
    assert np.array_equal(frame, wide.drop("s3"))


def test_a_row_of_a_transposed_table_can_colour_the_others():
    keys = {"kind": "analysis", "table": "class_row.csv", "transpose": True, "color": "label"}
    data = experiment_from(keys, "test", AWKWARD).load()
    assert (data.numbers.values.tolist(), list(data.colour[1])) == (A, list("00111"))


def test_one_variable_is_refused(read, tmp_path):
    with pytest.raises(ValueError, match=r"only one variable, 'a'.*'year' \(date\)"):
        read("year,a\n2001,4\n2002,3\n2004,9")
    for keys in ({"table": "t.csv", "columns": "a"}, {"matrix": [[2]]}):
        with pytest.raises(ValueError, match="only one variable"):
            experiment_from({"kind": "analysis", **keys}, "test", tmp_path).load()
    with pytest.raises(ValueError, match="only one variable"):
        assess(rng().normal(size=(50, 1)))


LABELS = ["M", "F", "N", "SD", "All", "Max", "Min", "Var", "Count", "Total", "Mean", "Average"]
LABELS += ["Sum", "NA", "None", "Ann", "Mo", "007", "1.10", "x:"]
LABELS += ["#3", "São Paulo, BR", 'a "b"', "Q1", "2024-01-02", "Source: us", "-", "25%"]
NAMES = ["id", "ID_01", "index", "no", "number", "year", "Mo", "day", "hour", "time", "t", "date"]
NAMES += ["X", "V1", "x", "subject", "zip", "code"]
NAMES += ["a", "Na", "Total", "400 nm", "Start", "Length", "SEX", "Label", "mass (kg)", "a;b"]
DRAWS = {
    "normal": lambda r, shape: r.normal(r.choice([0, 50]), 10, shape).round(r.integers(1, 4)),
    "skewed": lambda r, shape: r.lognormal(2, 1.5, shape).round(2),
    "ratings": lambda r, shape: r.integers(1, 6, shape),
    "counts": lambda r, shape: r.poisson(r.lognormal(1, 1, shape[1]), shape),
    "one factor": lambda r, shape: (r.normal(9, 2, (shape[0], 1)) + r.normal(0, 0.2, shape)).round(
        1
    ),
}


@settings(max_examples=400)
@given(st.integers(0, 2**32), st.sampled_from(list(DRAWS)), st.sampled_from(",;\t"))
def test_a_clean_table_reads_back_whole_or_is_refused(tmp_path_factory, seed, draw, delimiter):
    r = rng(seed)
    n, p = r.integers(12, 60), r.integers(2, 9)
    labels = [r.choice(LABELS, n), r.choice(r.choice(LABELS, 3), n), [f"s{k}" for k in range(n)]]
    table = pd.DataFrame(DRAWS[draw](r, (n, p)), labels[r.integers(3)], r.choice(NAMES, p, False))
    table = table.loc[:, table.nunique() > 1].rename_axis("label")
    # Sorted by a measurement, some of these names would describe a real clock or counter.
    orders = [table, table.sort_index(), table.iloc[np.argsort(table.sum(axis=1).to_numpy())]]
    table = orders[r.integers(3)][:: r.choice([1, -1])]
    path = tmp_path_factory.getbasetemp() / "clean.csv"
    table.to_csv(path, sep=delimiter, decimal="," if delimiter == ";" else ".")
    try:
        frame = read_table(path)
    except ValueError:
        return
    assert list(frame) == list(table) and np.array_equal(frame, table)


def test_most_clean_tables_are_not_refused(read):
    for seed in range(100):
        values = list(DRAWS.values())[seed % len(DRAWS)](r := rng(seed), (r.integers(12, 60), 5))
        table = pd.DataFrame(values).add_prefix("v")
        assert np.array_equal(read(table.to_csv(index=False)), table.loc[:, table.nunique() > 1])
