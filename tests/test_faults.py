"""Runs that are killed, interrupted, starved of disk or started twice."""

import os
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from pandas.testing import assert_frame_equal

from pcalab import simulate

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

KEYS = {
    "kind": "principal_directions",
    "samples": [60, 90],
    "dimension": 40,
    "distribution": "laplace",
    "replicates": 4000,
}
STUDY = f"experiments:\n  mine: {KEYS}"


@pytest.fixture(scope="module")
def unbroken():
    return simulate(**KEYS).summary


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def assert_resumes(project, unbroken):
    blocks = project.blocks()
    project.run()
    assert_frame_equal(project.summary(), unbroken, check_exact=True)
    assert blocks and project.blocks().items() >= blocks.items()
    assert "mine/report.html" in project.page("index.html")
    assert not list(project.results.glob("mine/**/.*"))


def test_killed_at_every_stage(project, unbroken):
    project.configure(STUDY)
    stages = [
        lambda: len(project.blocks()) > 3,
        lambda: list(project.results.glob("mine/*.parquet")),
        lambda: list(project.results.glob("mine/figures/*")),
        (project.results / "mine/report.html").exists,
    ]
    for stage in stages:
        with project.start() as process:
            wait_for(stage, process)
            os.killpg(process.pid, signal.SIGKILL)
    assert_resumes(project, unbroken)


@pytest.mark.parametrize(
    "stop",
    [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)],
    ids=["Ctrl-C", "jobs outlive it"],
)
def test_stopped_while_simulating(project, unbroken, stop):
    project.configure(STUDY)
    with project.start() as process:
        wait_for(lambda: len(project.blocks()) > 3, process)
        stop(process.pid)
        process.wait()
        assert_resumes(project, unbroken)
        assert "Traceback" not in process.stdout.read()


def test_a_second_run_is_refused_and_harms_nothing(project, unbroken):
    project.configure(STUDY)
    with project.start() as first:
        wait_for(project.blocks, first)
        os.killpg(first.pid, signal.SIGSTOP)
        try:
            assert "another run is using this folder" in project.run(
                "--config", "seed=5", succeeds=False
            )
        finally:
            os.killpg(first.pid, signal.SIGCONT)
        first.communicate()
    assert first.returncode == 0
    assert_frame_equal(project.summary(), unbroken, check_exact=True)


def test_a_full_disk(project, unbroken):
    project.configure(STUDY)
    project.results.mkdir()

    def mount(options):
        with suppress(FileNotFoundError):
            command = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", project.results]
            return subprocess.run(command, capture_output=True).returncode == 0

    if not mount("size=200k"):
        pytest.skip("needs the right to mount a small file system")
    try:
        # Full while simulating, then while writing the tables, then the figures and the page.
        for size in ("1m", "2200k", "50m"):
            assert "No space left on device" in project.run(succeeds=False)
            assert not (project.results / "index.html").exists()
            assert mount(f"remount,size={size}")
        assert_resumes(project, unbroken)
    finally:
        subprocess.run(["umount", project.results], check=True)
