# Adds to a frame what is no edge: covariates and trends.
adjust_frame <- function(frame, covariates, trend, execution) {
  needed <- function(frame) n_adjusted(frame) + 2 * frame$lags + 3
  check_transitions(frame, needed(frame), execution$call)
  if (!is.null(covariates)) frame <- add_nuisance(frame, lagged(covariates, frame, 0:frame$lags))
  if (trend == "time") frame <- add_time_means(frame, execution)
  check_transitions(frame, needed(frame), execution$call)
  if (!is.null(covariates)) frame <- add_covariate_curves(frame, covariates, execution$threads)
  switch(trend,
    auto = add_drift(frame, execution$threads),
    smooth = add_smooth_trend(frame, execution$threads),
    none = with_note(frame, "Trend: none."),
    time = with_note(frame, "Trend: adjusted for each time point's mean.")
  )
}

with_note <- function(frame, ...) {
  frame$notes <- c(frame$notes, paste0(...))
  frame
}

n_adjusted <- function(frame) length(unique(frame$group)) + ncol(frame$nuisance)

# `own` holds each gene's fit to its own past and the nuisance, once that has been asked for.
add_nuisance <- function(frame, terms) {
  frame$nuisance <- orthonormal_within(cbind(frame$nuisance, terms), frame$group)
  frame$own <- new.env()
  frame
}

own_fits <- function(frame, threads) {
  frame$own$fits <- frame$own$fits %||% own_fits_cpp(frame, FALSE, threads)
  frame$own$fits
}

# Each term enters at every lag, so ever richer sets are tried, and kept if the genes share them.
add_covariate_curves <- function(frame, covariates, threads) {
  known <- which(stats::complete.cases(covariates))
  for (room in ncol(covariates) * c(1, 3, MAX_SPLINE_DF)) {
    terms <- covariate_terms(covariates[known, , drop = FALSE], 1L, room)
    terms <- terms[match(seq_len(nrow(covariates)), known), , drop = FALSE]
    frame <- add_if_shared(frame, lagged(terms, frame, 0:frame$lags), threads) %||% frame
  }
  frame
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
  n_added <- n_adjusted(wider) - n_adjusted(frame)
  n_free <- length(frame$samples) - n_adjusted(frame) - frame$lags
  if (n_added == 0 || n_added > MOST_TERM_SHARE * n_free) {
    return(NULL)
  }
  without <- own_fits(frame, threads)
  with <- own_fits(wider, threads)
  tested <- with$df > 0 & without$df > with$df & without$rss > 0
  df <- list(left = with$df[tested], added = (without$df - with$df)[tested])
  p <- stats::pbeta((with$rss / without$rss)[tested], df$left / 2, df$added / 2)
  if (any_shared_effect(p)) wider
}
