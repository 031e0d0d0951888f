"""Where a study's files go, and which of them pcalab may replace."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from pcalab.config.messages import ConfigError
from pcalab.files import TEMPORARY, write_text
from pcalab.report import SIGNATURE

_OWN_NAME = re.compile(r"(figures/|failures/)?[\w-]+\.\w+")


@dataclass(frozen=True)
class StudyFolder:
    root: Path

    @property
    def index(self) -> Path:
        return self.root / "index.html"

    @property
    def work(self) -> Path:
        return self.root / ".work"

    @property
    def index_spec(self) -> Path:
        return self.work / "index.json"

    @property
    def outline(self) -> Path:
        return self.work / "outline.json"

    @property
    def downloaded(self) -> Path:
        return self.work / "downloaded"

    @property
    def store(self) -> Path:
        return self.root / ".store"

    def experiment(self, name: str) -> "ExperimentFolder":
        return ExperimentFolder(self.root / name, self.work / "experiments" / name, self.store)


@dataclass(frozen=True)
class ExperimentFolder:
    """`results` is for readers; `work` holds what jobs hand to each other."""

    results: Path
    work: Path
    store: Path

    @property
    def report(self) -> Path:
        return self.results / "report.html"

    @property
    def spec(self) -> Path:
        """All that the numbers depend on."""
        return self.work / "spec.json"

    @property
    def page_spec(self) -> Path:
        """All else that the page depends on."""
        return self.work / "page.json"

    @property
    def findings(self) -> Path:
        """What an analysis found. A simulation leaves it empty, as its files hold everything."""
        return self.work / "findings.pickle"

    @property
    def pace(self) -> Path:
        """What a user's functions were timed at, so that all jobs cut the work alike."""
        return self.work / "pace.json"

    @property
    def page_tables(self) -> Path:
        """Lists the tables that are made with the page, and not with the numbers."""
        return self.work / "page-tables.txt"

    @property
    def card(self) -> Path:
        return self.work / "card.json"

    @property
    def cover(self) -> Path:
        return self.work / "cover.png"

    @property
    def manifest(self) -> Path:
        """Lists the tables and figures that pcalab wrote, so that it removes no others."""
        return self.work / "written.txt"

    def job_lock(self) -> BaseFileLock:
        """A job can outlive a run that was killed; the next run's job waits for it."""
        return FileLock(self.work / "job.lock")

    def receipt(self, part: int | str, parts: int | str) -> Path:
        return self.work / f"simulated-{part}-of-{parts}"

    def written(self) -> list[Path]:
        names = []
        if self.manifest.exists():
            names = self.manifest.read_text("utf-8").split()
        elif is_our_page(self.report):
            # A copy of the results may have lost the hidden folders; the page lists the files too.
            listed = re.search(
                r'<meta name="files" content="([^"]*)">', self.report.read_text("utf-8")
            )
            names = listed[1].split() if listed else []
        return [self.results / name for name in dict.fromkeys(names) if _OWN_NAME.fullmatch(name)]

    def names(self, paths: list[Path]) -> list[str]:
        return [path.relative_to(self.results).as_posix() for path in paths]

    def note_written(self, paths: list[Path]) -> None:
        write_text(self.manifest, "".join(f"{name}\n" for name in self.names(paths)))

    def claim(self, name: str) -> Path:
        """The path of a result file, noted as ours before it is written."""
        path, ours = self.results / name, self.written()
        if path not in ours and path.exists():
            raise not_ours(path)
        self.note_written([*ours, path])
        return path

    def of_page(self) -> list[Path]:
        """Our files that are made with the page."""
        names = self.page_tables.read_text("utf-8").split() if self.page_tables.exists() else []
        figures = self.results / "figures"
        return [path for path in self.written() if path.parent == figures or path.name in names]

    def remove(self, gone: list[Path]) -> None:
        """Removes some of our files, and what interrupted writes left."""
        kept = [path for path in self.written() if path not in gone]
        for path in [
            *gone,
            *self.results.glob(f"{TEMPORARY}*"),
            *self.results.glob(f"f*/{TEMPORARY}*"),
        ]:
            path.unlink(missing_ok=True)
        self.note_written(kept)


def lock(work: Path) -> BaseFileLock:
    """Held until it is released or the process ends, however it ends."""
    work.mkdir(parents=True, exist_ok=True)
    held = FileLock(work / "lock", blocking=False, thread_local=False)
    try:
        held.acquire()
    except Timeout:
        raise ConfigError(
            f"{work.parent}: another run is using this folder; wait for it to end"
        ) from None
    return held


def not_ours(path: Path) -> ConfigError:
    return ConfigError(
        f"{path}: pcalab did not write this and will not replace it; move it, or choose another "
        "output: folder"
    )


def is_our_page(path: Path) -> bool:
    return path.is_file() and SIGNATURE.encode() in path.read_bytes()


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
