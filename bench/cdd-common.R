# Data and helpers that the CDD benchmarks share.
source("bench/common.R")
options(copulanet.threads = 1)

# n points of a copula with Kendall's tau, on the normal scale. Its columns are exchangeable.
copula_pair <- function(n, family, tau = 0.5) {
  r <- sin(pi * tau / 2)
  normal <- matrix(rnorm(2 * n), n) %*% chol(matrix(c(1, r, r, 1), 2))
  waits <- matrix(rexp(2 * n), n)
  theta <- 2 * tau / (1 - tau)
  alpha <- 1 - tau
  angle <- runif(n, 0, pi)
  stable <- sin(alpha * angle) / sin(angle)^(1 / alpha) *
    (sin((1 - alpha) * angle) / rexp(n))^((1 - alpha) / alpha)
  switch(family,
    gaussian = normal,
    t = qnorm(pt(normal / sqrt(rchisq(n, 4) / 4), 4)),
    clayton = qnorm((1 + waits / rgamma(n, 1 / theta))^(-1 / theta)),
    gumbel = qnorm(exp(-(waits / stable)^alpha))
  )
}

# The lowest `share` of a normal variable becomes 0.
with_zeros <- function(z, share) exp(z) * (z > qnorm(share))

# Fits each of a list of two-column matrices of one length. `delta` is for column 1 -> column 2.
fit_each <- function(pairs, ...) {
  values <- t(do.call(cbind, pairs))
  names <- cbind(paste0("x", seq_along(pairs)), paste0("y", seq_along(pairs)))
  rownames(values) <- c(t(names))
  rows <- tidy(all = TRUE, suppressWarnings(cdd_network(
    values,
    pairs = names, regulators = names[, 1], targets = names[, 2], screen = FALSE, prune = FALSE, ...
  )))
  rows[order(as.integer(substring(rows$from, 2))), ]
}

quiet_network <- function(...) suppressWarnings(cdd_network(..., seed = 1))

read_dream4 <- function(number) {
  file <- function(part) {
    data_file("dream4", sprintf("insilico_size100_multifactorial_%d_%s.tsv", number, part))
  }
  list(x = read.delim(file("data")), truth = read.delim(file("goldstandard"), header = FALSE))
}

# Runs `fit(...)` in a fresh process, with this build or with the released one, whose library is
# COPULANET_RELEASED. Without that, the released build gives NULL.
in_build <- function(build, fit, ...) {
  released <- Sys.getenv("COPULANET_RELEASED")
  if (build == "now" || nzchar(released)) {
    libraries <- c(if (build == "released") released, .libPaths())
    callr::r(fit, list(...), libpath = libraries, show = TRUE)
  }
}

# Counts with about 10% non-zero. Genes fall into 50 modules, so that 2% of the pairs depend. The
# default takes the modules for hidden factors, and `hidden = 0` keeps their pairs.
sparse_cells <- function(genes, cells) {
  modules <- matrix(rnorm(cells * 50), cells)
  columns <- lapply(seq_len(genes), function(gene) {
    counts <- rpois(cells, exp(runif(1, -3.5, -1.8) + 0.8 * modules[, gene %% 50 + 1]))
    list(row = which(counts > 0), count = counts[counts > 0])
  })
  rows <- lapply(columns, `[[`, "row")
  Matrix::t(Matrix::sparseMatrix(
    i = unlist(rows), p = c(0, cumsum(lengths(rows))),
    x = as.double(unlist(lapply(columns, `[[`, "count"))),
    dims = c(cells, genes), dimnames = list(NULL, paste0("g", seq_len(genes)))
  ))
}
