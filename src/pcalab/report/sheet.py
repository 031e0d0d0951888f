"""A figure made of equal panels, saved whole for slides and cut into panels for the page.

The page lays the panels out itself, so that on a phone they stack instead of shrinking.
"""

import textwrap
import warnings
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from pcalab.study.storage import replacing

DPI = 200
# Inches, by the number of columns.
PANEL_SIZES = {1: (4.9, 3.3), 2: (3.9, 3.0), 3: (2.6, 2.45)}
LEGEND_WIDTH = 3.9
LINE_HEIGHT = 0.165
CHARACTERS_PER_INCH = 14


@dataclass(frozen=True)
class Picture:
    file: str
    inches: float
    title: str


class Sheet:
    def __init__(
        self,
        titles: list[str],
        xlabel: str = "",
        ylabel: str = "",
        *,
        small: bool = False,
        left: float = 0.72,
        height: float | None = None,
    ) -> None:
        """One panel for each title. `small` puts three in a row; `left` and `height` are inches."""
        count = len(titles)
        self.columns = 3 if small and count not in (1, 2, 4) else min(count, 2)
        self.width, usual_height = PANEL_SIZES[self.columns]
        self.titles, self._left = titles, left
        wrapped = [
            textwrap.wrap(title, int((self.width - left) * CHARACTERS_PER_INCH), max_lines=3)
            for title in titles
        ]
        self._top = 0.14 + LINE_HEIGHT * max(map(len, wrapped))
        self.height = (height or usual_height) + self._top - 0.3
        self.figure = Figure(dpi=DPI)
        self.axes = [self.figure.add_axes((0, 0, 1, 1)) for _ in titles]
        for axes, lines in zip(self.axes, wrapped, strict=True):
            axes.set(title="\n".join(lines), xlabel=xlabel, ylabel=ylabel)
            axes.locator_params(nbins=4 if self.columns == 3 else 6)
        self.bottom = 0.55

    def save(self, png: Path, pdf: Path, stage: Path) -> tuple[list[Picture], Picture | None]:
        """Writes the whole figure, and into `stage` each panel and the legend."""
        canvas = FigureCanvasAgg(self.figure)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            legend_height = self._lay_out()
            canvas.draw()
            image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            with replacing(pdf) as temporary:
                self.figure.savefig(temporary, metadata={"CreationDate": None})
        with replacing(png) as temporary:
            image.save(temporary, dpi=(DPI, DPI), compress_level=3)

        def cut(name: str, title: str, x: float, y: float, width: float, height: float) -> Picture:
            left, top, right, bottom = (round(DPI * v) for v in (x, y, x + width, y + height))
            image.crop((left, top, right, bottom)).save(stage / f"{png.stem}-{name}.png")
            return Picture(f"{png.stem}-{name}.png", width, title)

        panels = [
            cut(str(place), title, *self._corner(place), self.width, self.height)
            for place, title in enumerate(self.titles)
        ]
        if not legend_height:
            return panels, None
        box = self.figure.legends[0].get_window_extent()
        labels = "; ".join(text.get_text() for text in self.figure.legends[0].get_texts())
        top = self.figure.get_figheight() - legend_height
        return panels, cut("legend", labels, box.x0 / DPI, top, box.width / DPI, legend_height)

    def _corner(self, place: int) -> tuple[float, float]:
        """Inches from the top left."""
        row, column = divmod(place, self.columns)
        return column * self.width, row * self.height

    def _lay_out(self) -> float:
        """Places the panels above one legend for them all, and returns the legend's height."""
        entries = {}
        for axes in self.axes:
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
                entries.setdefault(textwrap.shorten(label, 52, placeholder="…"), handle)
        legend_height = 0.0
        if entries:
            entry_width = 0.45 + max(map(len, entries)) / (CHARACTERS_PER_INCH + 2)
            columns = max(1, min(len(entries), int(LEGEND_WIDTH / entry_width)))
            legend_height = 0.14 + 0.19 * ceil(len(entries) / columns)
            self.figure.legend(
                entries.values(), entries, loc="lower center", ncols=columns, borderaxespad=0.2
            )
        width = self.columns * self.width
        height = ceil(len(self.axes) / self.columns) * self.height + legend_height
        self.figure.set_size_inches(width, height)
        for place, axes in enumerate(self.axes):
            x, y = self._corner(place)
            axes.set_position(
                (
                    (x + self._left) / width,
                    1 - (y + self.height - self.bottom) / height,
                    (self.width - self._left - 0.2) / width,
                    (self.height - self.bottom - self._top) / height,
                )
            )
        return legend_height
