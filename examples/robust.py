"""A robust estimator, and data that calls for one."""

import numpy as np

import pcalab


def winsorised(X, components, rng, share=0.5):
    """PCA after pulling the furthest `share` of the rows in, to the distance of the rest."""
    offsets = X - np.median(X, axis=0)
    lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
    limit = np.quantile(lengths, 1 - share)
    return pcalab.pca(offsets * (limit / np.maximum(lengths, limit)), components).directions


def contaminated(samples, dimension, rng, share=0.05, factor=5):
    """Gaussian rows, a few of them `factor` times too large; scaled to identity covariance."""
    sizes = np.where(rng.random((samples, 1)) < share, factor, 1)
    return rng.standard_normal((samples, dimension)) * sizes / np.sqrt(1 + share * (factor**2 - 1))
