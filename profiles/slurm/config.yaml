# snakemake --profile profiles/slurm, or: pcalab run --profile profiles/slurm
# It needs pcalab's `slurm` extra, and a file system that the nodes share.
executor: slurm
jobs: 100
latency-wait: 60
# A job that runs out of time or memory is tried again with more, and keeps the blocks it finished.
retries: 2
# These two work without SLURM's accounting. If your site has accounts, drop them and name yours below.
slurm-status-command: squeue
slurm-no-account: true
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
