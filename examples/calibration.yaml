# How often pcalab's verdicts are wrong, beside parallel analysis and the bootstrap.
# docs/calibration.md has the results. It takes a few minutes on two cores:
#
#   uv run snakemake --configfile examples/calibration.yaml

title: Are the verdicts right?
seed: 2027
output: ../results-calibration

experiments:
  spectra:
    title: Gaussian tables, from no spike to a near tie
    kind: calibration
    samples: 160
    dimension: 50
    # No spike; one; a large one hiding a small one; a tie; a near tie; a smooth spectrum.
    covariance: &spectra [identity, {spikes: [[4], [100, 3], [6, 6], [7, 6]]}, {ar1: 0.7}]
    standardize: [false, true]
    replicates: 400

  narrow:
    title: Few variables
    kind: calibration
    samples: 400
    dimension: [4, 10]
    covariance: *spectra
    standardize: [false, true]
    replicates: 400

  tiny:
    title: Twenty rows
    kind: calibration
    samples: 20
    dimension: 5
    covariance: [identity, {spikes: [[12], [6, 6]]}]
    standardize: [false, true]
    replicates: 400

  weak:
    title: A weak spike among 100 variables
    kind: calibration
    samples: 200
    dimension: 100
    covariance: [identity, {spikes: [3]}]
    standardize: [false, true]
    replicates: 400

  wide:
    title: More variables than rows
    kind: calibration
    samples: 60
    dimension: 200
    covariance: [identity, {spikes: [[12], [100, 12], [20, 20]]}]
    standardize: [false, true]
    replicates: 400

  tails: &faulty
    title: Heavy tails and counts
    kind: calibration
    samples: 160
    dimension: [4, 50]
    covariance: [identity, {spikes: [4]}]
    distribution: [{student_t: 5}, {multivariate_t: 5}, {poisson: 3}]
    standardize: [false, true]
    replicates: 400

  dependent: &gaussian
    <<: *faulty
    title: Dependent rows
    distribution: gaussian
    autocorrelation: [0.5, 0.9]

  outlier:
    <<: *gaussian
    title: One outlying row
    autocorrelation: 0
    outliers: 1

  unequal:
    <<: *gaussian
    title: Columns of unequal variance
    autocorrelation: 0
    column_scales: 3
