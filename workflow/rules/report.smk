from pcalab.report import quarto

QUARTO = ancient(study.quarto)


rule install_quarto:
    output:
        quarto.INSTALLED,
    # On the login node, since a cluster's other nodes may have no network.
    localrule: True
    # First, so that a missing network shows before a long simulation and not after it.
    priority: 1
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline quarto"


rule report:
    """Draws an experiment's figures and renders its page."""
    input:
        EACH.spec,
        EACH.page_spec,
        EACH.findings,
        QUARTO,
    output:
        EACH.report,
        EACH.card,
        EACH.cover,
    threads: 1
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    message:
        "report on {wildcards.name}"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline report {OUTPUT:q} {wildcards.name:q}"


rule index:
    input:
        study.folder.index_spec,
        expand([str(path) for path in rules.report.output], name=study.experiments),
        QUARTO,
    output:
        study.folder.index,
    localrule: True
    message:
        "index of the reports"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline index {OUTPUT:q}"
