"""Times pcalab beside its peers: uv run python -m benchmarks [--write] [SECTION ...]

The R peers need `Rscript` on PATH, with SimDesign, psych and FactoMineR; without, they are skipped.
"""

import argparse
import re
import tempfile
from pathlib import Path

from benchmarks import commands, functions
from benchmarks.measure import HEADINGS, ROOT, machine

SECTIONS = {
    "simulations": functions.simulations,
    "own": functions.own_studies,
    "tables": functions.tables,
    "reading": functions.reading,
    "commands": commands.studies,
    "files": commands.files,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=f"by default all of: {', '.join(SECTIONS)}")
parser.add_argument("--write", action="store_true", help="put the tables in docs/performance.md")
given = parser.parse_args()
print(machine())
for name in given.sections or SECTIONS:
    lines = [HEADINGS]
    print(HEADINGS)
    with tempfile.TemporaryDirectory() as scratch:
        for line in SECTIONS[name](Path(scratch)):
            print(line, flush=True)
            lines.append(line)
    if given.write:
        page = ROOT / "docs" / "performance.md"
        text = page.read_text(encoding="utf-8")
        for part, content in [(name, "\n".join(lines)), ("machine", machine())]:
            text = re.sub(
                rf"(?s)(<!-- {part} -->\n).*?(<!-- end -->)", rf"\g<1>{content}\n\2", text
            )
        page.write_text(text, encoding="utf-8")
