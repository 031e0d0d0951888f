"""How the variance is shared between the components."""

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pcalab.experiments.decomposition import Decomposition
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, ORANGE

SHOWN_COMPONENTS = 20


def scree(pca: Decomposition) -> Sheet:
    sheet = Sheet(["Each component", "Cumulative"], "Component", "Share of the total variance")
    shares = pca.explained[:SHOWN_COMPONENTS]
    places = np.arange(1, len(shares) + 1)
    sheet.axes[0].bar(places, shares, color=BLUE, width=0.7)
    sheet.axes[0].grid(axis="x", visible=False)
    sheet.axes[1].plot(places, shares.cumsum(), "o-", color=ORANGE, ms=4)
    for axes in sheet.axes:
        axes.set_xlim(0.4, len(shares) + 0.6)
    sheet.axes[1].set_ylim(0, 1.04 * (1 if shares.sum() > 0.3 else shares.sum()))
    _as_shares(sheet)
    return sheet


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
        axes.yaxis.set_major_formatter(PercentFormatter(1))
