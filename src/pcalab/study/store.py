"""A disposable cache of simulated blocks."""

import hashlib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcalab.experiments.simulation import Draws, Simulation
from pcalab.sampling.setting import Setting
from pcalab.study.blocks import Block, blocks_of, joined, one_blas_thread
from pcalab.study.storage import numerical_code, replacing


@dataclass(frozen=True)
class Store:
    folder: Path

    def path(self, block: Block) -> Path:
        key = (
            f"{numerical_code()} {block.experiment.kind} {block.setting.components} "
            f"{block.setting.standardize} {block.key}"
        )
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

    def draws(self, experiment: Simulation, setting: Setting, seed: int) -> Draws:
        return joined(map(self.get, blocks_of(experiment, setting, seed)), setting.replicates)


def _contents(archive: zipfile.ZipFile) -> bytes:
    """The checksums cover the arrays but not their list, so the list is written twice."""
    return " ".join(["arrays:", *archive.namelist()]).encode()
