# Granger coefficients. Tables, plots and comparisons all take them from one regression: a target
# on its own past and on every lag of the listed regulators, with the fit's adjustments and weights.

# A row for each lag of each edge (given by names): `edge`, `lag`, `estimate`, `std_error`, `df` and
# `n`. A target with more than `most` regulators is fitted on that many at a time, in their order.
lag_effects <- function(frame, from, to, most, threads = 1L) {
  target <- match(to, unique(to))
  turn <- (stats::ave(target, target, FUN = seq_along) - 1L) %/% most
  models <- unname(split(seq_along(to), match(pair_keys(target, turn), pair_keys(target, turn))))
  genes <- colnames(frame$scores$values)
  regulators <- vctrs::vec_chop(match(from, genes), models)
  targets <- match(to[vapply(models, `[`, 1L, 1)], genes)
  terms <- granger_effects_cpp(frame, targets, regulators, FALSE, threads)$terms
  edge <- rep(as.integer(unlist(models)), each = frame$lags)
  effects <- c(list(edge = edge, lag = rep_len(seq_len(frame$lags), length(edge))), terms)
  list2DF(take_edges(effects, order(edge)))
}

# How many regulators one regression on `frame` may hold.
cap_parents <- function(frame, settings) {
  free <- length(frame$samples) - n_adjusted(frame)
  if (settings$conditional) max(1, floor(MOST_TERM_SHARE * free / frame$lags)) else 1
}

selected_effects <- function(fit, threads = 1L) {
  frame <- granger_model(fit)$frame
  edges <- selected_edges(fit)
  lag_effects(frame, edges$from, edges$to, cap_parents(frame, fit$settings), threads)
}

# A selected edge that the others already hold keeps the estimate of its test.
with_selected_effects <- function(fit, threads) {
  effects <- selected_effects(fit, threads)
  effects <- effects[which(effects$lag == fit$edges$lag[effects$edge] & !is.na(effects$estimate)), ]
  effects[c("sign", "n")] <- list(edge_signs(effects$estimate), as.integer(effects$n))
  for (column in c("estimate", "std_error", "sign", "n")) {
    fit$edges[[column]][effects$edge] <- effects[[column]]
  }
  fit
}

#' @export
edge_effects.granger_network <- function(fit, from, to, other = fit) { # nolint: object_name_linter.
  frames <- lapply(list(fit, other), function(one) granger_model(one)$frame)
  frames[[1]]$lags <- frames[[2]]$lags <- min(fit$settings$lags, other$settings$lags)
  most <- min(cap_parents(frames[[1]], fit$settings), cap_parents(frames[[2]], other$settings))
  effects <- lag_effects(frames[[1]], from, to, most)
  # Each sample also estimates the spreads that its coefficients are measured in.
  genes <- unique(c(from, to))
  spread <- spread_variance(frames[[1]], genes)
  spread <- (spread[match(from, genes)] + spread[match(to, genes)])[effects$edge]
  effects$std_error <- sqrt(effects$std_error^2 + effects$estimate^2 * unname(spread))
  if ("spline" %in% c(fit$settings$uneven, other$settings$uneven)) effects$std_error[] <- NA
  effects
}

# The relative variance of each gene's standard deviation, as for a first-order autoregression.
spread_variance <- function(frame, genes) {
  values <- named_scores(frame, genes)
  now <- lagged(values, frame, 0)
  memory <- colMeans(now * lagged(values, frame, 1), na.rm = TRUE) / colMeans(now^2, na.rm = TRUE)
  memory <- pmin(memory^2, 1 - 2 / nrow(now))
  (1 + memory) / (1 - memory) / (2 * nrow(now))
}

named_scores <- function(frame, genes) {
  dense_scores(frame$scores, match(genes, colnames(frame$scores$values)))
}

# A row for each sample, with NA where the regression on the selected regulators has none.
granger_residuals <- function(fit, target) {
  frame <- granger_model(fit)$frame
  parents <- utils::head(selected_parents(fit, target), cap_parents(frame, fit$settings))
  genes <- match(c(target, parents), colnames(frame$scores$values))
  residual <- granger_effects_cpp(frame, genes[1], list(genes[-1]), TRUE, 1L)$residual
  residual <- residual[match(seq_along(frame$time), frame$samples)]
  residual[!is.finite(residual)] <- NA
  fitted <- c(named_scores(frame, target)) - residual
  data.frame(series = frame$series, time = frame$time, fitted, residual)
}

selected_parents <- function(fit, target) {
  edges <- selected_edges(fit)
  edges$from[edges$to == target]
}
