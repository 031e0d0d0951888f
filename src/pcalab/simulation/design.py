"""From a config's lists to its settings."""

import difflib
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from pcalab.config.populations import covariance_from
from pcalab.config.simulation import (
    AXES,
    MAX_DIMENSION,
    MAX_SAMPLES,
    MAX_SETTINGS,
    POPULATION,
    SimulationConfig,
)
from pcalab.sampling import engines
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import Sampler
from pcalab.sampling.functions import Call, Function, ReplicateFailure
from pcalab.sampling.sample import ROW_VALUES, VALUES
from pcalab.sampling.setting import REAL_FAULTS, Parameters, Setting
from pcalab.sampling.streams import as_key
from pcalab.simulation.experiment import Experiment
from pcalab.simulation.labels import label_choices, labelled

SIZES = ("samples", "dimension", "aspect_ratio")
# The columns that results have for themselves; and with them, the names of a replicate's values.
OWN_COLUMNS = (
    *("method", "generate", "engine", "replicate", "replicates", "standardize", "center"),
    *("component", "true_eigenvalue", "statistic", "at", "estimate", "mcse", "theory"),
    *("theory_type", "failures", "warnings", "function", "seconds_per_call"),
)
RESERVED = (*OWN_COLUMNS, *VALUES, "rng")

Axes = dict[str, list[Any]]


class Design:
    """`groups` has the settings in the order written; those of a group differ in their method."""

    def __init__(
        self, experiment: Experiment, config: SimulationConfig, seed: int, folder: Path
    ) -> None:
        self._experiment, self._config, self._seed, self._folder = experiment, config, seed, folder
        if not experiment.measure and not config.measure:
            raise ValueError("measure: is missing; name a function, as in measure: mine.py:loss")
        self._covariances: dict[str, Covariance] = {}
        outside = _axes(config, given_only=False)
        parts = [outside | _axes(entry, given_only=True) for entry in config.settings] or [outside]
        self.given = set().union(*(each.model_fields_set for each in (config, *config.settings)))
        self._methods = _methods(experiment, config)
        self._measures = list(product(*(each.choices for each in config.measure)))
        others = len(self._methods) * len(self._measures)
        if (count := others * sum(prod(map(len, axes.values())) for axes in parts)) > MAX_SETTINGS:
            raise ValueError(
                f"the lists make a grid of {count:,} settings; at most {MAX_SETTINGS:,} are allowed"
            )
        label_choices(parts)
        self._check_used(parts)
        groups = (
            self._group(dict(zip(axes, values, strict=True)), measures)
            for axes in parts
            for *values, measures in product(*axes.values(), self._measures)
        )
        self.groups = list(dict.fromkeys(groups))

    def _group(self, point: dict[str, Any], measures: tuple[Function, ...]) -> tuple[Setting, ...]:
        own = Parameters({key[1:]: point.pop(key) for key in list(point) if key.startswith(".")})
        engine = point.pop("engine")
        if "generate" in point:
            setting = self._generated(point, own, engine)
        else:
            setting = self._drawn(point, own)
        unstated = frozenset(AXES) - self.given - {*SIZES, *self._experiment.columns}
        setting = replace(setting, measures=measures, unstated=unstated)
        if not setting.generate:
            setting = self._experiment.prepare(self._with_engine(setting, engine))
        return tuple(replace(setting, method=method) for method in self._methods)

    def _generated(self, point: dict[str, Any], own: Parameters, engine: str) -> Setting:
        if replaced := [key for key in POPULATION if key in self.given]:
            raise ValueError(
                f"{replaced[0]}: does not go with generate, which draws the data itself; if that "
                "needs a value of this name, put it under parameters:"
            )
        if engine == "reduced":
            raise ValueError("engine: found reduced, but generate gives real samples; use auto")
        sizes = {key: point[key] for key in (*SIZES, "components") if key in point}
        if twice := sizes.keys() & own.keys():
            raise ValueError(f"{twice.pop()}: is given as a parameter too; keep one")
        n, p, ratio = map(sizes.get, SIZES)
        if ratio and (n or p):
            sizes = dict(zip(SIZES, _shape(n, p, ratio, None), strict=False)) | sizes
        kept = ("generate", "replicates", "standardize", "center")
        return Setting(**{key: point[key] for key in kept}, parameters=Parameters(sizes | own))

    def _drawn(self, point: dict[str, Any], own: Parameters) -> Setting:
        if taken := own.keys() & set(AXES) - (set(REAL_FAULTS) - point.keys()):
            raise ValueError(
                f"parameters: {taken.pop()} is a key of the experiment; move it out of parameters:"
            )
        n, p, ratio = map(point.pop, SIZES, [None] * 3)
        covariance = point.pop("covariance")
        if isinstance(covariance, Function):
            known = dict(zip(SIZES, (n, p, ratio), strict=True))
            if sum(map(bool, known.values())) > 1:
                n_and_p = _shape(n, p, ratio, None)
                known = dict(zip(SIZES, (*n_and_p, ratio or n_and_p[1] / n_and_p[0]), strict=True))
            keys = {
                key: point[key]
                for key in self.given & point.keys() - {"distribution", "replicates"}
            }
            covariance = self._called(
                covariance, keys | {k: v for k, v in known.items() if v} | own
            )
        covariance = replace(covariance, seed=self._seed)
        point.setdefault("components", 0)
        if "samples" in type(self._config).model_fields:
            n, p = _shape(n, p, ratio, covariance.fixed_dimension)
        else:
            n, p, point["center"] = 1, p or covariance.fixed_dimension, False
            if not p:
                raise ValueError("dimension: is missing; give one or several, as in [2, 10, 100]")
        setting = Setting(
            **point,
            samples=n,
            dimension=p,
            aspect_ratio=ratio or p / n,
            covariance=covariance,
            parameters=own,
        )
        if setting.components > setting.rank:
            raise ValueError(
                f"components: found {setting.components}, but {n} samples of {p} variables have "
                f"only {setting.rank}"
            )
        setting.check()
        return setting

    def _called(self, function: Function, keys: dict[str, Any]) -> Covariance:
        """Once for each set of values that it names."""
        arguments = function.arguments(keys, {})
        if (known := f"{function.label} {arguments}") not in self._covariances:
            try:
                key = f"{self._seed} {function.key} {as_key(arguments)}"
                returned = Call(function, "covariance", keys, {})({}, key)
            except (Exception, SystemExit) as error:
                problem = ReplicateFailure("covariance", error)
                raise ValueError(f"covariance: {function.label}: {problem.brief}") from None
            try:
                covariance = covariance_from(returned, self._folder)
            except ValueError as error:
                raise ValueError(f"covariance: {function.label}: {error}") from None
            named = {name: getattr(function, name) for name in ("label", "family", "options")}
            self._covariances[known] = replace(covariance, **named, from_function=True)
        return self._covariances[known]

    def _with_engine(self, setting: Setting, asked: str) -> Setting:
        obstacle = self._why_rows_are_needed(setting)
        if asked == "reduced" and obstacle:
            raise ValueError(f"engine: found reduced, but {obstacle}; use auto")
        if asked != "dense" and not obstacle:
            setting = replace(setting, engine="reduced")
        elif setting.samples * setting.dimension > engines.MAX_CELLS:
            raise ValueError(
                f"samples × dimension: found {setting.samples:,} × {setting.dimension:,}, but the "
                f"dense engine draws at most {engines.MAX_CELLS:,} numbers a sample; "
                + (f"it is used as {obstacle}" if obstacle else "use engine: auto")
            )
        if any("eigenvalues" in each.wants for each in self._functions(setting)):
            check_whole_spectrum(setting)
        return setting

    def _why_rows_are_needed(self, setting: Setting) -> str:
        if self._experiment.takes_rows:
            return "this kind always draws real samples"
        # A built-in method gives an estimate of full size only from real rows.
        from_rows = {*ROW_VALUES, *("estimate" for m in self._methods if m and not m.is_users)}
        for function in self._functions(setting):
            if named := sorted(from_rows & function.wants.keys()):
                return f"{function.label} takes {named[0]}, which needs real samples"
        if engines.reduced_engine(setting):
            return ""
        return (
            "the reduced engine needs independent, unscaled Gaussian rows with identity or spikes, "
            "or far more samples than dimensions"
        )

    def _functions(self, setting: Setting) -> list[Function]:
        return [each for each in (*self._methods, *setting.measures) if each]

    def _check_used(self, parts: list[Axes]) -> None:
        config = self._config
        choices = [each for axes in parts for values in axes.values() for each in values]
        functions = [each.function if isinstance(each, Sampler) else each for each in choices]
        functions += [*self._methods, *(each for some in self._measures for each in some)]
        functions += config.theory.choices if config.theory else []
        named = {name for each in functions if isinstance(each, Function) for name in each.wants}
        for axes in parts:
            sizes = [key for key in (*SIZES, "components") if key in axes and "generate" in axes]
            if "aspect_ratio" in sizes and named & set(SIZES):
                sizes = [key for key in sizes if key not in SIZES]  # each may follow from others
            for name in [*sizes, *(key[1:] for key in axes if key.startswith("."))]:
                if name in RESERVED:
                    raise ValueError(f"parameters: the name {name!r} is taken; choose another")
                if name not in named:
                    close = difflib.get_close_matches(name, {*named, *AXES} - {name}, n=1)
                    raise ValueError(
                        f"{name}: no function names it, so it would change nothing. "
                        + (f"Did you mean {close[0]!r}? " if close else "")
                        + f"The functions name: {', '.join(sorted(named)) or 'nothing'}"
                    )


def check_whole_spectrum(setting: Setting) -> None:
    if setting.rank > engines.MAX_RANK:
        raise ValueError(
            f"samples and dimension: found {setting.samples:,} and {setting.dimension:,}, but for "
            f"a whole spectrum one of them must be at most {engines.MAX_RANK:,}"
        )


def _axes(config: SimulationConfig, given_only: bool) -> Axes:
    """By key. A parameter's name has a dot in front, as it may be that of a key."""
    keys = config.model_fields_set if given_only else type(config).model_fields
    axes = {key: _choices(getattr(config, key)) for key in AXES if key in keys}
    own = {f".{name}": values for name, values in config.parameters.items()}
    return {key: values for key, values in axes.items() if values} | own


def _choices(written: list[Any]) -> list[Any]:
    return [each for value in written for each in getattr(value, "choices", [value])]


def _methods(experiment: Experiment, config: SimulationConfig) -> list[Function | None]:
    built_in = {each.label: each for each in experiment.methods}
    written = _choices(getattr(config, "method", []))
    chosen = [built_in[each] if isinstance(each, str) else each for each in written]
    labels = labelled("method", chosen, list(built_in))
    return list(dict.fromkeys(labels.get(each, each) for each in chosen)) or [None]


def _shape(n: int | None, p: int | None, ratio: float | None, fixed: int | None) -> tuple[int, int]:
    if n and p and ratio:
        raise ValueError("samples, dimension and aspect_ratio are all given; give two of them")
    if n and ratio:
        p = round(n * ratio)
    p = fixed if p is None else p
    if p is not None and ratio and not n:
        n = round(p / ratio)
    if n is None or p is None:
        raise ValueError(
            "give two of samples, dimension and aspect_ratio, as in samples: 100 and dimension: 20"
        )
    if not (2 <= n <= MAX_SAMPLES and 1 <= p <= MAX_DIMENSION):
        raise ValueError(
            f"aspect_ratio: {ratio:g} (dimension / samples) gives {n:,} samples in {p:,} "
            f"dimensions; allowed are 2 to {MAX_SAMPLES:,} and 1 to {MAX_DIMENSION:,}"
        )
    return n, p
