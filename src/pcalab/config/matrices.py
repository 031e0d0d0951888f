"""Reads the matrices that a config names: covariances, and directions."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pcalab.core.fit import pca_from_covariance
from pcalab.tables.options import Options
from pcalab.tables.text import Readable, blaming

if TYPE_CHECKING:
    from pcalab.tables.matrix import Matrix

# Directions that were printed to two decimals are at right angles to about this.
MAX_COSINE = 0.02


def read_covariance(source: Readable, options: Options | None = None) -> "Matrix":
    from pcalab.tables.matrix import read_matrix  # loads PyArrow, which most runs can plan without

    with blaming(source):
        matrix = read_matrix(source, options)
        pca_from_covariance(matrix.values, 1, names=matrix.names)
    return matrix


def read_directions(source: Path) -> np.ndarray:
    """Unit columns. The file may hold them in rows, and may have names beside the numbers."""
    from pcalab.tables.formats import read_cells  # loads PyArrow

    with blaming(source):
        cells = read_cells(source, Options())
        values = cells.numbers[:, cells.counts()[0] > 0]
        if not values.size or not np.isfinite(values).all():
            raise ValueError("expected a direction in each column, with a number in every cell")
        values = values if len(values) >= values.shape[1] else values.T
        if not (lengths := np.linalg.norm(values, axis=0)).all():
            raise ValueError(f"direction {lengths.argmin() + 1} is all zeros")
        cosines = np.abs(np.triu((values / lengths).T @ (values / lengths), 1))
        if cosines.max() > MAX_COSINE:
            first, second = np.unravel_index(cosines.argmax(), cosines.shape)
            raise ValueError(
                f"directions must be at right angles, but {first + 1} and {second + 1} have a "
                f"cosine of {cosines.max():.2g}; a column of row numbers would count as one"
            )
    return values / lengths
