"""Prints the table in docs/calibration.md from the results of examples/calibration.yaml."""

from pathlib import Path

import pandas as pd

from pcalab.study.config import load_study

# A share of fewer intervals than this says too little.
FEWEST_INTERVALS = 100
STATISTICS = [
    "component",
    "true_eigenvalue",
    "statistic",
    "estimate",
    "mcse",
    "theory",
    "theory_type",
]


def by_setting(path):
    summary = pd.read_csv(path).query("~(component > 1)")
    setting = summary.drop(columns=STATISTICS).map(str).agg(" ".join, axis=1)
    found = summary.assign(setting=setting).pivot(
        index="setting", columns="statistic", values="estimate"
    )
    return found.join(summary.groupby(setting)[["replicates", "covariance"]].first())


def percent(*shares):
    return "–" if pd.isna(shares[0]) else "–".join(dict.fromkeys(f"{100 * s:.0f}" for s in shares))


def cells(found):
    real = found[found.covariance != "identity"]
    covered = found[found.intervals_mean * found.replicates >= FEWEST_INTERVALS]
    loaded = found[found.flagged_components_mean * found.replicates >= FEWEST_INTERVALS]
    return {
        "Wrong": percent(found.wrong_verdict_rate.max()),
        "PC1 stable": percent(real.power.min(), real.power.max()),
        "Count too high": percent(found.too_many_rate.max()),
        "Horn: too high": percent(found.horn_wrong_rate.max()),
        "Horn: keeps PC1": percent(real.horn_power.min(), real.horn_power.max()),
        "Coverage": percent(covered.coverage.min()),
        "Bootstrap's": percent(covered.bootstrap_coverage.min()),
        "Loadings' coverage": percent(loaded.loading_coverage.min()),
    }


study = load_study(Path("examples/calibration.yaml"))
results = {
    each.config.title: by_setting(study.output / each.name / "summary.csv")
    for each in study.entries
}
rows = {f"{title} ({len(found)})": cells(found) for title, found in results.items()}
headings = list(next(iter(rows.values())))
print(f"| Tables (settings) | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
for title, row in rows.items():
    print(f"| {title} | {' | '.join(row.values())} |")
