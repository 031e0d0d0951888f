"""Runs the study in config.yaml, or the one in --configfile, and renders its reports."""

import sys

from snakemake.utils import min_version

from pcalab.pipeline.failures import without_traceback
from pcalab.pipeline.plan import Plan

min_version("9.27")

# The file is loaded here, not by `configfile:`, which merges studies and reads 1e6 as text.
with without_traceback():
    plan = Plan(workflow.config_settings.configfiles, workflow.config_settings.config_args or [])
    if workflow.is_main_process:
        plan.prepare()


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/summarise.smk"
include: "workflow/rules/report.smk"


rule all:
    input:
        rules.index.input,
        rules.index.output,
        TABLES,
    default_target: True
    message:
        "all done"


onstart:
    plan.withdraw_outdated()


onsuccess:
    if plan.folder.index.exists():
        print(f"Open {plan.folder.index}", file=sys.stderr)
