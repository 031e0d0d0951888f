"""What a kind hands to its `.qmd`."""

from dataclasses import dataclass, field
from typing import Any

from pcalab.report.sheet import Sheet
from pcalab.sampling.setting import Setting


@dataclass
class Content:
    """Figures by their stable names, and the facts that sentences are made from."""

    figures: dict[str, Sheet] = field(default_factory=dict)
    # The settings that each figure draws.
    shown: dict[str, list[Setting]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    # The figure and panel for the index.
    cover: tuple[str, int] = ("", 0)

    def add(self, name: str, sheet: Sheet, shown: list[Setting]) -> None:
        self.figures[name], self.shown[name] = sheet, shown
