import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import pcalab

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# The tests run side by side, one on each core.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

ROOT = Path(__file__).parents[1]


@pytest.fixture
def read(tmp_path):
    def written_and_read(text, as_="utf-8", **keys):
        (tmp_path / "t.csv").write_bytes(text.encode(as_))
        return pcalab.read_table(tmp_path / "t.csv", **keys)

    return written_and_read


class Project:
    """A copy of the checkout, which a test may edit and run as a user would."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("src", "workflow", "reports", "profiles", "data", "examples"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, folder)
        self.results = folder / "results"
        self.environment = os.environ | {"PYTHONPATH": str(folder / "src")}

    def configure(self, text, name="config.yaml"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.configure(text.replace(old, new), name)

    def start(self, *arguments, program="snakemake", **options):
        return subprocess.Popen(
            [sys.executable, "-m", program, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
            **options,
        )

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output, _ = process.communicate(timeout=400)
        assert (process.returncode == 0) == succeeds, output
        assert "Traceback" not in output, output
        return output

    def summary(self, name="mine"):
        return pd.read_csv(self.results / name / "summary.csv")

    def page(self, name="mine/report.html"):
        return (self.results / name).read_text(encoding="utf-8")

    def blocks(self):
        return {path: path.stat().st_mtime_ns for path in self.results.glob(".store/*/[!.]*")}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "it's a dir")


@pytest.fixture(scope="module")
def module_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))
