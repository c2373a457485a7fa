# Factor analysis of a correlation matrix of genes: correlations = loadings loadings' + diag(noise).

# `count` is a number or "auto", and `df` the number of free samples. The result has `loadings`
# (genes x factors, turned so that each gene follows few factors) and each gene's `noise`.
fit_factors <- function(correlations, df, count = "auto") {
  p <- ncol(correlations)
  model <- list(loadings = matrix(0, p, 0), noise = rep(1, p))
  if (is.numeric(count)) {
    return(refit_factors(correlations, model, count))
  }
  # A strong factor hides weaker ones until the genes are scaled by what it leaves of them.
  for (round in seq_len(FACTOR_COUNTS)) {
    free <- if (round == 1) df else min(df, residual_df(correlations, model))
    count <- count_factors(correlations, model$noise, free, most_factors(p, df))
    if (count == ncol(model$loadings)) break
    model <- refit_factors(correlations, model, count)
  }
  model
}

most_factors <- function(n_genes, df) floor(MOST_TERM_SHARE * min(n_genes, df))

# Samples of uneven spread, or with memory, scatter the correlations as fewer samples would.
residual_df <- function(correlations, model) {
  left <- (correlations - tcrossprod(model$loadings)) / tcrossprod(sqrt(model$noise))
  1 / stats::mad(left[upper.tri(left)], center = 0)^2
}

# The limit that independent genes set to the largest eigenvalue (Johnstone 2001, Ann Stat 29:295).
noise_edge <- function(p, df) {
  root <- sqrt(p) + sqrt(df)
  (root^2 + EDGE_QUANTILE * root * (1 / sqrt(p) + 1 / sqrt(df))^(1 / 3)) / df
}

count_factors <- function(correlations, noise, df, most) {
  edge <- noise_edge(length(noise), df)
  width <- 2 * SPARE_VECTORS
  repeat {
    space <- starting_space(length(noise), width)
    for (step in seq_len(POWER_STEPS)) space <- power_step(correlations, noise, space)
    count <- sum(space$values > edge)
    if (count >= most || count <= width - SPARE_VECTORS) {
      return(min(count, most))
    }
    width <- 2 * width
  }
}

# Normal numbers that are the same in every call, and leave R's generator alone.
fixed_normals <- function(rows, columns) {
  withr::with_seed(
    1, matrix(stats::rnorm(rows * columns), rows),
    .rng_kind = "Mersenne-Twister", .rng_normal_kind = "Inversion"
  )
}

starting_space <- function(p, width) list(images = fixed_normals(p, min(p, width)))

# One step of subspace iteration towards the leading eigenvectors of the correlations, with each
# gene scaled by its noise. `images` are that matrix times the `vectors`.
power_step <- function(correlations, noise, space) {
  basis <- qr.Q(qr(space$images, LAPACK = TRUE))
  images <- crossprod_cpp(correlations, basis / sqrt(noise), 1L) / sqrt(noise)
  ritz <- eigen(crossprod_cpp(basis, images, 1L), symmetric = TRUE)
  turn <- function(x) crossprod_cpp(t(x), ritz$vectors, 1L)
  list(values = ritz$values, vectors = turn(basis), images = turn(images))
}

# Maximum likelihood (Lawley 1940): the loadings are eigenvectors given the noise, and the noise is
# what they leave. Its step is lengthened for a gene that weighs much in its own factor.
refit_factors <- function(correlations, model, count) {
  noise <- model$noise
  space <- starting_space(length(noise), count + SPARE_VECTORS)
  for (step in seq_len(MOST_FACTOR_STEPS)) {
    space <- power_step(correlations, noise, space)
    vectors <- take_columns(space$vectors, seq_len(count))
    excess <- pmax(space$values[seq_len(count)] - 1, ALIASED_TERM)
    loadings <- sqrt(noise) * vectors * rep(sqrt(excess), each = length(noise))
    weight <- pmin(drop(vectors^2 %*% (excess / (1 + excess))), MOST_OWN_WEIGHT)
    change <- (1 - rowSums(loadings^2) - noise) / (1 - weight)
    last <- noise
    noise <- pmin(1, pmax(noise + change, noise / 2, LEAST_NOISE))
    space$images <- space$images * sqrt(last / noise)
    if (step >= POWER_STEPS && max(abs(noise / last - 1)) < NOISE_TOLERANCE) break
  }
  list(loadings = quartimax(loadings), noise = noise)
}

# Unlike stats::varimax(), this leaves whole a factor that moves every gene.
quartimax <- function(loadings) {
  turned <- loadings
  by_gene <- t(loadings)
  for (step in seq_len(if (ncol(loadings) > 1) MOST_FACTOR_STEPS else 0)) {
    parts <- svd(crossprod_cpp(loadings, turned * turned * turned, 1L))
    turned <- crossprod_cpp(by_gene, tcrossprod(parts$u, parts$v), 1L)
  }
  turned
}

# The covariance of the factors that is left once a sample's genes are known.
factor_uncertainty <- function(model) {
  solve(diag(ncol(model$loadings)) + crossprod(model$loadings / sqrt(model$noise)))
}

# Scores times these weights (genes x factors) are the expected factors.
factor_weights <- function(model) (model$loadings / model$noise) %*% factor_uncertainty(model)
