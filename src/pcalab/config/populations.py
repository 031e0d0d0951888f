"""The `covariance` and `distribution` keys."""

from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pcalab.config.keys import (
    Axis,
    AxisOf,
    Config,
    FilePath,
    Number,
    Whole,
    as_lists,
    spelt,
    suggestion,
)
from pcalab.config.matrices import read_covariance
from pcalab.core.fit import pca_from_covariance
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import KURTOSIS, Distribution
from pcalab.tables.options import MAX_MATRIX_VARIABLES

Spikes = Annotated[
    list[Annotated[Number, Field(ge=1, le=1e8)]], Field(min_length=1, max_length=100)
]
Eigenvalues = Annotated[list[Annotated[Number, Field(ge=0, le=1e30)]], Field(min_length=1)]
Row = Annotated[
    list[Annotated[Number, Field(ge=-1e30, le=1e30)]], Field(max_length=MAX_MATRIX_VARIABLES)
]
Rows = Annotated[
    list[Row], Field(min_length=1, max_length=MAX_MATRIX_VARIABLES), BeforeValidator(as_lists)
]
Freedom = Annotated[Number, Field(gt=2, le=1e6)]

EXAMPLES = {
    "spikes": "[10, 5]",
    "eigenvalues": "[4, 2, 1]",
    "ar1": "0.9",
    "equicorrelation": "0.3",
    "power_law": "1.0",
    "matrix": "[[2, 1], [1, 2]]",
    "file": "cov.csv",
    "student_t": "5",
    "multivariate_t": "5",
    "poisson": "5",
}


class _OneForm(Config):
    """A plain word, or a mapping with one form and its parameter."""

    @property
    def form(self) -> str:
        return min(self.model_fields_set - {"support"})

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if len(forms := sorted(self.model_fields_set - {"support"})) != 1:
            raise ValueError(
                f"found {' and '.join(forms) or 'no form'}; give exactly one, "
                "and put several in a list: [{...}, {...}]"
            )
        return self

    @classmethod
    def _from_word(cls, given: Any, words: list[str]) -> Any:
        if isinstance(given, dict):
            return given
        if isinstance(given, list):
            raise ValueError(
                "found a list in a list; a matrix is written {matrix: [[2, 1], [1, 2]]}"
            )
        word, forms = spelt(given), [form for form in cls.model_fields if form in EXAMPLES]
        if word in words:
            return {"name": word}
        if word in forms:
            raise ValueError(f"{word} needs a value, as in {{{word}: {EXAMPLES[word]}}}")
        choices = words + [f"{{{form}: {EXAMPLES[form]}}}" for form in forms]
        raise ValueError(f"found {str(given)[:40]!r}; {suggestion(word, choices)}")


class CovarianceConfig(_OneForm):
    short_schema: ClassVar = {"const": "identity"}

    name: Literal["identity"] = "identity"
    spikes: Annotated[list[Spikes], AxisOf(1)] = []
    support: Axis[Annotated[Whole, Field(ge=1)]] = []
    eigenvalues: Annotated[list[Eigenvalues], AxisOf(1)] = []
    ar1: Axis[Annotated[Number, Field(ge=-0.9999, le=0.9999)]] = []
    equicorrelation: Axis[Annotated[Number, Field(gt=-1, lt=1)]] = []
    power_law: Axis[Annotated[Number, Field(ge=0, le=10)]] = []
    matrix: Annotated[list[Rows], AxisOf(2)] = []
    file: Axis[FilePath] = []

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return cls._from_word(given, ["identity"])

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.support and self.form != "spikes":
            raise ValueError("support goes with spikes only, as in {spikes: [5], support: 10}")
        if self.support and min(self.support) < (most := max(map(len, self.spikes))):
            raise ValueError(f"support: found {min(self.support)}; {most} spikes need {most}")
        if not all(map(any, self.eigenvalues)):
            raise ValueError("eigenvalues: all are zero; at least one must be positive")
        for rows in self.matrix:
            pca_from_covariance(rows, 1)
        self.choices  # noqa: B018 (reads the files, so that their faults are reported here)
        return self

    @cached_property
    def choices(self) -> list[Covariance]:
        if self.form == "name":
            return [Covariance.of("identity")]
        if self.form == "file":
            return [self._from_file(path) for path in self.file]
        supports: list[int | None] = list(self.support) or [None]
        pairs = product(getattr(self, self.form), supports)
        return [Covariance.of(self.form, value, support) for value, support in pairs]

    def _from_file(self, path: Path) -> Covariance:
        return Covariance.of("matrix", read_covariance(path).values, file=path.name)


class DistributionConfig(_OneForm):
    short_schema: ClassVar = {"enum": list(KURTOSIS)}

    name: Literal["gaussian", "uniform", "rademacher", "laplace"] = "gaussian"
    student_t: Axis[Freedom] = []
    multivariate_t: Axis[Freedom] = []
    poisson: Axis[Annotated[Number, Field(ge=0.01, le=1e6)]] = []

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return cls._from_word("gaussian" if spelt(given) == "normal" else given, list(KURTOSIS))

    @property
    def choices(self) -> list[Distribution]:
        if self.form == "name":
            return [Distribution(self.name)]
        if self.form == "poisson":
            return [Distribution("poisson", mean=mean) for mean in self.poisson]
        return [Distribution(self.form, freedom) for freedom in getattr(self, self.form)]
