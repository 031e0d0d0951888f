"""Loads and validates a study's config."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from pcalab.config.keys import Config, ExperimentConfig, FilePath, Seed, Title, spelt, suggestion
from pcalab.config.messages import ConfigError, blaming_config, validated
from pcalab.config.simulation import SimulationConfig
from pcalab.config.sources import Base
from pcalab.config.yaml import parsed
from pcalab.kinds import KINDS, SIMULATIONS
from pcalab.simulation.simulation import Simulation
from pcalab.tables.text import FileError, read_text

DEFAULT_SEED = 0
MAX_MEGABYTES = 2
MAX_EXPERIMENTS = 500
# Windows cannot make folders with the last of these names.
RESERVED_NAME = re.compile(r"index\.html|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class StudyConfig(Config):
    title: Title = Field("How far can PCA be trusted?", description="the heading of the index")
    seed: Seed = Field(
        DEFAULT_SEED, description="the seed of every experiment that has none of its own"
    )
    output: FilePath = Field(
        default=Path("results"), validate_default=True, description="the folder for the results"
    )
    mirror: Base | None = Field(
        None, description="an address or a folder that holds all remote files under their own names"
    )
    experiments: dict[Any, Any] = Field(
        min_length=1,
        max_length=MAX_EXPERIMENTS,
        description=(
            "each experiment under its name, which becomes its folder, with `kind` and that "
            "kind's keys"
        ),
    )

    @field_validator("output")
    @classmethod
    def _usable_folder(cls, output: Path) -> Path:
        if re.search(r"[{}\x00-\x1f]", str(output)):
            raise ValueError(f"found {str(output)!r}; Snakemake needs a path without braces")
        return output


@dataclass(frozen=True)
class Entry:
    """One experiment of a study, with its keys as they were written."""

    name: str
    written: dict[str, Any]
    config: ExperimentConfig
    seed: int
    simulation: Simulation | None = None


@dataclass(frozen=True)
class Study:
    title: str
    folder: Path
    mirror: str | None
    output: Path
    entries: list[Entry]


def load_study(path: Path, overrides: Sequence[str] = ()) -> Study:
    """`overrides` are key=value pairs from the command line, each value in YAML."""
    try:
        written = parsed(read_text(path, MAX_MEGABYTES), str(path))
    except FileError as error:
        raise ConfigError(str(error)) from None
    if not isinstance(written, dict):
        raise ConfigError(f"{path}: expected keys such as title: and experiments: at the top")
    changed = [_override(written, override) for override in overrides]
    source = f"{path} with --config" if overrides else str(path)
    folder = path.absolute().parent
    keys = validated(StudyConfig, written, source, folder)
    _check_names([str(name) for name in keys.experiments], source)
    entries = [
        entry_from(
            str(name), given, keys.seed, f"{source}: experiment {str(name)!r}", folder, keys.mirror
        )
        for name, given in keys.experiments.items()
    ]
    if "seed" in changed and all(getattr(each.config, "seed", 0) is not None for each in entries):
        raise ConfigError(f"{source}: seed: would change nothing, as no experiment takes it over")
    return Study(keys.title, folder, keys.mirror, keys.output, entries)


def entry_from(
    name: str, given: Any, seed: int, source: str, folder: Path, mirror: str | None = None
) -> Entry:
    """`seed` is the study's."""
    config = experiment_from(given, source, folder, mirror)
    if not isinstance(config, SimulationConfig):
        return Entry(name, given, config, seed)
    seed = seed if config.seed is None else config.seed
    with blaming_config(source):
        simulation = Simulation(SIMULATIONS[config.kind], config, seed, folder)
    return Entry(name, given, config, seed, simulation)


def experiment_from(
    given: Any, source: str, folder: Path, mirror: str | None = None
) -> ExperimentConfig:
    if not isinstance(given, dict):
        raise ConfigError(f"{source}: expected its keys indented below it, starting with kind:")
    kinds = [value for key, value in given.items() if spelt(key) == "kind"]
    if len(kinds) != 1:
        raise ConfigError(f"{source}: kind: must be given once; {suggestion('', KINDS)}")
    kind = spelt(str(kinds[0])[:40])
    if kind not in KINDS:
        raise ConfigError(f"{source}: kind: found {kind!r}; {suggestion(kind, KINDS)}")
    keys = {key: value for key, value in given.items() if spelt(key) != "kind"}
    return validated(KINDS[kind], keys, source, folder, mirror)


def _override(written: dict[Any, Any], override: str) -> str:
    key, _, text = override.partition("=")
    key = spelt(key)
    if key not in StudyConfig.model_fields:
        raise ConfigError(
            f"--config: unknown key {key!r}; {suggestion(key, StudyConfig.model_fields)}\n"
            "For one experiment's key, write: --config 'experiments={NAME: {replicates: 100}}'"
        )
    value = (
        (text or None) if key in ("title", "output", "mirror") else parsed(text, f"--config {key}")
    )
    if key == "experiments" and not value:
        raise ConfigError("--config: experiments: is empty, so it would change nothing")
    _merge(written, {key: value}, levels=3)
    return key


def _merge(old: dict[Any, Any], new: dict[Any, Any], levels: int) -> None:
    """Down to an experiment's keys, whose values are replaced whole."""
    for key, value in new.items():
        key = next((known for known in old if spelt(str(known)) == spelt(str(key))), key)
        if levels > 1 and isinstance(value, dict) and isinstance(old.get(key), dict):
            # A copy, since a YAML anchor may share this mapping with another experiment.
            old[key] = dict(old[key])
            _merge(old[key], value, levels - 1)
        else:
            old[key] = value


def _check_names(names: list[str], source: str) -> None:
    seen = set()
    for name in names:
        plain = re.fullmatch(r"[^\W_]([\w.-]{0,58}\w)?", name)
        if not plain or RESERVED_NAME.fullmatch(name):
            raise ConfigError(
                f"{source}: experiment {name[:80]!r}: the name becomes a folder, and this one is "
                "not safe; use up to 60 letters, digits, - and _, but no name that Windows "
                "reserves, and put free text under title:"
            )
        if name.casefold() in seen:
            raise ConfigError(
                f"{source}: experiment {name!r}: the name is repeated (case aside); rename one"
            )
        seen.add(name.casefold())
