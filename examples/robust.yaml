# Robust against ordinary PCA under heavy tails, with the two functions in robust.py.
#
#   uv run snakemake --configfile examples/robust.yaml

title: Robust PCA
seed: 1
output: ../results-robust

experiments:
  heavy-tails:
    title: Robust against ordinary PCA under heavy tails
    kind: principal_directions
    samples: [50, 100, 200, 400]
    dimension: 20
    covariance: {spikes: [4]}
    distribution:
      - gaussian
      - {multivariate_t: 3}
      - {name: contaminated, function: robust.py:contaminated, share: 0.05}
    method:
      - pca   # the first is the baseline
      - spatial_sign
      - {name: winsorised, function: robust.py:winsorised, share: 0.5}
    replicates: 500
