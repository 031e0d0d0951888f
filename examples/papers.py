"""The functions of papers.yaml. Each is given the values that its parameters name."""

import numpy as np
from scipy import optimize, special

# Johnstone (2001)


def largest(eigenvalues, samples, dimension):
    """The largest eigenvalue, with Johnstone's centring and scaling."""
    a, b = np.sqrt(samples - 1), np.sqrt(dimension)
    return (samples * eigenvalues[0] - (a + b) ** 2) / ((a + b) * (1 / a + 1 / b) ** (1 / 3))


def tracy_widom():
    return {"largest_cdf": {-3.90: 0.01, -1.91: 0.30, -1.27: 0.50, 0.45: 0.90, 0.98: 0.95}}


# Ledoit and Wolf (2004)


def lognormal(dimension, dispersion):
    """Eigenvalues at the quantiles of a log-normal law, with mean 1 and this variance."""
    normal = special.ndtri((np.arange(dimension) + 0.5) / dimension)

    def values(spread):
        return dimension * special.softmax(spread * normal)

    return values(optimize.brentq(lambda spread: values(spread).var() - dispersion, 0, 9))


def sample(X):
    return X.T @ X / len(X)


def shrunk(X):
    """The sample covariance, pulled towards a multiple of the identity."""
    (n, p), S = X.shape, sample(X)
    mean, size, lengths = S.trace() / p, np.vdot(S, S), np.einsum("ij,ij->i", X, X)
    weight = min(1, (lengths @ lengths / n - size) / n / (size - p * mean**2))
    S *= 1 - weight
    S.flat[:: p + 1] += weight * mean
    return S


def loss(estimate, truth):
    """The sum of the squared errors of all covariances, over the dimension."""
    gap = estimate - truth.covariance
    return np.vdot(gap, gap) / len(gap)


def risk(method, samples, dimension, dispersion):
    return {"loss_mean": (1 + dispersion + dimension) / samples} if method == "sample" else {}


# Ledoit and Wolf (2002)


def rejection(eigenvalues, samples, dimension):
    """John's test of sphericity, at 5%."""
    unevenness = dimension * np.sum(eigenvalues**2) / np.sum(eigenvalues) ** 2 - 1
    freedom = dimension * (dimension + 1) / 2 - 1
    return special.chdtrc(freedom, samples * dimension * unevenness / 2) < 0.05


def nominal():
    return {"rejection_mean": 0.05}


# Lee, Zou and Wright (2010)


def two_spikes(aspect_ratio):
    return {"spikes": np.array([4, 2]) * (1 + np.sqrt(aspect_ratio))}


def shrinkage(X, X_new, directions):
    """The size of new rows' scores, over that of the fitted ones."""
    return (X_new @ directions[:, :2]).std(axis=0) / (X @ directions[:, :2]).std(axis=0)


def shrinkage_limit(truth, aspect_ratio):
    spikes = truth.eigenvalues[:2]
    return {"shrinkage_mean": (spikes - 1) / (spikes + aspect_ratio - 1)}


# Gavish and Donoho (2014)


def planted(size, strength, rng):
    """A square matrix of rank one, in Gaussian noise of variance 1 / size."""
    truth = np.zeros((size, size))
    truth[0, 0] = strength  # Gaussian noise looks the same in every direction
    return {"X": truth + rng.standard_normal((size, size)) / np.sqrt(size), "truth": truth}


def threshold(X, cut):
    """The matrix rebuilt from its singular values above the cut."""
    squares, vectors = np.linalg.eigh(X.T @ X)
    kept = vectors[:, squares > cut**2]
    return X @ kept @ kept.T


def squared_error(estimate, truth):
    return np.sum((estimate - truth) ** 2)


def error_limit(strength, cut):
    is_kept = strength > 1 and strength + 1 / strength >= cut
    return {"squared_error_mean": 2 + 3 / strength**2 if is_kept else strength**2}


# Guadagnoli and Velicer (1988)


def varimax(loadings):
    turn = np.eye(loadings.shape[1])
    for _ in range(30):
        now = loadings @ turn
        left, _, right = np.linalg.svd(loadings.T @ (now**3 - now * np.mean(now**2, axis=0)))
        turn = left @ right
    return loadings @ turn


def discrepancy(eigenvalues, directions, truth, factors):
    """The mean square gap between the rotated loadings and the population's."""
    found = varimax(directions[:, :factors] * np.sqrt(eigenvalues[:factors]))
    true = truth.directions[:, :factors] * np.sqrt(truth.eigenvalues[:factors])
    agreement = true.T @ found
    rows, columns = optimize.linear_sum_assignment(np.abs(agreement), maximize=True)
    return np.mean((found[:, columns] * np.sign(agreement[rows, columns]) - true) ** 2)


# Johnstone and Lu (2009)


def screened(X, components, rng, kept):
    """PCA of the variables of most variance."""
    chosen = np.argsort(X.var(axis=0))[-kept:]
    directions = np.zeros((X.shape[1], components))
    directions[chosen] = np.linalg.eigh(np.cov(X[:, chosen].T))[1][:, ::-1][:, :components]
    return directions


# Principal component regression


def regression(samples, dimension, noise, rng):
    """The response follows the first five of the variables, whose variances fall as 1/k."""
    X, X_test = rng.standard_normal((2, samples, dimension)) / np.sqrt(np.arange(1, dimension + 1))
    y, y_test = (rows[:, :5].sum(axis=1) + rng.normal(0, noise, samples) for rows in (X, X_test))
    return {"X": X, "y": y, "X_test": X_test, "y_test": y_test}


def pcr(X, y, X_test, directions, kept):
    """Least squares on the scores of the components that are kept."""
    mean, basis = X.mean(axis=0), directions[:, :kept]
    scores = (X - mean) @ basis
    return y.mean() + (X_test - mean) @ basis @ (y @ scores / np.sum(scores**2, axis=0))


def test_error(estimate, y_test):
    return np.mean((estimate - y_test) ** 2)
