"""Where the Quarto sources are."""

from pcalab.study.storage import PACKAGE

REPORTS = PACKAGE.parents[1] / "reports"
