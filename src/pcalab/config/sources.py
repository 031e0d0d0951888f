"""Where data comes from: a file, an address, or NOAA's station files."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    InstanceOf,
    PrivateAttr,
    Tag,
    ValidationInfo,
    model_validator,
)
from pydantic.json_schema import WithJsonSchema

from pcalab.config.keys import Axis, Config, FilePath, Whole, as_lists, beside_config, spelt
from pcalab.tables import uscrn
from pcalab.tables.options import MAX_MATRIX_VARIABLES
from pcalab.tables.remote import Download, is_address
from pcalab.tables.text import InMemory, Readable, read_text


def _address(text: str) -> str:
    if not is_address(text):
        raise ValueError(f"found {text[:60]!r}; expected an address that starts with https://")
    return text


def _checksum(value: Any) -> str:
    text = str(value).strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", text):
        raise ValueError(
            f"found {text[:70]!r}; expected the 64 digits and letters that sha256sum prints"
        )
    return text


def _station(name: str) -> str:
    if not re.fullmatch(r"[A-Z]{2}_[A-Za-z0-9_.-]+", name):
        raise ValueError(
            f"found {name!r}; expected a station as in NOAA's file names, such as AZ_Tucson_11_W"
        )
    return name


def _address_or_folder(text: str, info: ValidationInfo) -> str:
    return (
        text if is_address(text) else str(beside_config(Path(text.removeprefix("file://")), info))
    )


Checksum = Annotated[str, BeforeValidator(_checksum)]
Base = Annotated[str, AfterValidator(_address_or_folder)]


class _Fetched(Config):
    _mirror: str | None = PrivateAttr(default=None)

    @model_validator(mode="after")
    def _take_mirror(self, info: ValidationInfo) -> Any:
        self._mirror = (info.context or {}).get("mirror")
        return self


class Address(_Fetched):
    short_schema: ClassVar = {"type": "string"}

    url: Annotated[str, AfterValidator(_address)]
    sha256: Checksum | None = None

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    @cached_property
    def download(self) -> Download:
        return Download(self.url, self.sha256, self._mirror)


class StationFiles(_Fetched):
    source: Annotated[Literal["uscrn"], BeforeValidator(spelt)]
    year: Annotated[Whole, Field(ge=2000, le=2100)]
    stations: Annotated[Axis[Annotated[str, AfterValidator(_station)]], Field(max_length=1000)]
    base_url: Base = uscrn.NOAA
    checksums: FilePath | None = None

    @cached_property
    def download(self) -> uscrn.Stations:
        listed = read_text(self.checksums, 1) if self.checksums else ""
        pinned = {name: digest for digest, name in re.findall(r"([0-9a-f]{64}) +\*?(\S+)", listed)}
        remote = is_address(self.base_url)
        base, mirror = (
            (self.base_url, self._mirror) if remote else (uscrn.NOAA, self._mirror or self.base_url)
        )
        names, files = tuple(dict.fromkeys(self.stations)), []
        for name in (uscrn.file_name(self.year, station) for station in names):
            if self.checksums and name not in pinned:
                raise ValueError(f"checksums: {self.checksums} has no line for {name}; add it")
            files.append(
                Download(f"{base.rstrip('/')}/{self.year}/{name}", pinned.get(name), mirror)
            )
        return uscrn.Stations(names, tuple(files))


def _form(value: Any) -> str:
    if isinstance(value, InMemory):
        return "<memory>"
    if isinstance(value, dict):
        return "<stations>" if {"source", "stations"} & set(map(spelt, value)) else "<address>"
    if isinstance(value, str) and is_address(value):
        return "<address>"
    return "<rows>" if isinstance(as_lists(value), list) else "<path>"


def _typed_rows(value: Any) -> list[list[str]]:
    rows = as_lists(value)
    flat = all(
        isinstance(row, list) and not any(isinstance(x, list | dict) for x in row)
        for row in rows[: MAX_MATRIX_VARIABLES + 2]
    )
    if not flat or len(rows) > MAX_MATRIX_VARIABLES + 1:
        raise ValueError("expected one file name, or rows typed in as [[2, 1], [1, 2]]")
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


Source = Annotated[
    Annotated[FilePath, Tag("<path>")]
    | Annotated[Address, Tag("<address>")]
    | Annotated[InstanceOf[InMemory], WithJsonSchema({"not": {}}), Tag("<memory>")]
    | Annotated[StationFiles, Tag("<stations>")]
    | Annotated[
        list[list[str]],
        BeforeValidator(_typed_rows, json_schema_input_type=list[list[Any]]),
        Tag("<rows>"),
    ],
    Discriminator(_form),
]


def located(source: Source) -> Readable:
    """For an address, the file that it was downloaded to."""
    return source.download.path if isinstance(source, Address | StationFiles) else source
