"""A file's bytes as text."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import chardet

from pcalab.tables.doubts import InDoubt

# A table of numbers has too little text to tell further code pages apart.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
SAMPLE_BYTES = 20_000_000


@dataclass(frozen=True, eq=False)
class InMemory:
    """A data frame or an array that is handed over in Python."""

    data: Any


# A file, rows typed into a config, or a table in memory.
Readable = Path | list[list[str]] | InMemory


class NotText(ValueError):
    pass


class FileError(ValueError):
    """A user's file cannot be used; the message names the file, the cause and the cure."""


def shown(path: Path) -> Path:
    """Relative to the working folder if it lies within, as users type paths and read messages."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@contextmanager
def blaming(source: Readable) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong with it."""
    in_words = "the data frame" if isinstance(source, InMemory) else "the rows typed in"
    path = shown(source) if isinstance(source, Path) else in_words
    try:
        yield
    except FileError:
        raise
    except InDoubt as error:
        error.file = error.file or str(path)
        raise
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"{path}: cannot read the file: {cause}") from None
    except ValueError as error:
        raise FileError(f"{path}: {error}") from None


def decoded(content: BinaryIO, encoding: str | None = None) -> io.TextIOWrapper:
    sample = content.read(SAMPLE_BYTES)
    content.seek(0)
    found = (
        encoding
        or chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=SAMPLE_BYTES)["encoding"]
    )
    if found is None:
        raise NotText("this is not a text file; save it as text, in UTF-8")
    # Plain ASCII so far is most likely to go on as UTF-8.
    return io.TextIOWrapper(content, "utf-8" if found == "ascii" else found, errors="replace")


def read_text(path: Path, max_megabytes: int) -> str:
    with blaming(path), path.open("rb") as raw:
        if path.stat().st_size > max_megabytes * 1e6:
            raise ValueError(f"the file is larger than the limit of {max_megabytes} MB")
        return decoded(raw).read().replace("\xa0", " ")


def is_web_page(start: bytes) -> bool:
    return bool(
        re.match(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body|table)", start)
    )
