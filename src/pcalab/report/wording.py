"""What pages call the columns of a simulation, and their values."""

import re
from math import inf
from typing import Any

from pcalab.report.text import number
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import DISTRIBUTIONS, Distribution

# For each key: what an axis calls it, and what a heading or a label does.
NAMES = {
    "samples": ("Sample size n", "n"),
    "dimension": ("Dimension p", "p"),
    "aspect_ratio": ("Variables per sample, p/n", "p/n"),
    "autocorrelation": ("Correlation of each row with the last", "row correlation"),
    "outliers": ("Number of outlying rows", "outliers"),
    "column_scales": ("Scale of the first column", "column scales"),
    "drift": ("Share of the variance that drifts", "drift"),
    "volatility": ("Response of the variance to a shock", "volatility"),
    "groups": ("Number of groups", "groups"),
    "gaps": ("Share of gaps", "gaps"),
    "components": ("Number of components", "components"),
    "component": ("Component", "component"),
    "true_eigenvalue": ("True eigenvalue", "true eigenvalue"),
    "at": ("Level", "level"),
    "ar1": ("AR(1) correlation", "AR(1)"),
    "equicorrelation": ("Correlation of all pairs", "equicorrelation"),
    "power_law": ("Power of the eigenvalues' decay", "power"),
    "support": ("Variables that carry the spikes", "support"),
    "factors": ("Number of factors", "factors"),
    "loading": ("Loading", "loading"),
    **{
        name: (law.parameter_title, law.parameter_title.lower())
        for name, law in DISTRIBUTIONS.items()
        if law.bounds
    },
}
# The values that have words of their own.
PHRASES: dict[tuple[str, Any], str] = {
    ("autocorrelation", 0): "independent rows",
    ("outliers", 0): "no outliers",
    ("outliers", 1): "1 outlier",
    ("column_scales", 1): "equal scales",
    ("drift", 0): "no drift",
    ("volatility", 0): "steady variance",
    ("groups", 0): "no groups",
    ("gaps", 0): "no gaps",
    ("standardize", True): "standardised",
    ("standardize", False): "unscaled",
    ("center", True): "mean estimated",
    ("center", False): "mean known",
}
PATTERNS = {
    "autocorrelation": "row correlation {}",
    "outliers": "{} outliers",
    "column_scales": "scales 1 to {}",
    "component": "component {}",
    "replicates": "{} replicates",
    "engine": "{} engine",
    "directions": "{} directions",
}


def names(key: str) -> tuple[str, str]:
    """For an axis, and for a heading."""
    if ranked := re.fullmatch(r"(spike|eigenvalue)_(\d+)", key):
        return (
            f"True eigenvalue of {ranked[1].replace('eigenvalue', 'component')} {ranked[2]}",
            key.replace("_", " "),
        )
    return NAMES.get(key, (key.replace("_", " "),) * 2)


def written(value: Any, digits: int) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if value in (inf, -inf):
        return "∞" if value > 0 else "−∞"
    return "none" if value is None else value if isinstance(value, str) else number(value, digits)


def choice(chosen: Any, whole: bool = True) -> str:
    """A covariance, a distribution or a function; or its family alone."""
    if isinstance(chosen, Covariance) and not chosen.from_function:
        if chosen.form in ("matrix", "table"):
            return chosen.label.replace(":", "", 1)
        name = re.sub(r"[\[\]:]", "", chosen.label) if whole else chosen.form
        name = name.replace("power_law", "power law").replace("ar1", "AR(1)")
        return name.replace("spikes", "spike") if chosen.values.size == 1 else name
    if isinstance(chosen, Distribution) and not chosen.function:
        plain = chosen.parameter is None or not whole
        return chosen.title if plain else f"{chosen.title}({number(chosen.parameter or 0, 12)})"
    return chosen.label if whole else chosen.family
