"""Fills in a `.qmd`, and renders it in a folder of its own."""

import html
import json
import platform
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from pcalab.assets import REPORTS
from pcalab.config.messages import ConfigError
from pcalab.report import SIGNATURE, quarto, text
from pcalab.tables.text import read_text


@contextmanager
def staging() -> Iterator[Path]:
    """Two renders in one folder would lose each other's support files."""
    with tempfile.TemporaryDirectory(prefix="pcalab-") as folder:
        shutil.copytree(REPORTS / "vendor", Path(folder) / "vendor")
        for name in ("theme.css", "_quarto.yml"):
            shutil.copy(REPORTS / name, folder)
        yield Path(folder)


def filled(template: str | Path, values: dict[str, Any]) -> Any:
    """A built-in template by name, or a user's by path. Its top-level `set`s are its attributes."""
    environment = _environment()
    if isinstance(template, str):
        return environment.get_template(template).make_module(values)
    try:
        return environment.from_string(read_text(template, 10)).make_module(values)
    except Exception as error:  # a user's expression may raise anything
        line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
        raise ConfigError(
            f"{template}{line}: {error}; << >> and <% %> are filled in, except within <% raw %>"
        ) from None


def rendered(markdown: str, stage: Path, title: str, files: Sequence[str] = ()) -> str:
    source = stage / "page.qmd"
    source.write_text(markdown.lstrip(), encoding="utf-8")
    page = quarto.render(source).read_text(encoding="utf-8")
    # Quarto runs shortcodes in a page's title however they are escaped, so it is put in after.
    page = page.replace("<title>pcalab</title>", f"<title>{html.escape(title)}</title>", 1)
    listed = html.escape(" ".join(files))
    head = f'{SIGNATURE}<meta name="files" content="{listed}"><link rel="icon" href="data:,">'
    return page.replace("</title>", f"</title>\n{head}", 1)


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
        return f"{{{', '.join(f'{_flow(key)}: {_flow(each)}' for key, each in value.items())}}}"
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
    formats = (text.inert, text.number, text.percent, text.fixed, text.with_error, text.like)
    for format_ in (*formats, text.duration):
        environment.filters[format_.__name__] = format_
    return environment
