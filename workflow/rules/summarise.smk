TABLES = []

# A rule's outputs are fixed, so there is one rule for each set of tables.
for tables, names in plan.names_by_tables().items():
    TABLES += [plan.folder.experiment(name).results / table for name in names for table in tables]

    rule:
        name:
            f"summarise_{Path(tables[-1]).stem}"
        input:
            EACH.spec,
            lambda wildcards: plan.receipts(wildcards.name),
            ancient(lambda wildcards: plan.downloads(wildcards.name)),
        output:
            EACH.findings,
            [EACH.results / table for table in tables],
        wildcard_constraints:
            name=any_of(names),
        message:
            "summarise {wildcards.name}"
        shell:
            "{PYTHON:q} -P -m pcalab.pipeline summarise {OUTPUT:q} {wildcards.name:q}"
