rule simulate:
    """Fills the store with a share of an experiment's blocks.

    The output is a receipt, because Snakemake deletes a job's outputs before it starts.
    """
    input:
        EACH.spec,
    output:
        EACH.receipt("{part}"),
    message:
        "simulate {wildcards.name}"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline simulate {OUTPUT:q} {wildcards.name:q} {wildcards.part}"
