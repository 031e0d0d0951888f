"""Runs the study in config.yaml, or the one in --configfile, and renders its reports."""

import sys

from snakemake.utils import min_version

from pcalab.pipeline import collect_garbage_seldom

collect_garbage_seldom()

from pcalab.pipeline.failures import without_traceback
from pcalab.pipeline.outline import OUTPUT_VARIABLE, Outline
from pcalab.pipeline.plan import Plan

min_version("9.27")

# The config is loaded here, not by `configfile:`, which merges studies and reads 1e6 as text.
with without_traceback():
    if workflow.is_main_process:
        given = workflow.config_settings
        on_cluster = (workflow.resource_settings.nodes or 1) > 1
        dry = workflow.output_settings.dryrun
        plan = Plan(given.configfiles, given.config_args or [], on_cluster, dry)
        plan.announce()
    study = Outline.saved()


envvars:
    OUTPUT_VARIABLE,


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
    with without_traceback():
        plan.start()
    if not on_cluster:
        # It is meant for a cluster's queue, and its timer would hold up the exit by a second.
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    if study.folder.index.exists():
        print(f"Open {study.folder.index}", file=sys.stderr)
