"""Runs one piece of work in a process of its own, and turns results into table rows."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from math import hypot
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
HEADINGS = (
    "| Work | Size | pcalab | Peak MB | Fastest peer | Its time | Its MB | Speed-up | Aim | "
    "Answers |\n"
    "|---|---|--:|--:|---|--:|--:|--:|--:|---|"
)
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Result(NamedTuple):
    seconds: float
    megabytes: float
    name: str = ""
    # One number that both sides compute, and its Monte-Carlo error if it has one.
    answer: float | None = None
    error: float = 0.0


def command(*arguments, environment=None):
    """Wall time, and the peak memory of the largest process; also what it printed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, arguments)),
            cwd=ROOT,
            stdout=output,
            stderr=errors,
            env=os.environ | (environment or {}),
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0), errors.seek(0)
        if status:
            raise RuntimeError(f"{arguments} failed:\n{errors.read()[-2000:]}")
        return Result(
            seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)
        ), output.read()


def _self_timed(*arguments, name=""):
    """For a program that times its own work, without start-up, and prints that as its last line."""
    whole, output = command(*arguments, environment=ONE_THREAD)
    found = json.loads(output.splitlines()[-1])
    return Result(
        found["seconds"],
        whole.megabytes,
        name + found.get("name", ""),
        found.get("answer"),
        found.get("error", 0),
    )


def python(function, **keys):
    return _self_timed(sys.executable, "-m", "benchmarks.work", function, json.dumps(keys))


def r(function, *arguments):
    if shutil.which("Rscript"):
        return _self_timed(
            "Rscript", "benchmarks/peers.R", function, *arguments, name=function.partition("_")[0]
        )


def scikit_rmt(n, p):
    """It pins an old NumPy, so it gets an environment of its own."""
    own = ["uv", "run", "--quiet", "--no-project", "--isolated", "--with", "scikit-rmt"]
    return _self_timed(
        *own, "python", "-m", "benchmarks.work", "scikit_rmt", json.dumps({"n": n, "p": p})
    )


def row(work, size, ours, peers=(), aim=""):
    cells = [work, size, duration(ours.seconds), f"{ours.megabytes:,.0f}"]
    if not (peers := [peer for peer in peers if peer]):
        return f"| {' | '.join([*cells, '', '', '', '', aim, ''])} |"
    best = min(peers, key=lambda peer: peer.seconds)
    gain = best.seconds / ours.seconds
    memory = f"{best.megabytes:,.0f}" if best.megabytes else ""
    cells += [
        best.name,
        duration(best.seconds),
        memory,
        f"{gain:,.{0 if gain >= 20 else 1 if gain >= 3 else 2}f}×",
        aim,
    ]
    return f"| {' | '.join([*cells, _agreement(ours, peers)])} |"


def _agreement(ours, peers):
    peers = [peer for peer in peers if peer.answer is not None and ours.answer is not None]
    for peer in peers:
        if abs(ours.answer - peer.answer) > 4.5 * hypot(ours.error, peer.error) + 1e-7 * abs(
            ours.answer
        ):
            return f"**{ours.answer:.4g}, but {peer.name} {peer.answer:.4g}**"
    return "agree" if peers else ""


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("µs", 1e6)
    value = seconds * scale
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def machine():
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "scikit-learn"))
    cores = f"{os.cpu_count()} cores of {model[1] if model else platform.processor()}"
    return f"{cores}, {platform.system()}, Python {platform.python_version()}, {versions}."
