# The timed work of the peers in R: Rscript peers.R FUNCTION ARGUMENT ...

clock <- function() as.numeric(Sys.time())

report <- function(seconds, answer, error = 0) {
  cat(sprintf('\n{"seconds": %.9g, "answer": %.12g, "error": %.9g}\n', seconds, answer, error))
}

# Runs `batch(count)` for about a second and a half; it returns one value for each replicate.
looped <- function(batch) {
  batch(2)
  start <- clock()
  batch(2)
  count <- max(8, ceiling(3 / (clock() - start)))
  start <- clock()
  values <- batch(count)
  report((clock() - start) / count, mean(values), sd(values) / sqrt(count))
}

SimDesign <- function(n, p) {
  n <- as.integer(n)
  p <- as.integer(p)
  generate <- function(condition, fixed_objects) {
    x <- matrix(rnorm(n * p), n)
    x[, 1] <- x[, 1] * sqrt(3)
    x
  }
  analyse <- function(condition, dat, fixed_objects) {
    x <- dat - rep(colMeans(dat), each = n)
    c(top = eigen(if (n > p) crossprod(x) else tcrossprod(x), symmetric = TRUE)$values[1] / (n - 1))
  }
  looped(function(count) {
    found <- SimDesign::runSimulation(SimDesign::createDesign(n = n), count, generate, analyse, save = FALSE, verbose = FALSE)
    found$top
  })
}

# Ledoit and Wolf's study, with a diagonal covariance, which costs less to draw from.
SimDesign_shrinkage <- function(n, p) {
  n <- as.integer(n)
  p <- as.integer(p)
  spectrum <- function(spread) p * prop.table(exp(spread * qnorm((seq_len(p) - 0.5) / p)))
  values <- spectrum(uniroot(function(s) mean((spectrum(s) - 1)^2) - 0.5, c(0, 9), tol = 1e-9)$root)
  roots <- rep(sqrt(values), each = n)
  truth <- diag(values)
  unit <- diag(p)
  generate <- function(condition, fixed_objects) matrix(rnorm(n * p) * roots, n)
  analyse <- function(condition, dat, fixed_objects) {
    s <- crossprod(dat) / n
    level <- sum(s * unit) / p
    size <- sum(s^2)
    weight <- min(1, (sum(rowSums(dat^2)^2) / n - size) / n / (size - p * level^2))
    c(sample = sum((s - truth)^2) / p, shrunk = sum(((1 - weight) * s + weight * level * unit - truth)^2) / p)
  }
  batch <- function(count) {
    found <- SimDesign::runSimulation(SimDesign::createDesign(n = n), count, generate, analyse, save = FALSE, verbose = FALSE)
    found$shrunk - found$sample
  }
  # As many replicates as pcalab runs, so that its start is spread as thinly.
  batch(2)
  start <- clock()
  values <- batch(5000)
  report((clock() - start) / 5000, mean(values), sd(values) / sqrt(5000))
}

fa.parallel_loop <- function(n, p) {
  n <- as.integer(n)
  p <- as.integer(p)
  options(mc.cores = 1)
  looped(function(count) {
    replicate(count, {
      x <- 0.5 * matrix(rnorm(n * 6), n)[, rep(1:6, each = p / 6)] + sqrt(0.75) * rnorm(n * p)
      psych::fa.parallel(x, fa = "pc", sim = FALSE, plot = FALSE)$ncomp
    })
  })
}

rWishart <- function(n, p) {
  m <- as.integer(n) - 1
  # The non-zero eigenvalues are the same with the two sizes swapped, and the matrix is smaller.
  sizes <- sort(c(m, as.integer(p)))
  looped(function(count) {
    apply(stats::rWishart(count, sizes[2], diag(sizes[1])), 3, function(w) {
      eigen(w, symmetric = TRUE, only.values = TRUE)$values[1] / m
    })
  })
}

fa.parallel <- function(path) {
  x <- read.csv(path)
  loadNamespace("psych")
  options(mc.cores = 1)
  start <- clock()
  found <- psych::fa.parallel(x, fa = "pc", sim = FALSE, plot = FALSE)
  report(clock() - start, found$ncomp)
}

# From the file to its tables and its two plots; the caller times the whole process.
FactoMineR <- function(path) {
  found <- FactoMineR::PCA(read.csv(path, colClasses = "numeric"), ncp = 10, graph = FALSE)
  pdf(tempfile())
  plot(found, choix = "ind", label = "none", graph.type = "classic")
  plot(found, choix = "var", graph.type = "classic")
  FactoMineR::write.infile(found, tempfile())
  report(0, found$eig[1, 1])
}

arguments <- commandArgs(trailingOnly = TRUE)
invisible(do.call(arguments[1], as.list(arguments[-1])))
