# Factor analysis of a correlation matrix of genes: see src/core/prepare/factors.h.

# `count` is a number or "auto", and `df` the number of free samples. The result has the fields of
# a FactorModel, and its `uncertainty`, `weights` and `breadth`.
fit_factors <- function(correlations, df, count = "auto") {
  most <- most_factors(ncol(correlations), df)
  fit_factors_cpp(correlations, df, if (is.numeric(count)) count else -1L, most)
}

most_factors <- function(n_genes, df) floor(MOST_TERM_SHARE * min(n_genes, df))

# The factors, with which of them are `local` and the share of genes that are `wired`: see
# src/core/prepare/wiring.h. A number of factors that the user gave is not questioned.
judged_factors <- function(correlations, df, count = "auto", is_regulator = TRUE, closure = 0) {
  p <- ncol(correlations)
  if (any(closure > 0)) correlations <- without_closure(correlations, closure)
  diag(correlations) <- 1
  model <- fit_factors(correlations, df, count)
  if (is.numeric(count) || ncol(model$loadings) == 0) {
    return(c(model, list(local = logical(ncol(model$loadings)))))
  }
  barred <- rep_len(closure > MOST_HUB_CLOSURE, p)
  c(model, wiring_cpp(correlations, model, df, rep_len(is_regulator, p), barred))
}

# Adds back the variance that holding their total fixed took from the genes.
without_closure <- function(correlations, closure) {
  (correlations + tcrossprod(closure)) / tcrossprod(sqrt(1 + closure^2))
}
