cores: all
scheduler: greedy
rerun-incomplete: true
# The spec files say when a result is out of date, so their times are all that counts.
rerun-triggers: mtime
max-checksum-file-size: 0
# pcalab holds a lock that the operating system frees; Snakemake's would outlive a killed run.
nolock: true
quiet: [host, reason]
