"""A figure made of equal panels, saved whole for slides and cut into panels for the page.

The page lays the panels out itself, so that on a phone they stack instead of shrinking.
"""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import Formatter
from PIL import Image

from pcalab.files import replacing
from pcalab.report import text
from pcalab.report.style import INK, MUTED

DPI = 200
# All lengths are inches. Panel sizes go by the number of columns; at 4 they fill a phone.
PANEL_SIZES = {1: (4.1, 2.9), 2: (3.9, 2.85), 3: (2.6, 2.3)}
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
        width: float | None = None,
        height: float | None = None,
        columns: int | None = None,
    ) -> None:
        """One panel for each title; `small` puts three in a row."""
        count = len(titles)
        self.titles = titles
        self.columns = columns or (3 if small and count not in (1, 2, 4) else min(count, 2))
        self.width, self.height = PANEL_SIZES[self.columns]
        self.width, self.height = width or self.width, height or self.height
        self._right_margin = 0.2
        # Room to keep free beneath each panel.
        self.footer = 0.0
        self._last_steps: list[Callable[[], None]] = []
        self.figure = Figure(dpi=DPI)
        self._canvas = FigureCanvasAgg(self.figure)
        self.axes = [self.figure.add_axes((0, 0, 1, 1)) for _ in titles]
        for axes in self.axes:
            axes.set(xlabel=xlabel, ylabel=ylabel)
            axes.locator_params(nbins=4 if self.columns == 3 else 6)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(_PlainFormatter())

    def colour_bar(self, axes: Axes, colours: ScalarMappable, label: str) -> None:
        self._right_margin = 0.95
        bar = self.figure.colorbar(colours, cax=axes.inset_axes((1.03, 0.1, 0.035, 0.8)))
        bar.ax.locator_params(nbins=4)
        bar.ax.yaxis.set_major_formatter(_PlainFormatter())
        bar.ax.spines[:].set_visible(False)
        bar.set_label(text.shortened(label, 30), size=9)

    def when_laid_out(self, step: Callable[[], None]) -> None:
        """For drawing that depends on the panels' final size."""
        self._last_steps.append(step)

    def save(self, path: Path) -> None:
        """The whole figure, as PNG or PDF. Call `cut_up` first."""
        with replacing(path) as temporary:
            if path.suffix == ".png":
                self._image.save(temporary, dpi=(DPI, DPI), compress_level=3)
            else:
                self.figure.savefig(temporary, metadata={"CreationDate": None})

    def cut_up(self, stage: Path, stem: str) -> tuple[list[Picture], Picture | None]:
        """Lays it out and draws it, and writes each panel and the legend into `stage`."""
        legend_width, legend_height = self._add_legend()
        self._lay_out(legend_height)
        for step in self._last_steps:
            step()
        self._canvas.draw()
        self._image = image = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")

        def cut(name: str, title: str, x: float, y: float, width: float, height: float) -> Picture:
            left, top, right, bottom = (round(DPI * v) for v in (x, y, x + width, y + height))
            part = image.crop((left, top, min(right, image.width), min(bottom, image.height)))
            part.save(stage / f"{stem}-{name}.png", compress_level=4)
            return Picture(f"{stem}-{name}.png", width, title)

        panels = [
            cut(str(place), title, *self._corner(place), self.width, self.height)
            for place, title in enumerate(self.titles)
        ]
        if not legend_height:
            return panels, None
        labels = "; ".join(label.get_text() for label in self.figure.legends[0].get_texts())
        width, height = self.figure.get_size_inches()
        corner = max(0, width - legend_width) / 2, height - legend_height
        return panels, cut("legend", labels, *corner, legend_width, legend_height)

    def _corner(self, place: int) -> tuple[float, float]:
        """From the top left."""
        row, column = divmod(place, self.columns)
        return column * self.width, row * self.height

    def _add_legend(self) -> tuple[float, float]:
        """One legend for all panels; returns its size."""
        entries: dict[str, Artist] = {}
        for axes in self.axes:
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
                # Matplotlib hides a label that starts with an underscore; callers pad theirs.
                entries.setdefault(text.shortened(label.strip(), 52), handle)
        if not entries:
            return 0, 0
        # Grey and black lines are theory and guides; they follow the coloured data.
        labels = sorted(entries, key=lambda label: _is_reference(entries[label]))
        for columns in range(min(len(labels), 4), 0, -1):
            self.figure.legends.clear()
            handles = [entries[label] for label in labels]
            legend = self.figure.legend(handles, labels, loc="lower center", ncols=columns)
            for mark in legend.legend_handles:
                if isinstance(mark, PathCollection):
                    mark.set(sizes=[28], alpha=1)
            box = legend.get_window_extent()
            if box.width / DPI <= min(LEGEND_WIDTH, self.columns * self.width):
                break
        return box.width / DPI, box.height / DPI + 0.1

    def _lay_out(self, legend_height: float) -> None:
        """Gives every panel the margins that the fullest one needs."""
        for axes in self.axes:
            axes.set_xlabel(_wrapped(axes.get_xlabel(), self.width - 0.7))
            axes.set_ylabel(_wrapped(axes.get_ylabel(), self.height - 0.5))
        left, bottom = np.max([self._margins(axes) for axes in self.axes], axis=0)
        bottom += self.footer
        room = int((self.width - left) * CHARACTERS_PER_INCH)
        titles = [textwrap.wrap(title, room, max_lines=3, placeholder="…") for title in self.titles]
        top = 0.14 + LINE_HEIGHT * max(map(len, titles))
        self.height += top - 0.14 + max(0, bottom - 0.55)
        width = self.columns * self.width
        height = ceil(len(self.axes) / self.columns) * self.height + legend_height
        self.figure.set_size_inches(width, height)
        for place, axes in enumerate(self.axes):
            x, y = self._corner(place)
            axes.set_title("\n".join(titles[place]))
            corner = (x + left) / width, 1 - (y + self.height - bottom) / height
            size = self.width - left - self._right_margin, self.height - bottom - top
            axes.set_position((*corner, size[0] / width, size[1] / height))

    def _margins(self, axes: Axes) -> tuple[float, float]:
        if not axes.axison:
            return 0.2, 0.1
        # The number of ticks depends on the size, so they are measured at about the final one.
        self.figure.set_size_inches(self.width - 0.9, self.height - 0.7)
        low, high = sorted(axes.get_ylim())
        visible = [t for t in axes.get_yticklabels() if low <= t.get_position()[1] <= high]
        wide = max((label.get_window_extent().width for label in visible), default=0) / DPI
        tall = max(
            (label.get_window_extent().height for label in axes.get_xticklabels()), default=0
        )
        left = wide + 0.16 + _height(axes.get_ylabel())
        return left, tall / DPI + 0.18 + _height(axes.get_xlabel())


def _wrapped(label: str, inches: float) -> str:
    room = int(inches * (CHARACTERS_PER_INCH + 1))
    return label if len(label) <= room else textwrap.fill(label, room, max_lines=2, placeholder="…")


def _height(label: str) -> float:
    return 0.23 + LINE_HEIGHT * label.count("\n") if label else 0


class _PlainFormatter(Formatter):
    """Whole values on every tick: a common factor would be printed over the title."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        assert self.axis is not None
        span = abs(np.diff(self.axis.get_view_interval())[0])
        if abs(x) < 1e-9 * span:
            return "0"
        if abs(x) >= 1e7 or abs(x) < 1e-4:
            return text.scientific(x, 3)
        return text.number(x, 7)


def _is_reference(handle: Artist) -> bool:
    return isinstance(handle, Line2D) and handle.get_color() in (INK, MUTED)
