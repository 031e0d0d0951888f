"""The `pcalab` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pcalab.pipeline import collect_garbage_seldom

SWITCHES = ("standardize", "transpose", "header", "diagonal", "robust")
LISTS = ("columns", "exclude", "highlight")
SPELLINGS = {"color": "colour", "standardize": "standardise"}


def init(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """start a study in a new folder"""
    from pcalab.pipeline import starting

    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--example", choices=starting.examples(), help="start from this, not from the default study"
    )
    given = parser.parse_args(arguments)
    starting.init(given.folder, given.example)
    print(f"Wrote {given.folder / 'config.yaml'}. In that folder, run: pcalab run")


def run(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """run the study in config.yaml; any further option goes to Snakemake"""
    from pcalab.assets import ROOT
    from pcalab.pipeline.plan import CONFIG_VARIABLE

    parser.add_argument("--configfile", type=Path, help="another study than config.yaml")
    parser.allow_abbrev = False
    given, options = parser.parse_known_args(arguments)
    if given.configfile:
        os.environ[CONFIG_VARIABLE] = str(given.configfile.absolute())

    from snakemake.cli import main as snakemake

    profile = ROOT / "profiles" / "default"
    snakemake(
        ["--workflow-profile", str(profile), "--snakefile", str(ROOT / "Snakefile"), *options]
    )


def clean(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """remove the stored blocks that the study no longer uses"""
    from pcalab.pipeline.cleaning import clear_unused
    from pcalab.pipeline.folders import StudyFolder, lock
    from pcalab.pipeline.plan import study_from

    parser.add_argument(
        "--configfile", type=Path, nargs=1, default=[], help="another study than config.yaml"
    )
    study = study_from(parser.parse_args(arguments).configfile, [])
    folder = StudyFolder(study.output)
    with lock(folder.work):
        print(clear_unused(folder.store, study.entries))


def analyze(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """report on a table, with no config"""
    keys = analysis_keys(parser, arguments)
    if not (source := keys.get("table") or keys.get("matrix")):
        parser.error("give a table, or --matrix FILE; put it before any flag that takes a list")
    name = re.split(r"[/\\]", source.split("?")[0] if "://" in source else source)[-1]
    output = keys.pop("output", Path(f"{Path(name.removesuffix('.gz')).stem}-pca"))

    from pcalab.config.messages import ConfigError
    from pcalab.pipeline import direct

    try:
        print(direct.analyze({"title": name or "Table", **keys}, output))
    except ConfigError as error:
        raise ConfigError(in_flags(error).replace(f"experiment {direct.NAME!r}: ", "")) from None


def analysis_keys(parser: argparse.ArgumentParser, arguments: list[str]) -> dict[str, Any]:
    """Each key of an analysis is a flag."""
    from pcalab.config.yaml import parsed
    from pcalab.kinds.analysis.experiment import Analysis

    parser.add_argument("file", nargs="?", metavar="TABLE", help="a file or an address")
    parser.add_argument(
        "-o", "--output", type=Path, help="the folder to write; by default TABLE's name with -pca"
    )
    for key, field in Analysis.model_fields.items():
        how: dict[str, Any] = {"metavar": ""}
        if key in SWITCHES:
            how = {"action": argparse.BooleanOptionalAction}
        elif key in LISTS:
            how = {"action": "extend", "nargs": "+", "metavar": "X"}
        elif key == "missing_values":
            how = {"action": "append", "nargs": "+", "metavar": "X"}
        flags = [f"--{word.replace('_', '-')}" for word in (key, SPELLINGS.get(key)) if word]
        parser.add_argument(*flags, dest=key, help=field.description, **how)
    given = vars(parser.parse_args(_normalised(arguments)))
    keys = {key: value for key, value in given.items() if value is not None}
    if file := keys.pop("file", None):
        if "table" in keys:
            parser.error("give one table")
        keys["table"] = file
    if "missing_values" in keys:
        keys["missing_values"] = _missing_values(keys["missing_values"])
    if "pivot" in keys:
        keys |= parsed(f"pivot: {keys['pivot']}", "--pivot")
    return keys


def _missing_values(uses: list[list[str]]) -> Any:
    """Each use of the flag adds its codes: words, or a list or mapping as in a config."""
    from pcalab.config.yaml import parsed
    from pcalab.tables.options import EVERY_COLUMN, ONLY

    codes: dict[str, list[Any]] = {}
    for words in uses:
        in_yaml = words == ["none"] or words[0].startswith(("[", "{"))
        given = (
            parsed(" ".join(words), "--missing-values") if in_yaml else ",".join(words).split(",")
        )
        for pattern, its in given.items() if isinstance(given, dict) else [(EVERY_COLUMN, given)]:
            listed = its if isinstance(its, list) else [ONLY if its == "none" else its]
            codes.setdefault(pattern, []).extend(listed)
    return codes[EVERY_COLUMN] if list(codes) == [EVERY_COLUMN] else codes


def in_flags(error: ValueError) -> str:
    """Messages speak of config keys, which here are flags."""
    from pcalab.kinds.analysis.experiment import Analysis
    from pcalab.tables.doubts import InDoubt

    if isinstance(error.__cause__, InDoubt):
        return error.__cause__.message(as_flags=True)
    keys = rf"(?<![\w./'-])({'|'.join(Analysis.model_fields)}):(?=[ ,;]|$)"
    message = re.sub(keys, lambda key: f"--{key[1].replace('_', '-')}", str(error))
    return message.replace("as --table", "without --matrix")


def plan(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """how many samples a direction needs, or the weakest spike that some samples can find"""
    meanings = {
        "dimension": "the number of variables",
        "spike": "the component's variance, where every other direction has variance 1",
        "explained": "instead of --spike: its share of the total variance, such as 0.05",
        "samples": "the number of rows; give it to get the weakest spike",
        "overlap": "the squared cosine to reach with the true direction; by default 0.9",
        "probability": "reach it with this probability, rather than on average",
    }
    for name, meaning in meanings.items():
        parser.add_argument(
            f"--{name}", type=float, metavar="X", required=name == "dimension", help=meaning
        )
    keys = vars(parser.parse_args(arguments))

    from pcalab.trust import planning

    try:
        print(planning.plan(**keys))
    except ValueError as error:
        parser.error(str(error))


def _normalised(arguments: list[str]) -> list[str]:
    """Accepts --missing_values, --standardize false, and values such as -99,-98."""
    words = [
        re.sub(r"^--[\w-]+", lambda flag: flag[0].replace("_", "-"), word) for word in arguments
    ]
    line = "\0".join(words)
    switch = rf"--({'|'.join(SWITCHES)}|standardise)[\0=]"
    line = re.sub(rf"{switch}(?i:true|yes)(?=\0|$)", r"--\1", line)
    line = re.sub(rf"{switch}(?i:false|no)(?=\0|$)", r"--no-\1", line)
    return re.sub(r"(--missing-values)\0(-[\d.]+,)", r"\1=\2", line).split("\0") if words else []


COMMANDS: dict[str, Callable[[argparse.ArgumentParser, list[str]], None]] = {
    command.__name__: command for command in (init, run, clean, analyze, plan)
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(
        "pcalab", description="How far can PCA on a sample be trusted?"
    )
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.__doc__)
    name = parser.parse_args(arguments[:1]).command

    collect_garbage_seldom()
    from pcalab.pipeline.failures import without_traceback

    with without_traceback():
        own = argparse.ArgumentParser(f"pcalab {name}", description=COMMANDS[name].__doc__)
        COMMANDS[name](own, arguments[1:])


if __name__ == "__main__":
    main()
