import re
import shutil

import pandas as pd
from pandas.testing import assert_frame_equal

from pcalab import simulate

STUDY = """
seed: 7
experiments:
  mine:
    kind: principal_directions
    samples: [12]
    dimension: 4
    covariance: {spikes: [3]}
    distribution: uniform
    replicates: 20
"""


def test_the_workflow_and_python_give_the_same_numbers_on_any_cores(project):
    project.configure(
        STUDY.replace("uniform", "[gaussian, uniform]")
        .replace("[12]", "[12, 300]")
        .replace(": 4", ": 90")
    )
    keys = {"samples": [12, 300], "dimension": 90, "covariance": {"spikes": [3]}, "seed": 7}
    expected = simulate(
        "principal_directions", distribution=["gaussian", "uniform"], replicates=20, **keys
    )
    for cores in ("1", "4"):
        shutil.rmtree(project.results, ignore_errors=True)
        project.run("--cores", cores, "results/mine/summary.csv")
        assert_frame_equal(project.summary(), expected.summary, check_exact=True)
        replicates = pd.read_parquet(project.results / "mine/replicates.parquet")
        assert_frame_equal(replicates, expected.replicates, check_exact=True)


def test_results_follow_every_edit_to_the_config(project):
    project.configure(STUDY)
    project.run()
    first = project.summary()
    assert "simulating 20 replicates" in project.run("--dry-run", "--config", "seed=8", "title=New")
    assert "Nothing to be done" in project.run()

    project.edit("config.yaml", "[12]", "[12, 30]")
    project.run()
    assert set(project.summary().samples) == {12, 30}
    assert (project.results / "mine/figures/overlap.pdf").exists()

    blocks = project.blocks()
    (project.results / "mine/figures/my own.png").write_text("mine")
    shutil.rmtree(project.folder / ".snakemake")
    project.configure(STUDY + "    title: Retitled\n")
    project.run()
    assert_frame_equal(project.summary(), first)
    assert "Retitled" in project.page() and "Retitled" in project.page("index.html")
    assert not (project.results / "mine/figures/overlap.pdf").exists()
    assert (project.results / "mine/figures/my own.png").exists()
    assert project.blocks() == blocks

    project.run("--config", "experiments={mine: {replicates: 40}}")
    assert set(project.summary().replicates) == {40}
    assert "simulated 40 times" in project.page()


def test_results_follow_edits_to_the_code(project):
    project.configure(STUDY)
    project.run()
    first, blocks = project.summary(), project.blocks()

    project.edit("reports/principal_directions.qmd", "A fan of directions", "An edited heading")
    assert "summarise" not in project.run()
    assert "An edited heading" in project.page()
    assert project.blocks() == blocks

    project.edit("src/pcalab/tables/reading.py", "import numpy", "# A comment.\nimport numpy")
    assert "nothing to simulate" in project.run("results/mine/summary.csv")
    assert project.blocks() == blocks

    project.edit("src/pcalab/sampling/distributions.py", "sqrt(12)", "sqrt(48)")
    project.run("results/mine/summary.csv")
    assert abs(project.summary().estimate[0] / first.estimate[0] - 4) < 1e-9
    # The pages that this run did not remake are gone, not stale.
    assert not list(project.results.rglob("*.html"))


def test_another_configfile_runs_alone_and_follows_its_data(project):
    project.configure(
        "experiments:\n  c: {kind: analysis, matrix: my data.csv}", "other/study.yaml"
    )
    results = project.folder / "other/results"
    for text, variances in [("2,1\n1,2", [3, 1]), ("5,1\n1,5", [6, 4])]:
        project.configure(text, "other/my data.csv")
        project.run("--configfile", "other/study.yaml")
        assert list(pd.read_csv(results / "c/components.csv").variance.round(9)) == variances
    assert sorted(path.name for path in results.glob("[!.]*")) == ["c", "index.html"]
    assert not project.results.exists()


def test_a_bad_config_stops_the_run_before_any_job(project):
    project.configure(STUDY.replace("replicates", "replicats"))
    output = project.run(succeeds=False)
    assert "config.yaml: experiment 'mine': unknown key 'replicats'" in output
    project.configure("experiments:\n  mine: {kind: analysis, matrix: [[1, 0.5], [0.4, 1]]}")
    assert "the rows typed in: the matrix is not symmetric" in project.run(succeeds=False)
    assert not project.results.exists()


def test_a_users_own_files_are_never_replaced(project):
    project.configure(STUDY)
    for name in ("index.html", "mine/summary.csv"):
        (project.results / "mine").mkdir(parents=True, exist_ok=True)
        (project.results / name).write_text("precious")
        assert "pcalab did not write this" in project.run(succeeds=False)
        assert project.page(name) == "precious"
        (project.results / name).unlink()


def test_edits_keep_finished_work(project):
    project.configure(STUDY.replace("uniform", "gaussian").replace("20", "2048"))
    tables = "results/mine/summary.csv"
    assert "mine: simulating 2,048 replicates in 1 of 1 settings; reusing 0" in project.run(tables)
    first, blocks = pd.read_parquet(project.results / "mine/replicates.parquet"), project.blocks()

    project.edit("config.yaml", "[12]", "[30, 12]")
    assert "simulating 2,048 replicates in 1 of 2 settings; reusing 2,048" in project.run(tables)
    project.edit("config.yaml", "[30, 12]", "[12]")
    project.edit("config.yaml", "2048", "5000")
    assert "simulating 2,952 replicates in 1 of 1 settings; reusing 2,048" in project.run(tables)
    assert_frame_equal(pd.read_parquet(project.results / "mine/replicates.parquet")[:2048], first)
    assert project.blocks().items() > blocks.items()

    blocks = project.blocks()
    project.edit("config.yaml", "mine:", "renamed:")
    assert "nothing to simulate" in project.run()
    assert project.blocks() == blocks
    assert "mine/" not in project.page("index.html") and (project.folder / tables).exists()

    (project.results / ".store/notes.txt").write_text("mine")
    assert "Removed 0" not in project.run("clean", program="pcalab.cli")
    assert "Removed 0" in project.run("clean")
    left = project.blocks()
    assert left.items() < blocks.items() and (project.results / ".store/notes.txt").exists()
    project.run("--forceall", "results/renamed/summary.csv")
    assert project.blocks() == left


def test_precision_gives_the_numbers_that_python_gives(project):
    project.configure(
        STUDY.replace("replicates: 20", "precision: 0.004\n    replicates: 3000").replace(
            "[12]", "[6, 60]"
        )
    )
    project.run()
    keys = {
        "samples": [6, 60],
        "dimension": 4,
        "covariance": {"spikes": [3]},
        "distribution": "uniform",
    }
    expected = simulate("principal_directions", precision=0.004, replicates=3000, seed=7, **keys)
    assert_frame_equal(project.summary(), expected.summary, check_exact=True)
    capped, reached = expected.summary.query("statistic == 'overlap_mean'").itertuples()
    assert (
        capped.replicates == 3000
        and capped.mcse > 0.004 >= reached.mcse
        and reached.replicates < 1000
    )
    assert "was not reached</strong> in 1 of the 2 settings" in project.page()


OWN_CODE = """
import time

def draw(size, rng):
    return rng.normal(size=size)

def mean(X, pause=0):
    with open("calls.txt", "a") as log:
        log.write("x")
    time.sleep(pause)
    return X.mean()

def first(X):
    return X[0]

def error(estimate):
    return estimate**2
"""
OWN_STUDY = """
experiments:
  mine:
    kind: custom
    parameters: {size: [3, 9]}
    generate: mine.py:draw
    method: [mine.py:mean]
    measure: mine.py:error
    replicates: 30
"""


def test_a_study_of_ones_own_keeps_its_work_through_every_edit(project):
    def calls():
        return len((project.folder / "calls.txt").read_text())

    project.configure(OWN_CODE, "mine.py")
    project.configure(OWN_STUDY)
    assert "simulating 60 replicates" in project.run()
    assert calls() == 60 and "Nothing to be done" in project.run()

    project.edit("config.yaml", "[mine.py:mean]", "[mine.py:mean, mine.py:first]")
    project.edit("config.yaml", "replicates: 30", "replicates: 41\n    summaries: [mean, sd]")
    project.run()
    assert calls() == 82 and "is lower with mean" in project.page()
    code = {}
    exec(OWN_CODE.replace('"calls.txt"', repr(str(project.folder / "python.txt"))), code)
    functions = {"generate": code["draw"], "method": [code["mean"], code["first"]]}
    keys = {"parameters": {"size": [3, 9]}, "replicates": 41, "summaries": ["mean", "sd"]}
    expected = simulate("custom", measure=code["error"], **functions, **keys)
    assert_frame_equal(project.summary(), expected.summary)

    # The page is made from the result files alone; only the trial calls anything.
    shutil.rmtree(project.results / ".store")
    displays = "figures: {f: {y: error_sd}}\n    tables: {t: {value: error_sd}}\n    replicates"
    project.edit("config.yaml", "replicates", displays)
    output = project.run()
    assert "summarise" not in output and "simulate mine" not in output and calls() == 82 + 4
    project.edit("config.yaml", "{t:", "{u:")
    project.run()
    names = {path.name for path in (project.results / "mine").rglob("*")}
    assert {"f.pdf", "u.csv", "u.tex", "timings.csv"} <= names and not {
        "t.csv",
        "error_sd.pdf",
    } & names

    summary = project.results / "mine/summary.csv"
    project.summary().sort_values("estimate").to_csv(summary, index=False)
    project.edit("config.yaml", "{f:", "{g:")
    assert "summary.csv was changed" in project.run(succeeds=False)


def test_a_report_job_does_not_simulate(project):
    project.configure(STUDY)
    project.run()
    shutil.rmtree(project.results / ".store")
    project.configure(STUDY + "    title: Retitled\n")
    project.run()
    assert "Retitled" in project.page() and not project.blocks()


def test_jobs_are_sized_by_timing_a_slow_method(project):
    project.configure(OWN_CODE, "mine.py")
    slow = OWN_STUDY.replace("[mine.py:mean]", "{function: mine.py:mean, pause: 0.1}")
    project.configure(slow.replace("30", "3000"))
    # Sleeping takes at least as long as asked: 600 s, in jobs of 6.
    assert int(re.search(r"simulate +(\d+)", project.run("--dry-run"))[1]) >= 100
    assert not project.blocks()


def test_samples_that_cannot_be_drawn_again_are_not_paired(project):
    project.configure(
        OWN_CODE.replace("rng.normal", "type(rng)(type(rng.bit_generator)()).normal"), "mine.py"
    )
    project.configure(OWN_STUDY)
    project.run("results/mine/summary.csv")
    project.edit("config.yaml", "[mine.py:mean]", "[mine.py:mean, mine.py:first]")
    assert "draw gave other samples" in project.run(succeeds=False)
