import pytest

from pcalab.config.messages import ConfigError
from pcalab.simulation.cross_check import checks_for
from pcalab.study.config import load_study

DIRECTIONS = "kind: principal_directions, samples: 50, dimension: 10"


@pytest.fixture
def load(tmp_path):
    def loaded(text, *overrides, encoding="utf-8"):
        (tmp_path / "study.yaml").write_text(text, encoding=encoding)
        return load_study(tmp_path / "study.yaml", overrides)

    return loaded


def one(keys):
    return f"experiments:\n  mine: {{{keys}}}\n"


def test_names_stay_as_typed(load, tmp_path):
    (tmp_path / "t.csv").write_text("site,1.1,1.10,007\na,1,2,4\nb,3,5,1\nc,4,4,9")
    keys = "kind: analysis, table: t.csv, columns: [1.10, 007], target_overlap: 0.80"
    (entry,) = load(f"experiments:\n  2024_01: {{{keys}}}").entries
    assert (entry.name, entry.config.load().numbers.names) == ("2024_01", ["1.10", "007"])
    (entry,) = load(one(keys), "experiments={mine: {exclude: 1.10}}").entries
    assert (entry.written["exclude"], entry.written["target_overlap"]) == ("1.10", 0.8)


def test_aliases_that_multiply_are_refused(load):
    value = "&a0 [1, 2, 3, 4, 5, 6, 7, 8, 9]"
    for level in range(1, 10):
        value = f"&a{level} [{value}{f', *a{level - 1}' * 8}]"
    for kind in (value, "&loop [*loop]"):
        with pytest.raises(ConfigError, match="aliases stand for more than"):
            load(one(f"kind: {kind}"))


def test_lists_are_axes_at_any_depth(load):
    covariances = "[identity, {ar1: [0.5, 0.9]}, {spikes: [[2], [3]]}, {spikes: [5, 10]}]"
    study = load(
        one(f"{DIRECTIONS}, covariance: {covariances}, distribution: {{student_t: [5, 9]}}")
    )
    experiment = study.entries[0].simulation
    assert len(experiment.settings) == 12
    labels = ["identity", "ar1: 0.5", "ar1: 0.9", "spikes: [2]", "spikes: [3]", "spikes: [10, 5]"]
    assert experiment.labels["covariance"] == labels
    assert [each.components for each in experiment.settings[::2]] == [3, 3, 3, 1, 1, 2]


@pytest.mark.parametrize(
    "keys",
    [
        "samples: 1e3, dimension: 010",
        "samples: 1.0e3, aspect_ratio: 1e-2",
        "Dimension: 10, Aspect-Ratio: 0.01, distribution: Gaussian",
        "samples: ['1000', 1000], covariance: {eigenvalues: [9, 1, 1, 1, 1, 1, 1, 1, 1, 1]}",
    ],
)
def test_ways_to_write_one_size(load, keys):
    (setting,) = load(one(f"kind: Eigenvalue_Spread, {keys}")).entries[0].simulation.settings
    assert (setting.samples, setting.dimension) == (1000, 10)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(load, encoding):
    assert load("title: Größe\r\n" + one(DIRECTIONS), encoding=encoding).title == "Größe"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (f"{DIRECTIONS}, replicate: 5", "unknown key 'replicate'; did you mean 'replicates'"),
        ("kind: principal_direction", "kind: .*did you mean 'principal_directions'"),
        ("samples: 5", "kind: .*use one of"),
        (f"{DIRECTIONS}, replicates: 1", "replicates: found 1; it must be at least 2"),
        (f"{DIRECTIONS}, replicates: 2.5", "replicates: .*whole number"),
        (f"{DIRECTIONS}, replicates: true", "replicates: found true"),
        (f"{DIRECTIONS}, replicates: '10,000'", "replicates: .*such as 10000"),
        (f"{DIRECTIONS}, replicates: 1e12", "replicates: .*at most 5,000,000"),
        (f"{DIRECTIONS}, replicates: []", "replicates: .*empty"),
        (f"{DIRECTIONS}, replicates: ", "replicates: has no value"),
        (f"{DIRECTIONS}, aspect_ratio: 2", "give two"),
        ("kind: eigenvalue_spread, samples: 5", "give two"),
        ("kind: eigenvalue_spread, samples: 5, aspect_ratio: 0.01", "aspect_ratio: .*0 dimensions"),
        ("kind: eigenvalue_spread, samples: 1e6, dimension: 1e6", "at most 20,000"),
        ("kind: norm_concentration, dimension: 1e12", "dimension: .*at most 10,000,000"),
        ("kind: norm_concentration, dimension: 5, samples: 5", "unknown key 'samples'"),
        (f"{DIRECTIONS}, components: 11", "components: found 11.*only 10"),
        (f"{DIRECTIONS}, covariance: {{spike: [3]}}", "covariance: .*did you mean 'spikes'"),
        (f"{DIRECTIONS}, covariance: {{ar1: 0,5}}", "covariance: .*with a point"),
        (f"{DIRECTIONS}, covariance: {{ar1: 1}}", r"covariance\.ar1: found 1"),
        (f"{DIRECTIONS}, covariance: {{ar1: .nan}}", r"covariance\.ar1: .*finite"),
        (f"{DIRECTIONS}, covariance: {{ar1: 0.5, spikes: [2]}}", "exactly one"),
        (f"{DIRECTIONS}, covariance: {{equicorrelation: -0.5}}", "at least -0.1111"),
        (f"{DIRECTIONS}, covariance: {{eigenvalues: [2, 1]}}", "dimension: found 10.*has 2"),
        (f"{DIRECTIONS}, covariance: {{spikes: [2], support: 11}}", "needs at least 11"),
        (f"{DIRECTIONS}, covariance: {{matrix: [[1, 2], [2, 1]]}}", "negative eigenvalue -1"),
        (f"{DIRECTIONS}, covariance: {{file: gone.csv}}", "gone.csv: cannot read"),
        (f"{DIRECTIONS}, distribution: student_t", "as in {student_t: 5}"),
        (f"{DIRECTIONS}, distribution: {{student_t: 2}}", "student_t: .*above 2"),
        (f"{DIRECTIONS}, distribution: uniform, engine: reduced", "engine: .*use auto"),
        ("kind: principal_directions, samples: 1e6, dimension: 1e6, engine: dense", "dense engine"),
        ("kind: analysis, table: gone.csv", "gone.csv: cannot read"),
    ],
)
def test_a_bad_experiment_is_named_with_its_key_and_a_cure(load, keys, message):
    with pytest.raises(ConfigError, match=f"experiment 'mine': .*{message}") as caught:
        load(one(keys))
    assert len(str(caught.value)) < 450


@pytest.mark.parametrize(
    "name", ["../up", "a/b", "a b", ".store", "index.html", "NUL", "x;y", "-x"]
)
def test_unsafe_names_are_refused(load, name):
    with pytest.raises(ConfigError, match="not safe"):
        load(f"experiments:\n  '{name}': {{{DIRECTIONS}}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (one(DIRECTIONS) + f"  mine: {{{DIRECTIONS}}}", "line 3 .*mine.*repeated"),
        (one(DIRECTIONS) + f"  Mine: {{{DIRECTIONS}}}", "'Mine'.*repeated"),
        ("experiment: {}", "did you mean 'experiments'"),
        ("experiments:\n\ta: 1", "line 2.*tabs"),
        ("title: a: b", "line 1.*quotes"),
        ("", "expected keys"),
        ("output: a{b}\n" + one(DIRECTIONS), "output: .*braces"),
        (
            one(f"{DIRECTIONS}, replicates: {list(range(2, 202))}, components: {[1] * 99}"),
            "19,800 settings",
        ),
    ],
)
def test_a_bad_file_is_refused(load, text, message):
    with pytest.raises(ConfigError, match=message):
        load(text)


def test_overrides_keep_their_types(load, tmp_path):
    changes = "seed=010", "title=no: 1", "output=2024", "experiments={mine: {replicates: 1e2}}"
    study = load(one(DIRECTIONS), *changes)
    assert (study.title, study.output) == ("no: 1", tmp_path / "2024")
    assert (study.entries[0].seed, study.entries[0].config.replicates) == (10, [100])


def test_an_override_leaves_an_anchored_twin_alone(load):
    text = f"experiments:\n  a: &same {{{DIRECTIONS}}}\n  b: *same"
    study = load(text, "experiments={a: {samples: 7}}")
    assert [entry.config.samples for entry in study.entries] == [[7], [50]]


@pytest.mark.parametrize(
    "override",
    [
        "replicates=5",
        "seed=x",
        "seed=3",
        "title=",
        "experiments={}",
        "experiments={z: {samples: 3}}",
    ],
)
def test_an_override_that_cannot_apply_is_refused(load, override):
    with pytest.raises(ConfigError, match="--config"):
        load(one(f"{DIRECTIONS}, seed: 1"), override)


def test_a_setting_too_large_to_draw_is_cross_checked_on_a_smaller_copy(load):
    keys = "kind: principal_directions, dimension: 1e6, aspect_ratio: 0.5"
    (check,) = checks_for(load(one(keys)).entries[0].simulation)
    assert check.scaled_down and check.setting.dimension < 1000
    assert check.setting.aspect_ratio == pytest.approx(0.5, rel=0.02)
    assert (check.reduced.settings[0].engine, check.setting.engine) == ("reduced", "dense")
