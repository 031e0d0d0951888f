import shutil
import subprocess

import numpy as np
import pytest
from helpers import STANDARD_ERRORS, row

from pcalab import simulate
from pcalab.kinds.component_count import rules

FACTORS = {"samples": 60, "dimension": 12, "covariance": {"factors": 3, "loading": 0.55}}
PSYCH = """
options(mc.cores = 1)
for (path in commandArgs(TRUE)) {
  x <- read.csv(path, header = FALSE)
  invisible(capture.output({
    horn <- psych::fa.parallel(x, fa = "pc", n.iter = 100, plot = FALSE, error.bars = FALSE)
    map <- psych::VSS(x, n = 6, rotate = "none", fm = "pc", plot = FALSE)$map
  }))
  r <- cor(x)
  cat(sum(horn$pc.values > 1), horn$ncomp, which.min(c(mean(r[lower.tri(r)]^2), map)) - 1, "\\n")
}
"""


def counts_and_samples(methods, **keys):
    samples = []

    def keep(X):
        samples.append(X)
        return 0

    frame = simulate("component_count", method=[*methods, keep], **keys).replicates
    return frame.pivot(index="replicate", columns="method", values="count")[methods], samples


def test_the_rules_agree_with_psych(tmp_path):
    has_psych = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(psych)"], capture_output=True).returncode
    )
    if not has_psych:
        pytest.skip("needs Rscript on PATH, with psych")
    ours, samples = counts_and_samples(["kaiser", "parallel", "map"], replicates=25, **FACTORS)
    paths = [tmp_path / f"{place}.csv" for place in range(len(samples))]
    for path, X in zip(paths, samples, strict=True):
        np.savetxt(path, X, delimiter=",")
    (tmp_path / "counts.R").write_text(PSYCH)
    output = subprocess.run(
        ["Rscript", tmp_path / "counts.R", *paths], capture_output=True, text=True, check=True
    )
    kaiser, parallel, velicer = np.loadtxt(output.stdout.splitlines()).T
    assert list(ours.kaiser) == list(kaiser) and list(ours["map"]) == list(velicer)
    assert ours.nunique().min() > 1
    # Its noise is drawn anew for each table, so it may differ where an eigenvalue is borderline.
    for count, theirs, X in zip(ours.parallel, parallel, samples, strict=True):
        if count != theirs:
            k = int(min(count, theirs))
            value = np.linalg.eigvalsh(np.corrcoef(X.T))[::-1][k]
            # The 95% point of 100 tables has a standard error of about 0.02 here.
            assert abs(value - rules._noise_eigenvalues(59, 12)[k]) < STANDARD_ERRORS * 0.02


def test_the_rules_agree_with_their_definitions():
    def velicer(X):
        R = np.corrcoef(X.T)
        scores = (X / X.std(axis=0)) @ np.linalg.eigh(R)[1][:, ::-1]
        designs = (np.column_stack([np.ones(60), scores[:, :k]]) for k in range(11))
        residuals = (X - design @ np.linalg.lstsq(design, X)[0] for design in designs)
        return np.argmin([np.sum(np.corrcoef(each.T) ** 2) for each in residuals])

    def stick(X):
        shares = np.linalg.eigvalsh(np.cov(X.T))[::-1] / np.cov(X.T).trace()
        return next(k for k in range(12) if shares[k] <= sum(1 / j for j in range(k + 1, 13)) / 12)

    def kaiser(X):
        return np.sum(np.linalg.eigvalsh(np.corrcoef(X.T)) > 1)

    ours, samples = counts_and_samples(["map", "broken_stick", "kaiser"], replicates=40, **FACTORS)
    assert ours.to_numpy().tolist() == [[velicer(X), stick(X), kaiser(X)] for X in samples]
    assert ours.nunique().min() > 1


def test_gavish_and_donohos_threshold():
    assert np.sqrt(rules._threshold(1)) == pytest.approx(2.858, abs=5e-4)
    for ratio in (0.05, 0.25, 0.7):
        cubic = 0.56 * ratio**3 - 0.95 * ratio**2 + 1.82 * ratio + 1.43
        # They give this approximation, and say that it is within 0.02.
        assert np.sqrt(rules._threshold(ratio)) == pytest.approx(cubic, abs=0.02)


@pytest.mark.parametrize(("n", "p"), [(200, 50), (50, 200)])
@pytest.mark.parametrize("method", ["parallel", "tracy_widom"])
def test_the_tests_raise_false_alarms_in_one_sample_of_twenty(method, n, p):
    found = row(simulate("component_count", samples=n, dimension=p, method=method), "correct_mean")
    assert found.components == 0
    assert abs(found.estimate - 0.95) < STANDARD_ERRORS * np.sqrt(0.05 * 0.95 / 1000)


def test_strong_components_are_counted_by_all_and_a_users_rule_joins_them():
    keys = {"samples": 300, "dimension": 12, "covariance": {"factors": 3, "loading": 0.9}}
    summary = simulate("component_count", replicates=40, **keys).summary
    right = summary.query("statistic == 'correct_mean'")
    assert len(right) == 7 and right.estimate.min() >= 0.95 - STANDARD_ERRORS * np.sqrt(0.0475 / 40)
    result = simulate("component_count", method=lambda eigenvalues: 5, replicates=2, **keys)
    assert result.replicates[["count", "error", "correct"]].to_numpy().tolist() == [[5, 2, 0]] * 2


@pytest.mark.parametrize(
    "keys",
    [
        {"samples": 2, "dimension": 2, "distribution": "rademacher"},
        {"samples": 3, "dimension": 9, "distribution": {"poisson": 0.05}},
        {"samples": 25, "dimension": 3, "distribution": {"poisson": 0.02}, "standardize": True},
        {"samples": 30, "covariance": {"eigenvalues": [2, 1, 0, 0]}},
    ],
)
def test_degenerate_samples_get_a_count(keys):
    counts = simulate("component_count", replicates=60, **keys).replicates
    assert len(counts) == 7 * 60 and counts["count"].between(0, counts.dimension).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"covariance": {"ar1": 0.5}}, "components: is missing"),
        ({"method": lambda X: 1.5}, "expected the number of components"),
        ({"method": "horn"}, "use 'kaiser', 'parallel'"),
    ],
)
def test_mistakes_are_explained(keys, message):
    with pytest.raises(ValueError, match=message):
        simulate("component_count", samples=20, dimension=4, **keys)
