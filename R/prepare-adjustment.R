# What is removed from each gene before same-time tests, as the C++ core takes it.

# terms     an orthonormal basis of the covariates' effects, within batches and groups
# n_linear  how many of them are straight lines: a gene's own index is its fit to these
# groups    integer labels of further factors whose means are removed
# series    integer labels of runs of ordered samples, or NULL
# whitened  NULL; or each gene is next freed of its own past, and then of these terms
new_adjustment <- function(covariates, batch, groups = list(), series = NULL) {
  none <- matrix(0, length(batch), 0)
  adjustment <- list(
    terms = none, n_linear = 0, groups = lapply(groups, as.integer), series = series,
    whitened = NULL
  )
  if (is.null(covariates)) {
    return(adjustment)
  }
  room <- min(MAX_COVARIATE_TERMS, free_samples(adjustment, batch) / SAMPLES_PER_TERM)
  linear <- cbind(gene_scores(covariates)$values, if (2 * ncol(covariates) <= room) covariates)
  adjustment$terms <- covariate_terms(covariates, room)
  with_linear_terms(adjustment, linear, batch)
}

with_linear_terms <- function(adjustment, linear, batch) {
  basis <- function(terms) orthonormal_within(without_means(terms, adjustment$groups, batch), batch)
  linear <- basis(cbind(take_columns(adjustment$terms, seq_len(adjustment$n_linear)), linear))
  curved <- take_columns(adjustment$terms, seq_len(ncol(adjustment$terms)) > adjustment$n_linear)
  adjustment$terms <- if (ncol(curved) > 0) basis(cbind(linear, curved)) else linear
  adjustment$n_linear <- ncol(linear)
  adjustment
}

# Crossed factors are removed in turn. A term that they explain becomes 0.
without_means <- function(terms, groups, batch) {
  if (length(groups) == 0) {
    return(terms)
  }
  whole <- left <- colSums(scale(terms, scale = FALSE)^2)
  for (round in seq_len(MOST_FACTOR_STEPS)) {
    for (group in c(groups, list(batch))) terms <- centre_within(terms, group)
    before <- left
    left <- colSums(terms^2)
    if (all(before - left <= ALIASED_TERM^4 * whole)) break
  }
  terms * rep(left > ALIASED_TERM^2 * whole, each = nrow(terms))
}

free_samples <- function(adjustment, batch) {
  levels <- vapply(adjustment$groups, max, 0L)
  length(batch) - max(batch) - sum(levels - 1) - ncol(adjustment$terms)
}

# The normal scores of `genes`, free of all that `samples$tested` holds: a dense matrix whose
# columns have length 1, and are 0 where a value is missing.
adjusted_scores <- function(samples, genes, threads) {
  adjusted_scores_cpp(cdd_input(samples, genes), threads)
}
