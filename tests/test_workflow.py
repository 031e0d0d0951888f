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


def summary(project):
    return pd.read_csv(project.results / "mine/summary.csv")


def page(project, name="mine/report.html"):
    return (project.results / name).read_text(encoding="utf-8")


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
        assert_frame_equal(summary(project), expected.summary, check_exact=True)
        replicates = pd.read_parquet(project.results / "mine/replicates.parquet")
        assert_frame_equal(replicates, expected.replicates, check_exact=True)


def test_results_follow_every_edit_to_the_config(project):
    project.configure(STUDY)
    project.run()
    first = summary(project)
    assert "Nothing to be done" in project.run()

    project.edit("config.yaml", "[12]", "[12, 30]")
    project.run()
    assert set(summary(project).samples) == {12, 30}
    assert (project.results / "mine/figures/overlap.pdf").exists()

    blocks = project.blocks()
    (project.results / "mine/figures/my own.png").write_text("mine")
    shutil.rmtree(project.folder / ".snakemake")
    project.configure(STUDY + "    title: Retitled\n")
    project.run()
    assert_frame_equal(summary(project), first)
    assert "Retitled" in page(project) and "Retitled" in page(project, "index.html")
    assert not (project.results / "mine/figures/overlap.pdf").exists()
    assert (project.results / "mine/figures/my own.png").exists()
    assert project.blocks() == blocks

    project.run("--config", "experiments={mine: {replicates: 40}}")
    assert set(summary(project).replicates) == {40}
    assert "simulated 40 times" in page(project)


def test_results_follow_edits_to_the_code(project):
    project.configure(STUDY)
    project.run()
    first, blocks = summary(project), project.blocks()

    project.edit("reports/principal_directions.qmd", "A fan of directions", "An edited heading")
    assert "summarise" not in project.run()
    assert "An edited heading" in page(project)
    assert project.blocks() == blocks

    project.edit("src/pcalab/sampling/distributions.py", "-sqrt(3), sqrt(3)", "-sqrt(12), sqrt(12)")
    project.run("results/mine/summary.csv")
    assert abs(summary(project).estimate[0] / first.estimate[0] - 4) < 1e-9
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
    assert not project.results.exists()


def test_a_users_own_files_are_never_replaced(project):
    project.configure(STUDY)
    for name in ("index.html", "mine/summary.csv"):
        (project.results / "mine").mkdir(parents=True, exist_ok=True)
        (project.results / name).write_text("precious")
        assert "pcalab did not write this" in project.run(succeeds=False)
        assert page(project, name) == "precious"
        (project.results / name).unlink()
