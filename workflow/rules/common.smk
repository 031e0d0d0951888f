import re
from pathlib import Path

PYTHON = sys.executable
OUTPUT = str(plan.folder.root)
EACH = plan.folder.experiment("{name}")


def any_of(names):
    return "|".join(map(re.escape, names))


wildcard_constraints:
    name=any_of(plan.experiments),
    part=r"\d+",
