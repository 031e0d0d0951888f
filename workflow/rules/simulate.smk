rule simulate:
    """Fills the store with a share of an experiment's blocks.

    The output is a receipt, because Snakemake deletes a job's outputs before it starts.
    """
    input:
        EACH.spec,
    output:
        EACH.receipt("{part}", "{parts}"),
    threads: 1
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    message:
        "simulate {wildcards.name}, part {wildcards.part} of {wildcards.parts}"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline simulate {OUTPUT:q} {wildcards.name:q}"
        " {wildcards.part} {wildcards.parts}"


rule clean:
    """Removes the stored blocks that the study no longer uses."""
    localrule: True
    message:
        "clear unused blocks"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline clean {OUTPUT:q}"
