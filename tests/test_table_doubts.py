"""A file in doubt gets one message, and each cure in it works when it is pasted."""

import argparse
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import AWKWARD, A, rng
from numpy.testing import assert_allclose

from pcalab import cli, read_table
from pcalab.config.yaml import parsed
from pcalab.study.config import experiment_from
from pcalab.tables.doubts import InDoubt

BODY = pd.DataFrame(rng().normal(50, 5, (40, 4)).round(1), columns=list("abcd"))
BODY = BODY.set_axis(pd.Index([f"s{k}" for k in BODY.index], name="site"))


def changed(**cells):
    table = BODY.astype(object)
    for name, values in cells.items():
        table.loc[table.index[5 : 5 + len(values)], name] = values
    return table


def with_row(label, values):
    return pd.concat([BODY, pd.DataFrame([values], [label], BODY.columns)]).rename_axis("site")


GAPPY = BODY.assign(e=BODY.a[::-1].to_numpy()).mask(rng(1).random((40, 5)) < [0, 0, 0, 0.1, 0.7])
SURVEY = pd.DataFrame(rng().choice([1, 2, 3, 4, 5, 5, 9], (80, 12))).add_prefix("q")
# The text of a file, and the keys that it is first read with.
DOUBTFUL = {
    "a false total": (with_row("Total", [1, 2, 3, 4]).to_csv(), {}),
    "a total named as a column": (
        with_row("Total", [1] * 4).rename(columns={"a": "Total"}).to_csv(),
        {},
    ),
    "a far row": (with_row("it's far", [9e3, 8e3, 7e3, 6e3]).to_csv(), {"exclude": "d"}),
    "a far row without a label": (
        "Title\n" + with_row("", [9e3, 8e3, 7e3, 6e3]).to_csv(index=False),
        {"lines": "2-"},
    ),
    "a row that may be a comment": (BODY.rename({"s7": "#s7"}).to_csv(), {}),
    "a far column": (BODY.T.assign(Length=[900, 700, 1100, 800]).to_csv(), {"transpose": True}),
    "a far column, with chosen rows": (
        BODY.T.assign(Length=[900, 700, 1100, 800]).to_csv(),
        {"transpose": True, "columns": "a,b,c"},
    ),
    "infinities": (changed(b=["Inf", "-Inf"]).to_csv(), {}),
    "odd words": (changed(b=["-", "--", "n: a, b", "-x"]).to_csv(), {}),
    "the word none": (changed(b=["none"]).to_csv(), {"missing_values": "none"}),
    "a name like a flag": (changed(b=["?"]).rename(columns={"b": "-b [%], 1.10"}).to_csv(), {}),
    "a second code": (
        changed(b=[-99] * 3, c=[50.0] * 3 + [777] * 3).to_csv(),
        {"missing_values": -99},
    ),
    "a code that is a value elsewhere": (
        changed(b=[-2] * 4).assign(d=np.arange(40) % 7 - 3).to_csv(),
        {},
    ),
    "a tiny code": (changed(b=[-1e-30] * 3).to_csv(), {}),
    "codes in most rows": (SURVEY.to_csv(index=False), {}),
    "a measurement called subject": (BODY.assign(subject=BODY.a.round()).to_csv(), {}),
    "many gaps": (GAPPY.to_csv(), {"missing": "drop_rows"}),
    "many gaps by column": (GAPPY.mask(np.eye(40, 5) > 0).to_csv(), {"missing": "drop_columns"}),
    "a repeated header": (BODY.to_csv() + BODY.add_prefix("t", axis=0).to_csv(), {}),
    "a repeated header of years": (
        (YEARS := BODY.set_axis(range(2021, 2025), axis=1)).to_csv() + (YEARS + 1).to_csv(),
        {},
    ),
    "the wrong delimiter": (BODY.to_csv(sep="|"), {"delimiter": ","}),
}
DOUBTFUL |= {
    name: (
        (AWKWARD / name).read_text(),
        {"transpose": name in ("class_row.csv", "series_matrix.txt")},
    )
    for name in (
        *("gap_code_200.csv", "gap_code_netcdf.csv", "gap_income.csv", "genotype_9.txt", "lod.csv"),
        *("class_row.csv", "german_thousands.tsv", "long_format.csv"),
        *("stacked_tables.csv", "series_matrix.txt"),
    )
}


def load(folder, keys):
    return experiment_from({"kind": "analysis", **keys}, "test", folder).load()


def doubt(folder, keys):
    with pytest.raises(InDoubt) as raised:
        load(folder, keys)
    return raised.value


def cures(message):
    return re.findall(r", give (.*?)(?=, and (?:if|to|for|in) |$)", message)


def as_keys(cure):
    return parsed(cure.replace(" with ", "\n"), "cure")


def as_flags(keys):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in keys.items()]
    return [flag for flag in flags if not flag.endswith("=False")]


def from_flags(flags):
    return cli.analysis_keys(argparse.ArgumentParser(), flags)


def follow_each(folder, keys):
    """The data that each cure gives, which must be the same as a key and as a flag."""
    error, results = doubt(folder, keys), []
    assert "\n" not in str(error)
    for key, flag in zip(cures(str(error)), cures(error.message(as_flags=True)), strict=True):
        by_key = load(folder, keys | as_keys(key))
        by_flag = load(folder, from_flags(as_flags(keys) + shlex.split(flag)))
        results.append(by_key.numbers.values)
        assert np.array_equal(results[-1], by_flag.numbers.values, equal_nan=True)
    return results


@pytest.mark.parametrize("case", DOUBTFUL)
def test_every_cure_works(tmp_path, case):
    text, keys = DOUBTFUL[case]
    (tmp_path / "t.csv").write_text(text)
    results = follow_each(tmp_path, {"table": "t.csv", **keys})
    # Once its words are gaps, that column is more than half empty, and is left out either way.
    different = 1 if case == "lod.csv" else min(2, len(results))
    assert results and len({each.tobytes() for each in results}) >= different


@pytest.mark.parametrize("name", ["long_format.csv", "stacked_tables.csv"])
def test_the_first_cure_gives_the_table(name):
    assert follow_each(AWKWARD, {"table": name})[0].tolist() == A


@pytest.mark.parametrize("name", ["gap_code_200.csv", "gap_code_netcdf.csv"])
def test_rows_of_codes_are_gone_once_declared(name):
    correlations = np.corrcoef(follow_each(AWKWARD, {"table": name})[0].T)
    assert_allclose(np.linalg.eigvalsh(correlations), [0.1622, 1.0540, 1.7838], atol=5e-5)


def test_a_triangle_that_may_lack_its_diagonal():
    without, within = follow_each(AWKWARD, {"matrix": "triangle_no_diagonal_silent.txt"})
    assert_allclose(np.linalg.eigvalsh(without), [0.3146, 0.4376, 0.9854, 2.2624], atol=5e-5)
    assert np.diag(within).tolist() == [0.6, 0.5, 0.6]
    clear = load(AWKWARD, {"matrix": "triangle_no_diagonal_refused.txt"}).numbers.values
    assert_allclose(np.linalg.eigvalsh(clear), [0.3901, 0.8455, 1.7643], atol=5e-5)


def test_one_message_names_every_doubt(tmp_path, monkeypatch):
    table = changed(a=[-99] * 2, b=["n.d."], c=[None] * 5 + [555] * 3).assign(
        patient=BODY.d.round()
    )
    table.loc["Total"] = 1
    table.to_csv(tmp_path / "t.csv")
    monkeypatch.chdir(tmp_path)
    message, together = str(doubt(tmp_path, {"table": "t.csv"})).split("each, give:\n")
    for sign in ("found -99", "found 'n.d.'", "found 555", "'patient'", "line 42: 'Total'"):
        assert len([line for line in message.splitlines() if sign in line]) == 1
    expected = BODY.drop(BODY.index[5:13])
    assert np.array_equal(read_table("t.csv", **parsed(together, "cure")), expected)
    with pytest.raises(SystemExit) as stopped:
        cli.main(["analyze", "t.csv"])
    *lines, _, together = str(stopped.value).splitlines()
    for flags in (together, " ".join(cures(line)[0] for line in lines)):
        data = load(tmp_path, from_flags(["t.csv", *shlex.split(flags)]))
        assert np.array_equal(pd.DataFrame(data.numbers.values).dropna(), expected)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("likert_words.csv", "words such as 'Strongly disagree'.* must become numbers"),
        ("whole_line_quoted.csv", "each line is wrapped in quotes"),
        ("sparse.mtx", r"cannot read \.mtx files"),
    ],
)
def test_no_option_is_offered_where_none_would_help(name, message):
    with pytest.raises(ValueError, match=message) as raised:
        read_table(AWKWARD / name)
    assert not cures(str(raised.value))
