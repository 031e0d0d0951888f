"""Writes that leave a whole file or none, and fingerprints that tell when one is out of date."""

import hashlib
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pcalab.assets import PACKAGE

TEMPORARY = ".pcalab-"
_IMPORT = re.compile(r"^from (pcalab\S*) import (\([^)]*\)|.*)", re.MULTILINE)
# Larger files are known by their size and times, so that a run with nothing to do stays quick.
HASHED_BYTES = 100_000_000


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary name, which becomes `path` once the block ends without error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{TEMPORARY}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def fingerprint(paths: Iterable[Path]) -> str:
    """Of the content of these files, and of all files in these folders."""
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
            if not file.is_file() or "__pycache__" in file.parts:
                continue
            if (status := file.stat()).st_size > HASHED_BYTES:
                digest.update(
                    f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
                )
            else:
                with file.open("rb") as content:
                    digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


@cache
def code_behind(modules: frozenset[str]) -> str:
    """A fingerprint of these modules, of all of ours that they import, and of the libraries."""
    libraries = f"numpy {version('numpy')} scipy {version('scipy')}"
    return f"{fingerprint(sorted(imported_by(modules)))} {libraries}"


def imported_by(modules: Iterable[str]) -> set[Path]:
    """Their files, and those that they import at the top, directly or not."""
    found: set[Path] = set()
    pending = list(modules)
    while pending:
        path = PACKAGE.joinpath(*pending.pop().split(".")[1:]).with_suffix(".py")
        if path.is_file() and path not in found:
            found.add(path)
            for module, names in _IMPORT.findall(path.read_text("utf-8")):
                pending += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    return found
