"""A file's bytes as text, and its text as cells."""

import csv
import io
from pathlib import Path

import chardet
import clevercsv

# A table of numbers has too little text to tell further code pages apart.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]


class FileError(ValueError):
    """A user's file cannot be used; the message names the file, the cause and the cure."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path}: {problem}")


def read_text(path: Path, max_megabytes: int) -> str:
    try:
        if path.stat().st_size > max_megabytes * 1e6:
            raise FileError(path, f"the file is larger than the limit of {max_megabytes} MB")
        content = path.read_bytes()
    except OSError as error:
        raise FileError(path, f"cannot read the file: {error.strerror}") from None
    encoding = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)[
        "encoding"
    ]
    if encoding is None:
        raise FileError(path, "this is not a text file; save it as text, in UTF-8")
    return content.decode(encoding, errors="replace").replace("\xa0", " ")


def read_cells(path: Path, max_megabytes: int) -> tuple[list[list[str]], str]:
    """The rows of a delimited text file, and its delimiter."""
    text = io.StringIO(read_text(path, max_megabytes), newline=None).read()
    sample = text[: text.find("\n", 20_000) + 1 or None]
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|", " "])
    if dialect is None:
        raise FileError(path, "cannot tell what separates the cells; save it as CSV")
    delimiter = dialect.delimiter or ","
    try:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows], delimiter
    except csv.Error as error:
        raise FileError(path, f"{error}; look for a quotation mark that is not closed") from None
