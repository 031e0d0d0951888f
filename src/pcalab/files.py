"""Writes that leave a whole file or none, and fingerprints that tell when one is out of date."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pcalab.assets import PACKAGE

TEMPORARY = ".pcalab-"
# Everything that a simulated number passes through.
NUMERICAL_PARTS = (
    "core",
    "theory",
    "montecarlo.py",
    "tables",
    "analysis",
    "sampling",
    "trust",
    "config",
    "simulation",
    "kinds",
    "study",
)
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
def numerical_code() -> str:
    code = fingerprint(PACKAGE / part for part in NUMERICAL_PARTS)
    return f"{code} numpy {version('numpy')} scipy {version('scipy')}"
