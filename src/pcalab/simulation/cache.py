"""A disposable cache of simulated blocks."""

import hashlib
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcalab.files import TEMPORARY, numerical_code, replacing
from pcalab.simulation.blocks import Block, one_blas_thread
from pcalab.simulation.statistics import Draws


@dataclass(frozen=True)
class Store:
    folder: Path

    def path(self, block: Block) -> Path:
        setting = block.setting
        functions = [
            each and each.digest
            for each in (setting.distribution.function, setting.method.function)
        ]
        computed = (
            block.experiment.kind,
            setting.components,
            setting.standardize,
            functions[1] or setting.method.label,
        )
        key = f"{numerical_code()} {computed} {functions[0]} {block.key}"
        name = hashlib.sha256(key.encode()).hexdigest()
        return self.folder / name[:2] / f"{name[2:32]}.npz"

    def get(self, block: Block) -> Draws:
        """The stored block. One that is missing, or fails the archive's checksum, is made anew."""
        path = self.path(block)
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.comment == _contents(archive) and archive.testzip() is None:
                    return {
                        name: np.lib.format.read_array(archive.open(name))
                        for name in archive.namelist()
                    }
        except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
            pass
        with one_blas_thread():
            draws = block.draw()
        with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
            for name, values in draws.items():
                with archive.open(name, "w") as member:
                    np.lib.format.write_array(member, values)
            archive.comment = _contents(archive)
        return draws

    def fetch(self, blocks: list[Block]) -> Iterator[Draws]:
        return map(self.get, blocks)

    def files(self) -> list[Path]:
        """Blocks, and what interrupted writes of them left."""
        ours = re.compile(rf"([0-9a-f]{{30}}|{re.escape(TEMPORARY)}\w+)\.npz")
        return [path for path in self.folder.glob("??/*") if ours.fullmatch(path.name)]


def _contents(archive: zipfile.ZipFile) -> bytes:
    """The checksums cover the arrays but not their list, so the list is written twice."""
    return " ".join(["arrays:", *archive.namelist()]).encode()
