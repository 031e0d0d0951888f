"""`snakemake` and the `pcalab` command, from start to finished page."""

import csv
import json
import shutil
import sys
from pathlib import Path

from benchmarks.measure import ONE_THREAD, ROOT, Result, command, python, row

PCALAB, SNAKEMAKE = (Path(sys.executable).with_name(name) for name in ("pcalab", "snakemake"))
PAPERS = ROOT / "examples/papers.py"
SPIKED = {"samples": 400, "dimension": 200, "covariance": {"spikes": [3]}}


def _run(scratch, experiment, *options, program=(SNAKEMAKE,)):
    shutil.rmtree(scratch / "results", ignore_errors=True)
    (scratch / "study.yaml").write_text(json.dumps({"experiments": {"one": experiment}}))
    return command(*program, *options, "--configfile", scratch / "study.yaml")[0]


def studies(scratch):
    yield row("`import pcalab`", "", command(sys.executable, "-c", "import pcalab")[0], aim="0.5 s")
    yield row("`pcalab --help`", "", command(PCALAB, "--help")[0], aim="0.5 s")
    yield row(
        "`pcalab plan`",
        "p = 100",
        command(PCALAB, "plan", "--dimension", 100, "--spike", 3)[0],
        aim="2 s",
    )
    default = SNAKEMAKE, "--config", f"output={scratch / 'default'}"
    yield row("`snakemake`, the default study", "", command(*default)[0], aim="45 s")
    yield row("`snakemake`, nothing to do", "", command(*default)[0], aim="2 s")
    edit = (
        "experiments={directions: {samples: [10, 25, 50, 100, 200, 400, 800, 1600, 3200, 12800]}}"
    )
    yield row("`snakemake`, one more sample size", "", command(*default, edit)[0], aim="10 s")
    papers = "--configfile", "examples/papers.yaml", "--config", f"output={scratch / 'papers'}"
    yield row("`snakemake`, the ten papers", "", command(SNAKEMAKE, *papers)[0], aim="120 s")
    loop = python("scikit_learn_loop", n=400, p=200, spikes=[3])
    for replicates in (1000, 100_000, 1_000_000):
        peer = Result(loop.seconds * replicates, loop.megabytes, "scikit-learn loop, extrapolated")
        experiment = {"kind": "principal_directions", **SPIKED, "replicates": replicates}
        for name, program in [("snakemake", (SNAKEMAKE,)), ("pcalab run", (PCALAB, "run"))]:
            yield row(
                f"`{name}`, directions at 400 × 200",
                f"{replicates:,} replicates",
                _run(scratch, experiment, program=program),
                [peer],
            )
    others = {
        "spread at 400 × 200": ({"kind": "eigenvalue_spread", **SPIKED}, 10_000),
        "norms at d = 1,000": ({"kind": "norm_concentration", "dimension": 1000}, 20_000),
        "two methods at 100 × 20": (
            {
                "kind": "principal_directions",
                "samples": 100,
                "dimension": 20,
                "method": ["pca", "spatial_sign"],
            },
            2000,
        ),
        "Ledoit-Wolf at 40 × 20": (
            {
                "kind": "custom",
                "samples": 40,
                "dimension": 20,
                "method": [f"{PAPERS}:sample", f"{PAPERS}:shrunk"],
                "measure": f"{PAPERS}:loss",
            },
            20_000,
        ),
        "calibration at 160 × 50": (
            {"kind": "calibration", **SPIKED, "samples": 160, "dimension": 50},
            100,
        ),
    }
    for name, (experiment, usual) in others.items():
        for replicates in (usual // 10, usual, 10 * usual):
            yield row(
                f"`snakemake`, {name}",
                f"{replicates:,} replicates",
                _run(scratch, experiment | {"replicates": replicates}),
            )
    grid = {
        "kind": "principal_directions",
        "samples": list(range(20, 520, 10)),
        "dimension": list(range(10, 60, 5)),
    }
    yield row(
        "`snakemake`, a large grid",
        "500 settings",
        _run(scratch, grid | {"covariance": {"spikes": [3]}}),
        aim="30 s",
    )
    long = {
        "kind": "principal_directions",
        **SPIKED,
        "distribution": "uniform",
        "replicates": 130_000,
    }
    one, two = (_run(scratch, long, "--cores", cores) for cores in (1, 2))
    yield row(
        "`snakemake`, a long study on two cores",
        "130,000 dense replicates",
        two,
        [one._replace(name="itself on one")],
        "1.8×",
    )


def _first_eigenvalue(result, folder):
    with (folder / "components.csv").open() as file:
        return result._replace(answer=float(next(csv.DictReader(file))["variance"]))


def _factominer(path):
    if shutil.which("Rscript"):
        whole, output = command(
            "Rscript", ROOT / "benchmarks/peers.R", "FactoMineR", path, environment=ONE_THREAD
        )
        return whole._replace(
            name="FactoMineR", answer=json.loads(output.splitlines()[-1])["answer"]
        )


def files(scratch):
    def analyze(path):
        shutil.rmtree(scratch / "page", ignore_errors=True)
        return _first_eigenvalue(
            command(PCALAB, "analyze", path, "-o", scratch / "page")[0], scratch / "page"
        )

    path = scratch / "table.csv"
    for n, p, aim in [(300, 25, ""), (8760, 134, "15 s"), (87_600, 134, "")]:
        python("save_table", path=str(path), n=n, p=p)
        peers, size = [_factominer(path)], f"{n:,} × {p}"
        yield row("`pcalab analyze`, CSV", size, analyze(path), peers, aim)
        ours = _run(scratch, {"kind": "analysis", "table": path.name})
        yield row(
            "`snakemake`, analysis",
            size,
            _first_eigenvalue(ours, scratch / "results/one"),
            peers,
            aim,
        )
        yield row(
            "`snakemake`, geometry",
            size,
            _run(scratch, {"kind": "geometry", "table": path.name, "columns": ["v0", "v1"]}),
        )
    for n, p in [(1_000_000, 100), (200, 200_000)]:
        for path in (scratch / "table.npy", scratch / "table.csv"):
            python("save_table", path=str(path), n=n, p=p)
            yield row(
                f"`pcalab analyze`, {path.suffix[1:].upper()}",
                f"{n:,} × {p:,}",
                analyze(path),
                aim=f"60 s, {24 * n * p / 1e6:,.0f} MB",
            )
