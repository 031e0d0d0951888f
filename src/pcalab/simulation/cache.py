"""A disposable cache of simulated replicates: a folder for each setting, a file for each range."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from pcalab.files import TEMPORARY, code_behind, replacing
from pcalab.sampling.setting import Setting
from pcalab.simulation.blocks import Block, Group
from pcalab.simulation.draws import Draws, joined, sliced


class Cache:
    """It holds what it draws in memory, unless `writes` is set. It reads `folder` in any case."""

    def __init__(self, folder: Path | None, writes: bool = True) -> None:
        self.folder, self.writes = folder, writes
        self._pieces: dict[str, dict[range, Draws | None]] = {}

    def get(self, block: Block, keep: bool = True) -> list[Draws]:
        """Draws only what it lacks, and that once for all the methods that lack it."""
        group, (position, stop) = block.group, (block.numbers.start, block.numbers.stop)
        names = {setting: self._name(group, setting) for setting in group.settings}
        parts: dict[Setting, list[Draws]] = {setting: [] for setting in names}
        while position < stop:
            found = {setting: self._from(name, position) for setting, name in names.items()}
            numbers = range(position, min([stop, *(end for _, end in found.values() if end)]))
            lacking = [setting for setting, (draws, _) in found.items() if draws is None]
            drawn = dict(
                zip(lacking, Block(group, numbers).draw(lacking) if lacking else (), strict=True)
            )
            for setting, (draws, _) in found.items():
                if draws is None and keep:
                    self._put(names[setting], numbers, drawn[setting])
                parts[setting].append(sliced(draws or drawn[setting], 0, len(numbers)))
            position = numbers.stop
        return [joined(found, len(block.numbers)) for found in parts.values()]

    def fetch(self, blocks: Iterable[Block]) -> Iterator[list[Draws]]:
        return map(self.get, blocks)

    def write_held(self) -> None:
        self.writes = True
        for name, pieces in self._pieces.items():
            for numbers, draws in list(pieces.items()):
                if draws:
                    self._put(name, numbers, draws)

    def count(self, group: Group, setting: Setting) -> int:
        """How many of the setting's replicates it has."""
        count = reached = 0
        for piece in sorted(self._listed(self._name(group, setting)), key=lambda each: each.start):
            stop = min(piece.stop, setting.replicates)
            count, reached = count + max(0, stop - max(piece.start, reached)), max(reached, stop)
        return count

    def files_of(self, group: Group) -> Iterator[Path]:
        for name in (self._name(group, setting) for setting in group.settings):
            yield from (
                self._path(name, p) for p in self._listed(name) if p.start < group.replicates
            )

    def files(self) -> list[Path]:
        """All that any release has put here, and what interrupted writes left."""
        assert self.folder
        ours = re.compile(rf"[0-9a-f]+/([0-9a-f]{{30}}|\d+-\d+|{re.escape(TEMPORARY)}\w+)\.npz")
        paths = self.folder.glob("*/*")
        return [path for path in paths if ours.fullmatch(f"{path.parent.name}/{path.name}")]

    def _name(self, group: Group, setting: Setting) -> str:
        experiment = group.experiment
        modules = frozenset({*experiment.modules, Block.__module__})
        code = code_behind(modules) if self.folder else ""
        key = f"{code} {experiment.config.kind} {bool(group.cost)} {group.seed} {setting.key}"
        return hashlib.sha256(key.encode()).hexdigest()[:32]

    def _path(self, name: str, numbers: range) -> Path:
        assert self.folder
        return self.folder / name / f"{numbers.start}-{numbers.stop}.npz"

    def _listed(self, name: str) -> dict[range, Draws | None]:
        if name not in self._pieces:
            files = (self.folder / name).glob("*.npz") if self.folder else ()
            cuts = (re.fullmatch(r"(\d+)-(\d+)", path.stem) for path in files)
            self._pieces[name] = {range(int(cut[1]), int(cut[2])): None for cut in cuts if cut}
        return self._pieces[name]

    def _from(self, name: str, position: int) -> tuple[Draws | None, int | None]:
        """The draws from `position` on, and where they end; or None, and where the next begin."""
        pieces = self._listed(name)
        for piece in [piece for piece in pieces if position in piece]:
            if draws := pieces[piece] or _read(self._path(name, piece)):
                return sliced(draws, position - piece.start, len(piece)), piece.stop
            del pieces[piece]
        return None, min((each.start for each in pieces if each.start > position), default=None)

    def _put(self, name: str, numbers: range, draws: Draws) -> None:
        if self.writes:
            _write(self._path(name, numbers), draws)
        self._listed(name)[numbers] = None if self.writes else draws


def _read(path: Path) -> Draws | None:
    """None if the file is gone, or fails its checksums."""
    damage = OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile
    with suppress(*damage), zipfile.ZipFile(path) as archive:
        if archive.comment == _contents(archive) and archive.testzip() is None:
            read = np.lib.format.read_array
            return {name: read(archive.open(name)) for name in archive.namelist()}
    return None


def _write(path: Path, draws: Draws) -> None:
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, values in draws.items():
            with archive.open(name, "w") as member:
                np.lib.format.write_array(member, values)
        archive.comment = _contents(archive)


def _contents(archive: zipfile.ZipFile) -> bytes:
    """The checksums cover the arrays but not their list, so the list gets one too."""
    return hashlib.sha256(repr(archive.namelist()).encode()).hexdigest().encode()
