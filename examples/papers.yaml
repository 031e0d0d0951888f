# Ten simulation studies from the literature, with their functions in papers.py.
# docs/papers.md sets the papers' figures beside these.
#
#   uv run snakemake --configfile examples/papers.yaml

title: Published studies, run again
seed: 1
output: ../results-papers

experiments:
  johnstone:
    title: The largest eigenvalue of noise (Johnstone 2001)
    kind: custom
    settings:
      - {dimension: [5, 10, 100], aspect_ratio: 1}
      - {dimension: [5, 10, 100], aspect_ratio: 0.25}
    center: false
    replicates: 10000
    measure: papers.py:largest
    summaries: [{cdf: [-3.90, -1.91, -1.27, 0.45, 0.98]}]
    theory: papers.py:tracy_widom
    tables:
      table1: {rows: at, columns: [dimension, samples], value: largest_cdf, digits: 3}

  ledoit-wolf:
    title: Shrinking the sample covariance (Ledoit and Wolf 2004)
    description: The dispersion is the variance of the true eigenvalues, whose mean is 1.
    kind: custom
    samples: 40
    dimension: 20
    center: false
    covariance: {function: papers.py:lognormal, dispersion: [0.1, 0.25, 0.5, 1, 1.5, 2]}
    method: [papers.py:sample, papers.py:shrunk]
    measure: papers.py:loss
    better: lower
    summaries: [mean, reduction]
    theory: papers.py:risk
    replicates: 2000
    figures:
      gain: {x: dispersion, y: loss_reduction}
      risk: {x: dispersion, y: loss_mean}

  sphericity:
    title: John's test in high dimensions (Ledoit and Wolf 2002)
    description: How often the test of sphericity rejects white noise, at a nominal 5%.
    kind: custom
    dimension: [4, 8, 16, 32, 64, 128]
    aspect_ratio: 1
    center: false
    measure: papers.py:rejection
    theory: papers.py:nominal
    replicates: 10000
    figures:
      size: {x: dimension, y: rejection_mean, ylabel: Share rejected}

  lee-zou-wright:
    title: New rows' scores shrink (Lee, Zou and Wright 2010)
    kind: custom
    samples: 100
    settings:
      - {aspect_ratio: [1, 20], replicates: 200}
      - {aspect_ratio: [100, 500], replicates: 50}
    covariance: papers.py:two_spikes
    measure: papers.py:shrinkage
    theory: papers.py:shrinkage_limit
    tables:
      table2: {rows: aspect_ratio, columns: component, value: shrinkage_mean}

  gavish-donoho:
    title: The best hard threshold is 4/√3 (Gavish and Donoho 2014)
    kind: custom
    parameters: {size: 100, strength: [0.5, 1, 1.25, 1.5, 1.732, 2, 2.5, 3, 4]}
    generate: papers.py:planted
    method: {function: papers.py:threshold, cut: [2.02, 2.309]}
    measure: papers.py:squared_error
    better: lower
    theory: papers.py:error_limit
    replicates: 200
    figures:
      risk: {x: strength, y: squared_error_mean, color: cut}

  zwick-velicer:
    title: Rules for the number of components (Zwick and Velicer 1986)
    kind: component_count
    settings:
      - {dimension: 36, samples: [72, 180], covariance: {factors: [3, 6], loading: [0.5, 0.8]}}
      - {dimension: 72, samples: [144, 360], covariance: {factors: [6, 9], loading: [0.5, 0.8]}}
    method: [parallel, map, kaiser]
    replicates: 200

  guadagnoli-velicer:
    title: Rows needed for stable loadings (Guadagnoli and Velicer 1988)
    description: They took a discrepancy under 0.01 to be good.
    kind: custom
    samples: [50, 100, 150, 200, 300, 500, 1000]
    dimension: 36
    covariance: {factors: [3, 6], loading: [0.4, 0.6, 0.8]}
    standardize: true
    measure: papers.py:discrepancy
    replicates: 100
    figures:
      gap: {x: samples, y: discrepancy_mean, color: loading, panel: factors, log: [x, y]}

  johnstone-lu:
    title: Sparse PCA by screening the variances (Johnstone and Lu 2009)
    kind: principal_directions
    samples: 128
    dimension: 512
    covariance: {spikes: [8], support: 16}
    method: [pca, {function: papers.py:screened, kept: [2, 4, 8, 16, 32, 64, 128, 256]}]
    replicates: 200

  regression:
    title: Principal component regression
    description: Too few components lose the signal, and too many fit the noise.
    kind: custom
    parameters: {samples: 60, dimension: 40, noise: [0.5, 1.5]}
    generate: papers.py:regression
    method: {function: papers.py:pcr, kept: [1, 2, 3, 5, 7, 10, 14, 20, 30, 40]}
    measure: papers.py:test_error
    better: lower
    figures:
      error: {x: kept, y: test_error_mean, color: noise, log: y, xlabel: Components kept}

  paul:
    title: One spike above noise (Paul 2007)
    kind: principal_directions
    dimension: [50, 200, 1000, 10000]
    aspect_ratio: 0.25
    covariance: {spikes: [2.5]}
    replicates: 4000
