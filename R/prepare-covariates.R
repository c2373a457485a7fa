# The terms that stand for covariates, for every engine.

# Genes are ranked, so a covariate's effect on them is curved even where its effect on the values
# is not. Richer terms enter while they fit in `room`.
covariate_terms <- function(covariates, room) {
  scores <- gene_scores(covariates)$values
  df <- min(MAX_SPLINE_DF, ceiling(nrow(scores)^(1 / 3) / ROOT_SAMPLES_PER_DF))
  most <- apply(scores, 2, vctrs::vec_unique_count) - 1
  sizes <- Filter(function(size) sum(pmin(most, size)) <= room, seq_len(df)[-1])
  terms <- if (length(sizes) > 0) covariate_curves(scores, max(sizes)) else scores
  if (ncol(terms) + ncol(covariates) <= room) cbind(terms, covariates) else terms
}

# A natural spline of each covariate, with at most `df` terms.
covariate_curves <- function(scores, df) {
  do.call(cbind, lapply(seq_len(ncol(scores)), function(j) {
    z <- scores[, j]
    distinct <- sort(unique(z))
    if (length(distinct) <= df + 1) {
      return(outer(z, distinct[-1], "==") + 0)
    }
    knots <- stats::quantile(distinct, seq_len(df - 1) / df, names = FALSE)
    splines::ns(z, knots = knots)
  }))
}

centre_within <- function(terms, group) {
  group <- match(group, unique(group))
  terms - (rowsum(terms, group) / tabulate(group))[group, , drop = FALSE]
}

# An orthonormal basis of what `terms` add to an intercept for each group, in their order.
orthonormal_within <- function(terms, group) orthonormal_within_cpp(terms, numbered(group))
