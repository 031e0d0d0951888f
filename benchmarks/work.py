"""The timed work in Python, ours and the peers': python -m benchmarks.work FUNCTION KEYS."""

import json
import sys
import time

import numpy as np

EXACT_SOLVERS = ("covariance_eigh", "arpack", "full")


def best_of(work, seconds=1.0, clock=time.perf_counter):
    """The shortest of two or more runs, of which the first pays for imports."""
    times, start = [], time.perf_counter()
    while len(times) < 2 or time.perf_counter() - start < seconds:
        before = clock()
        answer = work()
        times.append(clock() - before)
    return min(times), answer


def looped(replicate, seconds=1.5):
    """The median time, so that a slow moment of the machine does not count against a peer."""
    values, times, start = [], [], time.perf_counter()
    while len(values) < 12 or time.perf_counter() - start < seconds:
        before = time.perf_counter()
        values.append(replicate())
        times.append(time.perf_counter() - before)
    return {
        "seconds": np.median(times),
        "answer": np.mean(values),
        "error": np.std(values, ddof=1) / len(values) ** 0.5,
    }


def fastest_solver(work, n, p, k):
    """scikit-learn's default turns to a randomised solver on large tables, and is then wrong."""
    slow = {
        "covariance_eigh": p > 1500,
        "arpack": k is None,
        "full": min(n, p) > 500 or (n > 10 * p and n > 5000),
    }
    return min(
        (each for each in EXACT_SOLVERS if not slow[each]),
        key=lambda each: best_of(lambda: work(each), 0.3)[0],
    )


def simulate(statistic, **keys):
    import pcalab

    seconds, result = best_of(lambda: pcalab.simulate(**keys))
    found = result.summary[result.summary.statistic == statistic].iloc[0]
    return {"seconds": seconds / keys["replicates"], "answer": found.estimate, "error": found.mcse}


def ledoit_wolf(n, p):
    from examples import papers

    return simulate(
        "loss_difference",
        kind="custom",
        samples=n,
        dimension=p,
        center=False,
        covariance={"function": papers.lognormal, "dispersion": 0.5},
        method=[papers.sample, papers.shrunk],
        measure=papers.loss,
        replicates=5000,
    )


def ledoit_wolf_loop(n, p):
    """The same functions, with a diagonal covariance, which costs less to draw from."""
    from types import SimpleNamespace

    from examples import papers

    rng, values = np.random.default_rng(1), papers.lognormal(p, 0.5)
    root, truth = np.sqrt(values), SimpleNamespace(covariance=np.diag(values))

    def replicate():
        X = rng.standard_normal((n, p)) * root
        return papers.loss(papers.shrunk(X), truth) - papers.loss(papers.sample(X), truth)

    return looped(replicate) | {"name": "a bare NumPy loop"}


def idle_functions():
    X = np.zeros((40, 20))
    functions = {"generate": lambda rng: X, "method": lambda X, rng: X}
    functions["measure"] = lambda estimate, rng: {"none": 0.0}
    return simulate("none_mean", kind="custom", replicates=20_000, **functions)


def idle_methods(n, p, methods):
    functions = {"method": {"function": lambda X, k: X[0, 0], "k": list(range(methods))}}
    functions["measure"] = lambda estimate: {"corner": estimate}
    return simulate(
        "corner_mean", kind="custom", samples=n, dimension=p, replicates=500, **functions
    )


def own_measure(n, p):
    def share(eigenvalues):
        return eigenvalues[0] / eigenvalues.sum()

    return simulate(
        "share_mean", kind="custom", samples=n, dimension=p, measure=share, replicates=5000
    )


def eigenvalue_loop(n, p):
    rng = np.random.Generator(np.random.SFC64(1))

    def replicate():
        # One row fewer has the law of a centred sample, and needs no centring.
        X = rng.standard_normal((n - 1, p))
        values = np.linalg.eigvalsh(X @ X.T if n <= p else X.T @ X)
        return values[-1] / values.sum()

    return looped(replicate) | {"name": "a NumPy loop"}


def scikit_learn_loop(n, p, spikes=(), uniform=False, ar1=0):
    from sklearn.decomposition import PCA

    rng, k = np.random.default_rng(1), len(spikes) or 1
    root = (
        np.linalg.cholesky(ar1 ** np.abs(np.subtract.outer(range(p), range(p)))).T if ar1 else None
    )

    def replicate(solver):
        sample = rng.uniform(-(3**0.5), 3**0.5, (n, p)) if uniform else rng.standard_normal((n, p))
        sample[:, : len(spikes)] *= np.sqrt(spikes)
        return (
            PCA(k, svd_solver=solver, copy=False)
            .fit(sample @ root if ar1 else sample)
            .explained_variance_[0]
        )

    solver = fastest_solver(replicate, n, p, k)
    return looped(lambda: replicate(solver)) | {"name": f"scikit-learn {solver}"}


def scikit_rmt(n, p):
    from skrmt.ensemble.wishart_ensemble import WishartEnsemble

    # The non-zero eigenvalues are the same with the two sizes swapped, and the matrix is smaller.
    small, large = sorted((n - 1, p))

    def largest(tridiagonal):
        return WishartEnsemble(1, small, large, tridiagonal).eigvals().max() / (n - 1)

    found = min(
        (looped(lambda form=form: largest(form), 0.7) for form in (True, False)),
        key=lambda each: each["seconds"],
    )
    return found | {"name": "scikit-rmt"}


def generator_alone(d, replicates):
    rng, buffer = np.random.default_rng(), np.empty(50_000)
    seconds, _ = best_of(
        lambda: [rng.standard_normal(out=buffer) for _ in range(d * replicates // len(buffer))]
    )
    return {"seconds": seconds / replicates, "name": "NumPy's generator alone"}


def one_liner(d, replicates):
    rng = np.random.default_rng()
    seconds, norms = best_of(lambda: np.linalg.norm(rng.standard_normal((replicates, d)), axis=1))
    return {
        "seconds": seconds / replicates,
        "answer": norms.mean(),
        "error": norms.std() / replicates**0.5,
        "name": "NumPy one-liner",
    }


def table(n, p, factors=12):
    """Unit noise and some factors of falling strength."""
    rng = np.random.default_rng(0)
    values = rng.standard_normal((n, p))
    loadings = rng.standard_normal((factors, p)) * np.geomspace(1, 0.2, factors)[:, None]
    for rows in np.array_split(values, 1 + n * p // 10**6):
        rows += rng.standard_normal((len(rows), factors)) @ loadings
    return values


def pca(n, p, k, factors):
    import pcalab

    values = table(n, p, factors)
    seconds, fit = best_of(lambda: pcalab.pca(values, k))
    return {"seconds": seconds, "answer": fit.variances[:10].sum()}


def scikit_learn_pca(n, p, k, factors):
    from sklearn.decomposition import PCA

    values = table(n, p, factors)
    solver = fastest_solver(lambda each: PCA(k, svd_solver=each).fit(values), n, p, k)
    seconds, fit = best_of(lambda: PCA(k, svd_solver=solver).fit(values))
    return {
        "seconds": seconds,
        "answer": fit.explained_variance_[:10].sum(),
        "name": f"scikit-learn {solver}",
    }


def save_table(path, n, p, factors=3):
    import pyarrow as pa
    import pyarrow.csv

    values = table(n, p, factors)
    if path.endswith(".npy"):
        np.save(path, values)
    elif n > p:
        pyarrow.csv.write_csv(
            pa.table(list(values.round(4).T.copy()), names=[f"v{k}" for k in range(p)]), path
        )
    else:
        np.savetxt(
            path, values, "%.4f", ",", header=",".join(f"v{k}" for k in range(p)), comments=""
        )
    return {"seconds": 0}


def assess(path):
    import pcalab

    values = pcalab.read_table(path)
    seconds, found = best_of(lambda: pcalab.assess(values, standardize=True).components)
    return {"seconds": seconds, "answer": int(found.verdict.isin(["direction", "subspace"]).sum())}


def loading_intervals(n, p, whole):
    """For the first component, given the verdicts; or else the whole analysis, from the array."""
    import pcalab
    from pcalab.trust import loadings
    from pcalab.trust.dependence import Dependence
    from pcalab.trust.judging import Evidence

    values = table(n, p, 1)
    if whole:
        return {"seconds": best_of(lambda: pcalab.analyze(values).loading_intervals)[0]}
    evidence = Evidence.of_table(values, True, Dependence(in_sequence=True))
    shown = pcalab.pca(values, 1, standardize=True).loadings
    return {"seconds": best_of(lambda: loadings.loading_intervals(evidence, range(1), shown))[0]}


def bootstrap_loadings(n, p):
    """200 resamples of the first component alone, each through the smaller of two matrices."""
    from scipy.linalg import eigh

    values, rng = table(n, p, 1), np.random.default_rng(0)

    def first(rows):
        z = rows - rows.mean(axis=0)
        z /= np.sqrt(np.einsum("ij,ij->j", z, z))
        top = [min(n, p) - 1] * 2
        variance, vector = eigh(
            z.T @ z if n > p else z @ z.T, subset_by_index=top, check_finite=False
        )
        return (vector * np.sqrt(variance) if n > p else z.T @ vector)[:, 0]

    def intervals():
        drawn = np.array([first(values[rng.integers(n, size=n)]) for _ in range(200)])
        return np.quantile(drawn * np.sign(drawn @ first(values))[:, None], [0.025, 0.975], axis=0)

    return {"seconds": best_of(intervals)[0], "name": "NumPy bootstrap"}


def save_survey(path, n, p):
    """As people save tables: labels, dates, a category, ratings and some gaps."""
    import pandas as pd

    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(1, 8, (n, p)), dtype="Int8").add_prefix("q")
    frame = frame.mask(rng.random((n, p)) < 0.1 / p).add_prefix("r", axis=0)
    frame = frame.assign(
        day=pd.date_range("2000", periods=n, freq="h"), group=rng.choice(["a", "b"], n)
    )
    frame.to_csv(path, na_rep="NA")
    return {"seconds": 0}


def read(path, peer=False):
    """In CPU time, since pandas reads on several threads."""
    import pandas as pd

    import pcalab

    # Each table is let go before the next is read, so that the peak of memory is that of one.
    reader = pd.read_csv if peer else pcalab.read_table
    seconds, _ = best_of(lambda: len(reader(path)), 5, time.process_time)
    frame = reader(path).select_dtypes("number")
    rows = (frame[start : start + 10_000].dropna() for start in range(0, len(frame), 10_000))
    answer = sum(float(np.abs(each.to_numpy(float)).sum()) for each in rows)
    return {"seconds": seconds, "answer": answer, "name": "pandas.read_csv"}


def plan(**keys):
    import pcalab

    return {"seconds": best_of(lambda: pcalab.plan(**keys))[0]}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
