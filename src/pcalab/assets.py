"""Where the Snakefile, the rules, the Quarto sources and the examples are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; in a checkout they are at its top.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").exists() else PACKAGE.parents[1]
REPORTS = ROOT / "reports"
