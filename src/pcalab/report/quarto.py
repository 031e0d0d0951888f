"""Finds, installs and runs Quarto."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from filelock import FileLock

VERSION = "1.9"
PREFIX = platformdirs.user_cache_path("pcalab") / f"quarto-{VERSION}"
INSTALLED = PREFIX / "installed"
# What conda-forge's build needs to know when its environment is not activated.
LOCATIONS = {
    "QUARTO_DENO": "bin/deno",
    "QUARTO_PANDOC": "bin/pandoc",
    "QUARTO_ESBUILD": "bin/esbuild",
    "QUARTO_TYPST": "bin/typst",
    "QUARTO_DART_SASS": "bin/sass",
    "QUARTO_SHARE_PATH": "share/quarto",
    "QUARTO_DENO_DOM": "lib/deno_dom.dylib" if sys.platform == "darwin" else "lib/deno_dom.so",
}
DO_IT_YOURSELF = "install Quarto from quarto.org so that `quarto` is on PATH"


class QuartoError(RuntimeError):
    pass


def on_path() -> str | None:
    return shutil.which("quarto")


def install() -> None:
    """From conda-forge into the user's cache, once."""
    import asyncio  # slow to load, and every job imports this module

    if sys.platform == "win32":
        raise QuartoError(f"On Windows, {DO_IT_YOURSELF}.")
    PREFIX.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{PREFIX}.lock"):
        if INSTALLED.exists():
            return
        print(f"Installing Quarto into {PREFIX}, once.", file=sys.stderr)
        try:
            asyncio.run(_install())
        except Exception as error:  # rattler's errors share no base class
            raise QuartoError(
                f"Could not install Quarto from conda-forge: {str(error).splitlines()[0]}\n"
                f"Check the network and run again, or {DO_IT_YOURSELF}."
            ) from None
        INSTALLED.touch()


async def _install() -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [f"quarto {VERSION}.*"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, PREFIX, show_progress=sys.stderr.isatty())


def version() -> str:
    return _run(["--version"]).strip()


def render(source: Path) -> Path:
    _run(["render", source.name, "--to", "html"], source.parent)
    return source.with_suffix(".html")


def _run(arguments: list[str], folder: Path | None = None) -> str:
    program, environment = on_path(), {"QUARTO_PYTHON": sys.executable, **os.environ}
    if program is None:
        program = str(PREFIX / "bin" / "quarto")
        environment |= {name: str(PREFIX / place) for name, place in LOCATIONS.items()}
    done = subprocess.run(
        [program, *arguments], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise QuartoError(f"{program} {arguments[0]} failed:\n{done.stderr.strip()}")
    return done.stdout
