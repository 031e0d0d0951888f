from pcalab.report import quarto

QUARTO = [] if quarto.on_path() else [ancient(str(quarto.INSTALLED))]


rule install_quarto:
    output:
        quarto.INSTALLED,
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
    message:
        "report on {wildcards.name}"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline report {OUTPUT:q} {wildcards.name:q}"


rule index:
    input:
        plan.folder.index_spec,
        expand([str(path) for path in rules.report.output], name=plan.experiments),
        QUARTO,
    output:
        plan.folder.index,
    message:
        "index of the reports"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline index {OUTPUT:q}"
