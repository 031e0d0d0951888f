"""Prints the table in docs/calibration.md from the results of examples/calibration.yaml."""

from pathlib import Path

import pandas as pd

FAULTS = {"autocorrelation": 0, "outliers": 0, "column_scales": 1}
COLUMNS = {
    "wrong_verdict_rate": "Wrong",
    "horn_wrong_rate": "Horn wrong",
    "power": "PC1 stable",
    "all_noise_rate": "All noise",
    "coverage": "Coverage",
    "bootstrap_coverage": "Bootstrap coverage",
    "overlap_error": "Overlap error",
    "bootstrap_overlap_error": "Bootstrap overlap error",
}
FEWEST_INTERVALS = 30


def scenario(row):
    faults = [
        f"{name} {row[name]:g}" for name, plain in FAULTS.items() if row.get(name, plain) != plain
    ]
    laws = [row.distribution] * (row.distribution != "gaussian")
    population = ", ".join([row.covariance, *laws, *faults]).replace(":", "")
    return f"{row.samples}×{row.dimension} | {population}"


def cell(found, statistic):
    few = found.estimate["intervals_mean"] * found.replicates.iloc[0] < FEWEST_INTERVALS
    value = found.estimate[statistic]
    if pd.isna(value) or (few and ("coverage" in statistic or "error" in statistic)):
        return "–"
    return f"{value:+z.2f}".replace("0.", ".") if "error" in statistic else f"{100 * value:.0f}"


print(f"| n×p | Population | {' | '.join(COLUMNS.values())} |\n|---|---|{'--:|' * len(COLUMNS)}")
for path in sorted(Path("results-calibration").glob("*/summary.csv")):
    summary = pd.read_csv(path).query("~(component > 1)")
    for name, rows in summary.groupby(summary.apply(scenario, axis=1), sort=False):
        both = [found.set_index("statistic") for _, found in rows.groupby("standardize")]
        print(
            f"| {name} | "
            f"{' | '.join('/'.join(cell(found, each) for found in both) for each in COLUMNS)} |"
        )
