"""The figures' look. `reports/theme.css` has the same colours and font."""

import warnings
from typing import Any

import matplotlib
from matplotlib import font_manager

from pcalab.assets import REPORTS

INK, MUTED, FAINT = "#1c2733", "#5b6775", "#e4e8ec"
NEUTRAL, DIVERGING = "#aab3bd", "RdBu_r"
# Okabe and Ito's colours, which stay distinct under the common forms of colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
BLUE, ORANGE, GREEN = COLOURS[:3]
MARKERS = ["o", "s", "^", "D", "v", "P"]
# For more series than that, two of Paul Tol's colours, which go with them.
SERIES = list(zip([*COLOURS, "#882255", "#999933"], [*MARKERS, "X", "<"], strict=True))
THEORY: dict[str, Any] = {"color": INK, "linestyle": (0, (4, 2)), "linewidth": 1.2, "zorder": 2.5}
GUIDE: dict[str, Any] = {"color": MUTED, "linestyle": (0, (1, 2)), "linewidth": 1.2}
# For names in scripts that Inter lacks, whichever of these the machine has.
FALLBACK_FONTS = [
    "DejaVu Sans",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Arial Unicode MS",
    "Droid Sans Fallback",
]


def series_style(place: int) -> dict[str, Any]:
    """Once the colours run out, they return with other markers."""
    turns, colour = divmod(place, len(SERIES))
    return {"color": SERIES[colour][0], "marker": SERIES[(colour + turns) % len(SERIES)][1]}


def use() -> None:
    fonts = font_manager.fontManager
    fonts.ttflist = [font for font in fonts.ttflist if font.name != "Inter"]
    for path in sorted((REPORTS / "vendor" / "inter").glob("*.ttf")):
        fonts.addfont(path)
    present = set(fonts.get_font_names())
    warnings.filterwarnings("ignore", "Glyph .* missing")
    matplotlib.rcdefaults()
    settings: dict[Any, Any] = {
        "font.family": ["Inter", *(name for name in FALLBACK_FONTS if name in present)],
        "font.size": 9.5,
        "text.color": INK,
        "text.parse_math": False,
        "text.hinting": "no_hinting",
        "axes.titlesize": 9.5,
        "axes.titlelocation": "left",
        "axes.titley": 1.0,
        "axes.titlepad": 8,
        "axes.labelcolor": INK,
        "axes.edgecolor": "#9aa4af",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 5),
        "grid.color": FAINT,
        "grid.linewidth": 0.6,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelsize": 9,
        "ytick.labelsize": 9,
        "xtick.major.size": 0,
        "ytick.major.size": 0,
        "xtick.major.pad": 5,
        "lines.linewidth": 1.4,
        "lines.markersize": 5,
        "legend.frameon": False,
        "legend.fontsize": 9,
        "legend.columnspacing": 1.3,
    }
    matplotlib.rcParams.update(settings)
