"""Times `principal_directions` with one spike beside a NumPy + scikit-learn loop, on one thread."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import time

import numpy as np
from sklearn.decomposition import PCA

import pcalab

SPIKE, REPLICATES = 3, 10_000
TARGETS = {(100, 20): 100, (400, 200): 200, (2000, 1000): 1000, (200, 2000): 500}


def loop(n, p, solver, seconds):
    rng, overlaps, start = np.random.default_rng(1), [], time.perf_counter()
    while time.perf_counter() - start < seconds:
        sample = rng.standard_normal((n, p))
        sample[:, 0] *= np.sqrt(SPIKE)
        overlaps.append(PCA(1, svd_solver=solver).fit(sample).components_[0, 0] ** 2)
    return (time.perf_counter() - start) / len(overlaps), np.array(overlaps)


def ours(n, p):
    start = time.perf_counter()
    result = pcalab.simulate(
        "principal_directions",
        samples=n,
        dimension=p,
        covariance={"spikes": [SPIKE]},
        replicates=REPLICATES,
        cores=1,
    )
    return (time.perf_counter() - start) / REPLICATES, result.summary.set_index("statistic")


for (n, p), target in TARGETS.items():
    solver = min(["covariance_eigh", "full", "arpack"], key=lambda each: loop(n, p, each, 0.5)[0])
    peer, overlaps = loop(n, p, solver, 3)
    seconds, summary = min((ours(n, p) for _ in range(3)), key=lambda run: run[0])
    print(
        f"({n}, {p}): {seconds * 1e6:.1f} µs, {solver} {peer * 1e6:,.0f} µs: "
        f"{peer / seconds:,.0f}× "
        f"(target {target}×); overlap {summary.estimate['overlap_mean']:.3f} and "
        f"{overlaps.mean():.3f}"
    )
