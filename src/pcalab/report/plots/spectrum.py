"""How the variance is shared between the components."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pcalab.analysis.decomposition import Decomposition
from pcalab.report import text
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, COLOURS, FAINT, GREEN, INK, MUTED, NEUTRAL
from pcalab.trust.verdicts import STABLE, Verdict

SHOWN_COMPONENTS = 20
BARS = {
    "direction": ("Stable direction", BLUE, ""),
    "subspace": ("Stable subspace", GREEN, "////"),
    "unresolved": ("Unresolved", COLOURS[4], "...."),
    "noise": ("Noise", NEUTRAL, ""),
    "": ("Not judged", FAINT, ""),
}


def scree(pca: Decomposition, verdicts: list[Verdict]) -> Sheet:
    sheet = Sheet(["Each component", "Cumulative"], "Component", "Share of the total variance")
    shares = pca.explained[:SHOWN_COMPONENTS]
    places = np.arange(1, len(shares) + 1)
    _bars(sheet.axes[0], shares, verdicts[: len(shares)], pca.total_variance)
    sheet.axes[0].grid(axis="x", visible=False)
    sheet.axes[1].plot(places, shares.cumsum(), "o-", color=MUTED, ms=4)
    for axes in sheet.axes:
        axes.set_xlim(0.4, len(shares) + 0.6)
    sheet.axes[1].set_ylim(0, 1.04 * (1 if shares.sum() > 0.3 else shares.sum()))
    _as_shares(sheet)
    return sheet


def _bars(axes: Axes, shares: np.ndarray, verdicts: list[Verdict], total: float) -> None:
    names = np.array([each.verdict for each in verdicts] + [""] * (len(shares) - len(verdicts)))
    if verdicts and verdicts[-1].verdict == "noise":
        names[len(verdicts) :] = "noise"
    for name, (label, colour, hatch) in BARS.items():
        if (places := np.flatnonzero(names == name)).size:
            colour, label = (colour, label) if verdicts else (BLUE, "_")
            axes.bar(
                places + 1,
                shares[places],
                0.7,
                color=colour,
                hatch=hatch,
                edgecolor="white",
                lw=0,
                label=label,
            )
    for place, each in enumerate(verdicts, 1):
        if each.verdict in STABLE:
            axes.vlines(
                place,
                each.variance_low / total,
                min(1, each.variance_high / total),
                color=INK,
                lw=1.1,
            )
            axes.plot(
                place,
                each.variance_debiased / total,
                "o",
                color=INK,
                ms=3.5,
                label="True share, estimated",
            )


def reconstruction(pca: Decomposition) -> Sheet:
    sheet = Sheet([""], "Components kept", "Squared error ÷ total variance")
    left = np.maximum(1 - np.append(0, pca.explained.cumsum()), 0)
    # Far enough to see it level off.
    left = left[: max(11, 3 * int(np.sum(left > 0.05)))]
    sheet.axes[0].plot(left, "o-" if len(left) <= 40 else "-", color=BLUE, ms=4)
    sheet.axes[0].set_ylim(-0.02, 1.04)
    _as_shares(sheet)
    return sheet


def _as_shares(sheet: Sheet) -> None:
    for axes in sheet.axes:
        axes.xaxis.set_major_locator(
            MaxNLocator(7, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        )
        axes.yaxis.set_major_formatter(lambda share, _: text.percent(share, 4))
