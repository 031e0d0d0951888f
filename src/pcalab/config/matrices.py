"""Reads a matrix and checks that it can be a covariance."""

from pathlib import Path
from typing import TYPE_CHECKING

from pcalab.core.fit import pca_from_covariance
from pcalab.tables.options import Options
from pcalab.tables.text import blaming

if TYPE_CHECKING:
    from pcalab.tables.matrix import Matrix


def read_covariance(source: Path | list[list[str]], options: Options | None = None) -> "Matrix":
    from pcalab.tables.matrix import read_matrix  # loads PyArrow, which most runs can plan without

    with blaming(source):
        matrix = read_matrix(source, options)
        pca_from_covariance(matrix.values, 1, names=matrix.names)
    return matrix
