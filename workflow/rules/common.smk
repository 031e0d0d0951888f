import re
from pathlib import Path

PYTHON = sys.executable
OUTPUT = str(study.folder.root)
EACH = study.folder.experiment("{name}")


def any_of(names):
    return "|".join(map(re.escape, names))


def megabytes(wildcards, attempt):
    return attempt * study.experiments[wildcards.name].megabytes


def minutes(wildcards, attempt):
    return attempt * study.experiments[wildcards.name].minutes


wildcard_constraints:
    name=any_of(study.experiments),
    part=r"\d+",
    parts=r"\d+",
