"""How far can PCA on a sample be trusted?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcalab.analysis.assessment import assess
    from pcalab.core.angles import angle, principal_angles
    from pcalab.core.fit import pca, pca_from_covariance
    from pcalab.core.result import PCA
    from pcalab.study.api import simulate
    from pcalab.study.tables_api import analyze, read_table
    from pcalab.trust.planning import plan

__all__ = [
    "PCA",
    "analyze",
    "angle",
    "assess",
    "pca",
    "pca_from_covariance",
    "plan",
    "principal_angles",
    "read_table",
    "simulate",
]

# Loaded on first use: every workflow job imports this package, and most need little of it.
_MODULES = {
    "PCA": "core.result",
    "angle": "core.angles",
    "pca": "core.fit",
    "pca_from_covariance": "core.fit",
    "principal_angles": "core.angles",
    "assess": "analysis.assessment",
    "analyze": "study.tables_api",
    "plan": "trust.planning",
    "read_table": "study.tables_api",
    "simulate": "study.api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pcalab' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"pcalab.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
