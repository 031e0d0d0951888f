# The study that `uv run snakemake` runs. To add an experiment, copy an entry under `experiments`,
# give it a new name and run again: only what is new gets simulated.
#
# A list where one value would do is an axis of a grid, at any depth: samples: [50, 100] or
# {ar1: [0.5, 0.9]}. Every combination is run.
#
#   kind           norm_concentration, principal_directions, eigenvalue_spread, component_count,
#                  calibration, custom (your own functions: docs/custom.md), analysis or geometry
#   title, description, seed    optional, for this experiment alone
#   samples        n, the rows of one sample       \  give two of these three;
#   dimension      p, the number of variables       > norm_concentration takes
#   aspect_ratio   p / n                           /  dimension alone
#   replicates     how often each setting is simulated; default 1000
#   covariance     identity (default)
#                  {spikes: [10, 5]}            these eigenvalues, and the rest 1
#                  {spikes: [[2], [3], [5]]}    a sweep over one spike's strength
#                  {spikes: [5], support: 10}   its direction on 10 coordinates, not all
#                  {eigenvalues: [4, 2, 1]}, {matrix: [[2, 1], [1, 2]]}, {file: cov.csv}: these fix p
#                  {ar1: 0.9}                   correlation 0.9^k between variables k apart
#                  {equicorrelation: 0.3}       one correlation between all pairs
#                  {power_law: 1.0}             the k-th eigenvalue is k^-1.0
#                  {factors: 3, loading: 0.6}  equal groups of variables, each with one factor
#                  {table: mine.csv}           that table's covariance
#                  Where only eigenvalues are given, their directions are random.
#   distribution   gaussian (default), uniform, rademacher, laplace, {student_t: 5}, {multivariate_t: 5},
#                  or counts with this mean: {poisson: 3}
#   autocorrelation, outliers, column_scales    dependent rows, rows × 10, unequal columns
#   standardize, center   true for correlation PCA; false for a known mean
#   components     how many directions to follow; default: the number of spikes, else up to 3
#   method         estimators to compare on the same draws: [pca, spatial_sign, robust], or file.py:function
#   precision      in place of a count: run until the headline's standard error is this small
#   settings       a list of settings, in place of crossing all lists
#   measure, summaries, figures, tables    add your own to the page
#   engine         auto (default); dense draws every sample; reduced is the exact shortcut that
#                  auto takes for Gaussian data with identity or spikes
#
# To analyse your own data, copy `penguins` below. Paths are relative to this file.
#
#   table or matrix    observations in rows (CSV, TSV, xlsx, Parquet, .npy, or an address); or a
#                      covariance or correlation matrix, with `samples` if you know it
#   columns, exclude   names or patterns, such as [q*]; ids, dates and text are left out anyway
#   transpose          true if the variables are in rows
#   missing            auto (default), impute, drop_rows, drop_columns, mean or forward_fill
#   missing_values     codes for a gap, such as -99
#   transform          log, or log_cpm for counts
#   standardize        true by default for the analysis of a table
#   row_order          sequence (default) if neighbouring rows may be dependent, else arbitrary
#   group              the column that names repeated subjects; by default an identifier that repeats
#   robust             true to pull far rows in first
#   color, metadata    a column to colour the scores by; a sheet that has it, joined by row label
#   coordinates        a sheet with each variable's latitude and longitude, for maps
#
# A geometry takes two columns of a table, or a 2×2 matrix. Every key is in docs/config.md.

title: How far can PCA be trusted?
seed: 2015
output: results

experiments:
  norms:
    title: Gaussian vectors live on a thin shell
    kind: norm_concentration
    dimension: [1, 2, 10, 100, 1000, 10000]
    replicates: 20000

  norms-other-laws:
    title: The shell without the Gaussian
    kind: norm_concentration
    dimension: [2, 10, 100, 1000]
    distribution: [uniform, laplace, {student_t: 5}, {multivariate_t: 5}]
    replicates: 10000

  plane:
    title: Sample directions in the plane
    kind: principal_directions
    samples: [5, 10, 30, 100, 300, 1000]
    covariance: {spikes: [3]}
    dimension: 2
    replicates: 10000

  directions:
    title: Sample directions in 100 dimensions
    kind: principal_directions
    samples: [10, 25, 50, 100, 200, 400, 800, 3200, 12800]
    dimension: 100
    covariance: [{spikes: [3]}, {spikes: [10, 5]}]
    replicates: 1000

  transition:
    title: The phase transition, up to a million dimensions
    kind: principal_directions
    dimension: [100, 1000, 1000000]
    aspect_ratio: 0.5
    covariance: {spikes: [[1.2], [1.4], [1.6], [1.7], [1.8], [2], [2.5], [3], [4]]}
    replicates: 500

  ties:
    title: Tied eigenvalues
    kind: principal_directions
    samples: [25, 100, 400, 1600, 6400]
    dimension: 50
    covariance: {spikes: [5, 5]}
    replicates: 1000

  spread:
    title: The eigenvalues of pure noise
    kind: eigenvalue_spread
    samples: [50, 100, 150, 400, 800, 2000, 10000]
    dimension: 200
    replicates: 4000

  spikes:
    title: Spikes leave the bulk
    kind: eigenvalue_spread
    samples: 400
    dimension: 200
    covariance: {spikes: [[1.3], [1.6], [2], [2.5], [3], [4], [5]]}
    replicates: 1000

  count:
    title: How many components are there?
    kind: component_count
    samples: [30, 60, 120, 240]
    dimension: 18
    covariance: {factors: 3, loading: [0.5, 0.8]}
    replicates: 100

  spearman:
    title: Spearman's school marks of 1904
    description: >
      Charles Spearman correlated pupils' ranks in six subjects. Dennis Sun's lecture quotes
      (.958, .882, .803, .750, .673, .646) as the first principal component; those numbers are
      the one-factor loadings, and both are shown here.
    kind: analysis
    matrix: data/spearman.csv

  canada:
    title: The geometry of PCA, on a map of Canada
    description: The largest place in each 2° cell of longitude and latitude, from GeoNames (CC BY 4.0).
    kind: geometry
    table: data/canadian-places.csv

  stations:
    title: Temperatures at four stations
    description: Covariances of the hourly temperatures of 2015, in °C², from NOAA's Climate Reference Network.
    kind: analysis
    matrix: data/four-stations.csv

  penguins:
    title: "A table like yours: the Palmer penguins"
    description: Measurements of 344 penguins by Kristen Gorman and the Palmer Station LTER (CC0).
    kind: analysis
    table: data/penguins.csv
    color: species
