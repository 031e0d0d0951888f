"""Prints the table in docs/methods.md: false alarms, and the coverage of ±1.96 errors."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np

from pcalab import simulate
from pcalab.report.agreement import agreement

# The first thousand were used for tuning.
SEEDS = range(10_000, 13_000)
LAWS = {"Gaussian": "gaussian", "Laplace": "laplace", "t(9)": {"student_t": 9}}
LAWS["multivariate t(5)"] = {"multivariate_t": 5}
SHOWN = ("squared_norm_mean", "squared_norm_variance", "norm_ratio")


def line(case):
    name, replicates = case
    keys = {"dimension": [1, 2, 10, 100], "distribution": LAWS[name], "replicates": replicates}
    alarms, covered = 0, defaultdict(list)
    for seed in SEEDS:
        rows = simulate("norm_concentration", seed=seed, cores=1, **keys)._tally.rows
        alarms += agreement(rows, defaultdict(str), "exact").beyond > 0
        for row in (each for found in rows.values() for each in found):
            if row.theory and row.theory.type == "exact" and row.estimate.error > 0:
                gap = abs(row.estimate.value - row.theory.value)
                covered[row.name].append(gap < 1.96 * row.estimate.error)
    shares = [f"{np.mean(covered[each]):.1%}" if covered[each] else "–" for each in SHOWN]
    return f"| {name} | {replicates:,} | {alarms} of {len(SEEDS):,} | {' | '.join(shares)} |"


if __name__ == "__main__":
    print(f"| Rows | Replicates | Pages that differ | Covered: `{'` | `'.join(SHOWN)}` |")
    print("|---|--:|--:|--:|--:|--:|")
    with ProcessPoolExecutor() as pool:
        print(*pool.map(line, product(LAWS, (100, 1000, 10_000))), sep="\n")
