"""Labels that tell the choices of a design apart. They are for readers, and seed nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import DISTRIBUTIONS, Sampler
from pcalab.sampling.functions import Function


def label_choices(parts: list[dict[str, list[Any]]]) -> None:
    """Gives each function its label, and no two covariances the same one."""
    for key in ("generate", "covariance", "distribution"):
        choices = list(dict.fromkeys(each for axes in parts for each in axes.get(key, ())))
        new: dict[Any, Any] = labelled(
            key, choices, [*DISTRIBUTIONS, "identity"] * (key != "generate")
        )
        if key == "distribution":
            new = {old: Sampler(drawing=function) for old, function in new.items()}
        uses = Counter(each.label for each in choices)
        for each in choices:
            if isinstance(each, Covariance) and uses[each.label] > 1:
                label = f"{each.label} #{each.key[:6]}"
                new[each] = replace(each, label=label, family=label)
        for axes in parts:
            if key in axes:
                axes[key] = [new.get(each, each) for each in axes[key]]


def labelled(key: str, choices: list[Any], reserved: list[str]) -> dict[Function, Function]:
    """Users' functions of one name are told apart by the options in which they differ."""
    families: dict[str, list[Function]] = defaultdict(list)
    for each in dict.fromkeys(choices):
        if isinstance(each, Function) and each.is_users:
            families[each.family].append(each)
    new: dict[Function, Function] = {}
    for name, family in families.items():
        labels = dict(zip(family, _labels(family), strict=True))
        codes = {each.code.digest for each in family}
        if name in reserved or len(codes) > 1 or len(set(labels.values())) < len(family):
            raise ValueError(
                f"{key}: the name {name!r} is taken; name each function, as in "
                "{function: ..., name: mine}"
            )
        new |= {each: replace(each, label=label) for each, label in labels.items()}
    return new


def _labels(family: list[Function]) -> Iterator[str]:
    options = sorted({option for each in family for option in each.options})
    varied = [key for key in options if len({repr(f.options.get(key, ...)) for f in family}) > 1]
    for each in family:
        shown = ", ".join(f"{key}={each.options[key]}" for key in varied if key in each.options)
        yield f"{each.family} ({shown})" if shown else each.family
