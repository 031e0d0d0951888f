"""What a kind hands to its `.qmd`."""

from dataclasses import dataclass, field
from typing import Any

from pcalab.report.sheet import Sheet
from pcalab.report.tables import Pivot
from pcalab.sampling.setting import Setting


@dataclass
class Content:
    """Figures by their stable names, and the facts that sentences are made from."""

    figures: dict[str, Sheet] = field(default_factory=dict)
    # For each figure: the settings that it draws, the end of its caption, and its file's name.
    shown: dict[str, list[Setting]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    # Those that are saved as CSV and LaTeX, with their captions.
    tables: dict[str, tuple[Pivot, str]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    # The figure and panel for the index.
    cover: tuple[str, int] = ("", 0)

    def add(self, name: str, sheet: Sheet, shown: list[Setting], note: str = "") -> None:
        self.figures[name], self.shown[name], self.notes[name] = sheet, shown, note
