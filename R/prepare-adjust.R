# Adds to a frame what is no edge. What the call names comes first, and is all that the ranking is
# adjusted for. The tests are also adjusted for what the data turn out to share.
adjust_frame <- function(frame, scored, candidates, settings, execution) {
  frame <- add_declared(frame, scored, settings, execution)
  frame$declared <- frame[c("group", "nuisance")]
  n_declared <- n_free(frame)
  if (settings$trend == "auto") {
    if (!isFALSE(settings$season)) frame <- add_shared_cycles(frame, execution$threads)
    frame <- add_shared_course(frame, execution)
  }
  has_course <- n_free(frame) < n_declared
  if (settings$levels) frame <- add_series_levels(frame, execution)
  if (has_course) frame <- add_course_sizes(frame, execution$threads)
  add_lagged_factors(frame, candidates, settings, execution)
}

add_declared <- function(frame, scored, settings, execution) {
  covariates <- scored$covariates
  check_transitions(frame, least_rows(frame), execution$call)
  if (!is.null(covariates)) frame <- add_nuisance(frame, lagged(covariates, frame, 0:frame$lags))
  if (settings$trend == "time") frame <- add_time_means(frame, execution)
  check_transitions(frame, least_rows(frame), execution$call)
  if (!is.null(covariates)) frame <- add_covariate_curves(frame, covariates, execution$threads)
  if (settings$trend == "smooth") frame <- add_smooth_trend(frame, execution$threads)
  if (is.numeric(settings$season)) {
    frame <- add_season(frame, settings$season, "the season", execution$threads)
  }
  frame
}

# Names an adjustment for print().
noting <- function(frame, ...) {
  frame$adjusted <- c(frame$adjusted, paste0(...))
  frame
}

n_adjusted <- function(frame) length(unique(frame$group)) + ncol(frame$nuisance)

n_free <- function(frame) length(frame$samples) - n_adjusted(frame)

least_rows <- function(frame) n_adjusted(frame) + 2 * frame$lags + 3

can_test <- function(frame) length(frame$samples) >= least_rows(frame)

# `own` holds each probe's fit to its own past and the nuisance, once that has been asked for.
add_nuisance <- function(frame, terms) {
  frame$nuisance <- orthonormal_within(cbind(frame$nuisance, terms), frame$group)
  frame$own <- new.env()
  frame
}

crossed <- function(a, b) numbered(vctrs::new_data_frame(list(a = a, b = b)))

# Adds an intercept for each of `labels`, one a row. Of two groupings that cross, the one with fewer
# groups becomes terms.
add_groups <- function(frame, labels, execution) {
  groupings <- list(numbered(frame$group), numbered(labels))
  counts <- vapply(groupings, max, 0L)
  frame$group <- groupings[[which.max(counts)]]
  coarser <- groupings[[3 - which.max(counts)]]
  if (max(crossed(frame$group, coarser)) == max(counts)) {
    return(add_nuisance(frame, NULL))
  }
  check_memory(40 * length(labels) * min(counts), "Use {.code trend = \"smooth\"}.", execution)
  add_nuisance(frame, outer(coarser, seq_len(min(counts)), "==") + 0)
}

own_fits <- function(frame, threads) {
  frame$own$fits <- frame$own$fits %||% own_fits_cpp(probe_frame(frame), threads)
  frame$own$fits
}

# Rows x probes, of length 1 or 0: what the nuisance and a gene's own past leave of it.
own_residuals <- function(frame, threads) {
  frame$own$residuals <- frame$own$residuals %||%
    unit_columns_cpp(own_fits(frame, threads)$residuals)
  frame$own$residuals
}

probe_scores <- function(frame) zero_missing(dense_scores(frame$scores, frame$probes))

zero_missing <- function(x) if (is.finite(sum(x))) x else replace(x, !is.finite(x), 0)

# By how much serial correlation raises the variance of a correlation between two of `residuals`.
serial_inflation <- function(residuals, frame) {
  some <- take_columns(residuals, evenly_spaced(ncol(residuals), RESIDUAL_PROBES))
  serial_inflation_cpp(frame, some, RESIDUAL_LAGS)
}

# Each term enters at every lag, so ever richer sets are tried, and kept if the genes share them.
add_covariate_curves <- function(frame, covariates, threads) {
  known <- which(stats::complete.cases(covariates))
  places <- match(seq_len(nrow(covariates)), known)
  in_rows <- function(terms) lagged(terms[places, , drop = FALSE], frame, 0:frame$lags)
  covariates <- covariates[known, , drop = FALSE]
  covariates <- take_columns(covariates, bent_covariates(frame, covariates, in_rows, threads))
  for (room in setdiff(ncol(covariates) * c(1, 3, MAX_SPLINE_DF), 0)) {
    frame <- add_if_shared(frame, in_rows(covariate_terms(covariates, room)), threads) %||% frame
  }
  frame
}

# Of many covariates, those of which some power goes with what is left of the genes.
bent_covariates <- function(frame, covariates, in_rows, threads) {
  if (ncol(covariates) <= FEW_COVARIATES) {
    return(seq_len(ncol(covariates)))
  }
  residuals <- own_residuals(frame, threads)
  scores <- gene_scores(covariates)$values
  which(vapply(seq_len(ncol(scores)), function(j) {
    z <- scores[, j]
    powers <- in_rows(cbind(covariates[, j], z, z * z, z * z * z))
    linear <- seq(1, ncol(powers), by = 4)
    basis <- orthonormal_within(cbind(powers[, linear], powers[, -linear]), frame$group)
    n_bends <- ncol(basis) - length(linear)
    shares <- colSums(crossprod_cpp(basis, residuals, threads)^2)
    n_bends > 0 &&
      any_shared_effect(stats::pchisq(n_free(frame) * shares, n_bends, lower.tail = FALSE))
  }, NA))
}

# Two p-values that chance would not give, or many that it seldom would.
any_shared_effect <- function(p) {
  p <- p[!is.na(p)]
  n <- length(p)
  sum(p < SHARED_STRICT / n) >= 2 || sum(p < SHARED_LEVEL) > max(1, SHARED_SHARE * n + sqrt(n))
}

# The frame with `terms`, if they help to predict several genes beyond their own past and leave
# enough rows free; otherwise NULL. What only one gene follows cannot fake an edge.
add_if_shared <- function(frame, terms, threads) {
  wider <- add_nuisance(frame, terms)
  n_added <- n_free(frame) - n_free(wider)
  if (n_added == 0 || n_added > MOST_TERM_SHARE * (n_free(frame) - frame$lags)) {
    return(NULL)
  }
  without <- own_fits(frame, threads)
  with <- own_fits(wider, threads)
  tested <- with$df > 0 & without$df > with$df & without$rss > 0
  df <- list(left = with$df[tested], added = (without$df - with$df)[tested])
  p <- stats::pbeta((with$rss / without$rss)[tested], df$left / 2, df$added / 2)
  if (any_shared_effect(p)) wider
}
