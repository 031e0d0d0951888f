# How often pcalab's verdicts are wrong, beside parallel analysis and the bootstrap.
# docs/calibration.md has the results. It takes about ten minutes on two cores:
#
#   uv run snakemake --configfile examples/calibration.yaml

title: Are the verdicts right?
seed: 2029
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

  uneven:
    title: An exact tie above an uneven spectrum
    kind: calibration
    samples: [100, 400]
    covariance: {eigenvalues: [8, 8, 4, 3, 2.4, 2, 1.6, 1.3, 1]}
    replicates: 400

  drift:
    title: Drifting series with noise
    kind: calibration
    samples: 200
    dimension: 8
    covariance: [identity, {spikes: [30]}]
    drift: [0.3, 0.6, 1]
    standardize: [false, true]
    replicates: 400

  slow:
    title: Slowly moving curves
    kind: calibration
    samples: 360
    dimension: 10
    covariance: {ar1: 0.98}
    autocorrelation: [0.9, 0.99]
    standardize: [false, true]
    replicates: 400

  volatility:
    title: Daily returns
    kind: calibration
    samples: 1000
    dimension: 10
    covariance: {spikes: [10]}
    volatility: 0.08
    standardize: [false, true]
    replicates: 400

  groups:
    title: Repeated subjects
    kind: calibration
    settings:
      - {samples: 160, dimension: 50, groups: 10}
      - {samples: 400, dimension: 10, groups: 20}
      - {samples: 400, dimension: 4, groups: 40}
    covariance: [identity, {spikes: [12]}]
    standardize: [false, true]
    replicates: 400

  gaps: &gappy
    title: Uneven gaps that depend on another column
    kind: calibration
    settings:
      - {samples: 160, dimension: 50, covariance: [identity, {spikes: [4]}]}
      - {samples: 400, dimension: 10, covariance: {spikes: [6, 6]}}
    gaps: [0.15, 0.3]
    standardize: [false, true]
    replicates: 400

  filling:
    <<: *gappy
    title: Other ways with gaps
    settings: {samples: 400, dimension: 6, covariance: {spikes: [[6, 3], [6, 6]]}}
    gaps: 0.12
    method: [mean, forward_fill, drop_rows]

  robust:
    title: Far rows pulled in
    kind: calibration
    samples: 160
    dimension: 50
    covariance: [identity, {spikes: [4]}]
    settings: [{distribution: [gaussian, {multivariate_t: 5}]}, {outliers: [1, 8]}]
    method: robust
    standardize: [false, true]
    replicates: 400

  loadings:
    title: Which variables load?
    kind: calibration
    settings:
      - {samples: 160, dimension: 50, covariance: {spikes: [4], support: 15, directions: cosine}}
      - {samples: 2000, dimension: 10, covariance: {spikes: [4], support: 5, directions: cosine}}
      - {samples: 50, dimension: 500, covariance: {spikes: [60], support: 50, directions: cosine}}
      - {samples: 300, dimension: 12, covariance: {factors: 3, loading: 0.7}}
    standardize: [false, true]
    replicates: 400
