"""A progress bar that appears only when a run is long."""

import sys
from collections.abc import Iterable, Iterator
from typing import Self, TypeVar

from tqdm import tqdm

from pcalab.simulation.blocks import Block

T = TypeVar("T")


class Progress:
    """Counts blocks by their estimated cost, so that cheap settings do not run the bar ahead."""

    def __init__(self, label: str, seconds: float | None) -> None:
        """`seconds` is the estimated cost of all the blocks, if it is known how many there are."""
        self._bar = tqdm(
            desc=label,
            total=seconds and seconds * (1 + 1e-9),
            bar_format="{l_bar}{bar:30}| {elapsed} gone, {remaining} left"
            if seconds
            else "{desc}: {n:,.0f} replicates in {elapsed}",
            delay=3,
            mininterval=0.5 if sys.stderr.isatty() else 5,
        )

    def over(self, blocks: list[Block], results: Iterable[T]) -> Iterator[T]:
        for block, result in zip(blocks, results, strict=True):
            self._bar.update(block.seconds if self._bar.total else len(block.numbers))
            yield result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()
