rule download:
    """Fetches the remote files that the user's cache lacks."""
    output:
        study.folder.downloaded,
    localrule: True
    priority: 1
    message:
        "download"
    shell:
        "{PYTHON:q} -P -m pcalab.pipeline download {OUTPUT:q}"
