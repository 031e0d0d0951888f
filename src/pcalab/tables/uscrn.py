"""Hourly air temperatures from NOAA's U.S. Climate Reference Network, product hourly02."""

import hashlib
import uuid
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pcalab.tables.remote import Download, DownloadError, cache_folder

NOAA = "https://www.ncei.noaa.gov/pub/data/uscrn/products/hourly02"
# The fields, from 0: UTC date, UTC time, longitude, latitude, and T_CALC in °C.
FIELDS = (1, 2, 6, 7, 8)
MISSING = -9999.0


def file_name(year: int, station: str) -> str:
    return f"CRNH0203-{year}-{station}.txt"


@dataclass(frozen=True)
class Stations:
    """One file for each station, joined into a table with a row for each hour."""

    names: tuple[str, ...]
    files: tuple[Download, ...]

    @cached_property
    def path(self) -> Path:
        parts = " ".join(f"{file.path.parent.name} {file.name}" for file in self.files)
        key = hashlib.sha256(Path(__file__).read_bytes() + parts.encode()).hexdigest()[:24]
        return cache_folder() / key / "temperatures.csv"

    @property
    def coordinates(self) -> Path:
        return self.path.with_name("stations.csv")

    def fetch(self) -> None:
        import pandas as pd
        from tqdm import tqdm

        series, places = {}, {}
        for name, file in zip(
            tqdm(self.names, "station files", mininterval=1), self.files, strict=True
        ):
            file.fetch(progress=False)
            try:
                day, time, longitude, latitude, celsius = np.loadtxt(
                    file.path, usecols=FIELDS, ndmin=2
                ).T
                days = pd.to_datetime(day.astype(int).astype(str), format="%Y%m%d")
            except ValueError as error:
                file.path.unlink()
                raise DownloadError(
                    f"{file.name}: this is not an hourly02 file ({error})"
                ) from None
            hours = days + pd.to_timedelta(time // 100 * 60 + time % 100, unit="min")
            series[name] = pd.Series(np.where(celsius == MISSING, np.nan, celsius), hours)[
                ~hours.duplicated()
            ]
            places[name] = np.median(latitude), np.median(longitude)
        tables = {
            self.coordinates: pd.DataFrame(
                places, pd.Index(["latitude", "longitude"])
            ).T.rename_axis("station"),
            # Last, since its presence says that all is there.
            self.path: pd.DataFrame(series).sort_index().rename_axis("time_utc"),
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for path, table in tables.items():
            temporary = path.with_name(uuid.uuid4().hex)
            table.to_csv(temporary)
            temporary.replace(path)
