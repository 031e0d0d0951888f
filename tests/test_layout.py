import re
import subprocess
import sys
from pathlib import Path

import pcalab

INDEPENDENT = ["assets", "core", "theory", "montecarlo", "tables"]
ORDER = [*INDEPENDENT, "files", "sampling", "trust", "analysis", "config", "simulation", "report"]
ORDER += ["kinds", "study", "pipeline", "cli"]


def test_imports_flow_one_way():
    package = Path(pcalab.__file__).parent
    for path in package.rglob("[!_]*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        allowed = [own] if own in INDEPENDENT else ORDER[: ORDER.index(own) + 1]
        source = path.read_text("utf-8")
        assert set(re.findall(r"from pcalab(?:\.| import )(\w+)", source)) <= set(allowed), path


def test_importing_the_package_and_planning_a_run_load_no_heavy_library():
    code = "import sys, pcalab.pipeline.plan; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "matplotlib", "scipy.linalg", "snakemake"} & set(loaded)
