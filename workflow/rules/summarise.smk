TABLES = []

# A rule's outputs are fixed, so there is one rule for each set of tables.
for tables, names in study.names_by_tables().items():
    TABLES += [study.folder.experiment(name).results / table for name in names for table in tables]

    rule:
        name:
            f"summarise_{Path(tables[-1]).stem}"
        input:
            EACH.spec,
            lambda wildcards: study.receipts(wildcards.name),
            ancient(lambda wildcards: study.downloads(wildcards.name)),
        output:
            EACH.findings,
            [EACH.results / table for table in tables],
        wildcard_constraints:
            name=any_of(names),
        threads: 1
        resources:
            mem_mb=megabytes,
            runtime=minutes,
        message:
            "summarise {wildcards.name}"
        shell:
            "{PYTHON:q} -P -m pcalab.pipeline summarise {OUTPUT:q} {wildcards.name:q}"
