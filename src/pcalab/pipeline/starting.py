"""Makes a new study's folder from the default study or an example."""

import json
import re
from pathlib import Path

from pcalab.assets import ROOT
from pcalab.config.messages import ConfigError
from pcalab.study.config import load_study
from pcalab.study.schema import json_schema

SCHEMA = "pcalab.schema.json"


def examples() -> list[str]:
    return sorted(path.stem for path in (ROOT / "examples").glob("*.yaml"))


def init(folder: Path, example: str | None = None) -> None:
    """Writes nothing if a file would be replaced, other than an older schema."""
    source = ROOT / "examples" / f"{example}.yaml" if example else ROOT / "config.yaml"
    config = source.read_text(encoding="utf-8")
    config = re.sub(r"uv run snakemake( --configfile \S+)?", "pcalab run", config)
    config = re.sub(r"(?m)^output: .*", "output: results", config)
    used = [path for entry in load_study(source).entries for path in entry.config.all_files()]
    credits = [path.with_name("README.md") for path in used if path.parent.name == "data"]
    contents = {path.relative_to(source.parent): path.read_bytes() for path in used + credits}
    contents[Path("config.yaml")] = f"# yaml-language-server: $schema={SCHEMA}\n{config}".encode()
    contents[Path("profiles/slurm/config.yaml")] = (
        ROOT / "profiles/slurm/config.yaml"
    ).read_bytes()
    for name, content in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise ConfigError(
                f"{folder / name} exists already, so nothing was written; choose another folder"
            )
    contents[Path(SCHEMA)] = json.dumps(json_schema(), indent=1).encode()
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
