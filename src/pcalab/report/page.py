"""Fills in a `.qmd`, renders it in a folder of its own, and moves the page into place."""

import html
import json
import platform
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from pcalab.report import quarto, text
from pcalab.report.sources import REPORTS
from pcalab.study.storage import write_text


@contextmanager
def staging() -> Iterator[Path]:
    """Two renders in one folder would lose each other's support files."""
    with tempfile.TemporaryDirectory(prefix="pcalab-") as folder:
        shutil.copytree(REPORTS / "vendor", Path(folder) / "vendor")
        for name in ("theme.css", "_quarto.yml"):
            shutil.copy(REPORTS / name, folder)
        yield Path(folder)


def render(template: str, values: dict[str, Any], stage: Path, target: Path) -> Any:
    """Returns the filled template, whose top-level `set` blocks are its attributes."""
    filled = _environment().get_template(template).make_module(values)
    source = stage / "page.qmd"
    source.write_text(str(filled).lstrip(), encoding="utf-8")
    page = quarto.render(source).read_text(encoding="utf-8")
    # Quarto runs shortcodes in a page's title however they are escaped, so it is put in after.
    title = f"<title>{html.escape(values['title'])}</title>"
    write_text(target, page.replace("<title>pcalab</title>", title, 1))
    return filled


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("pcalab", "NumPy", "SciPy", "Matplotlib")}
    return {**packages, "Python": platform.python_version(), "Quarto": quarto.version()}


def as_yaml(name: str, keys: dict[str, Any]) -> str:
    """A config with this experiment alone, each key on one line."""
    lines = [f"    {key}: {_flow(value)}\n" for key, value in keys.items()]
    return f"experiments:\n  {_flow(name)}:\n{''.join(lines)}"


def _flow(value: Any) -> str:
    """In the style of config.yaml; YAML libraries drop the braces round a single pair."""
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_flow(each)}' for key, each in value.items())}}}"
    plain = isinstance(value, str) and re.fullmatch(
        r"(?i)(?!(true|false|null)$)[^\W\d]([\w./-]|:(?=\w|/))*", value
    )
    return value if plain else json.dumps(value, ensure_ascii=False)


def _environment() -> jinja2.Environment:
    # Jinja's usual braces would collide with LaTeX, attributes and Quarto's shortcodes.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(REPORTS),
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        autoescape=True,
        finalize=text.inert,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    for format_ in (text.inert, text.number, text.percent, text.fixed, text.with_error, text.like):
        environment.filters[format_.__name__] = format_
    return environment
