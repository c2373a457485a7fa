# Granger coefficients. Tables, plots and comparisons all take them from one regression: a target
# on its own past and on every lag of the listed regulators, with the fit's adjustments and weights.

# The regressions that estimate the edges (given by names): the indices of each one's `edges`, and
# as genes of the frame its `regulators` and its element of `targets`. A target with more than
# `most` regulators is fitted on that many at a time, in their order.
edge_models <- function(frame, from, to, most) {
  target <- match(to, unique(to))
  turn <- replace(target, order(target), sequence(tabulate(target)) - 1L) %/% most
  model <- pair_keys(target, turn)
  edges <- vctrs::vec_group_loc(model)$loc
  genes <- colnames(frame$scores$values)
  list(
    edges = edges, regulators = vctrs::vec_chop(match(measured_as(frame, from, to), genes), edges),
    targets = match(to[!duplicated(model)], genes)
  )
}

# A row for each lag of each edge: `edge`, `lag`, `estimate`, `std_error`, `df` and `n`. Given each
# edge's `lag`, its other lags have no `std_error`.
lag_effects <- function(frame, from, to, most, threads = 1L, lag = NULL) {
  models <- edge_models(frame, from, to, most)
  lags <- if (!is.null(lag)) vctrs::vec_chop(lag, models$edges)
  terms <- granger_effects_cpp(frame, models$targets, models$regulators, as.list(lags), threads)
  edge <- rep(as.integer(unlist(models$edges)), each = frame$lags)
  effects <- c(list(edge = edge, lag = rep_len(seq_len(frame$lags), length(edge))), terms)
  list2DF(take_edges(effects, order(edge)))
}

# Stacks `use(regression, edges)` over the regressions that lag_effects() would fit, each from
# granger_loadings_cpp() with the indices of its edges.
map_regressions <- function(frame, from, to, most, use) {
  models <- edge_models(frame, from, to, most)
  sizes <- cumsum(lengths(models$edges) * frame$lags * as.double(length(frame$samples)))
  parts <- lapply(split(seq_along(sizes), sizes %/% BLOCK_VALUES), function(block) {
    fits <- granger_loadings_cpp(frame, models$targets[block], models$regulators[block], 1L)
    Map(use, fits, models$edges[block])
  })
  vctrs::vec_rbind(!!!unname(unlist(parts, recursive = FALSE)))
}

# The frame at another order. A longer one keeps the rows that have that many samples before them.
frame_with_lags <- function(frame, lags) {
  depth <- sequence(tabulate(row_runs(frame)))
  if (lags > frame$lags) frame <- frame_rows(frame, depth > lags - frame$lags)
  replace(frame, "lags", list(as.integer(lags)))
}

# Numbers the runs of rows that follow each other in time.
row_runs <- function(frame) cumsum(c(TRUE, diff(frame$samples) != 1))

# How many regulators one regression on `frame` may hold.
cap_parents <- function(frame, settings) {
  free <- length(frame$samples) - n_adjusted(frame)
  if (settings$conditional) max(1, floor(MOST_TERM_SHARE * free / frame$lags)) else 1
}

selected_effects <- function(fit, threads = 1L, all_lags = TRUE) {
  frame <- granger_model(fit)$frame
  edges <- take_edges(fit$edges[c("from", "to", "lag")], seq_len(sum(fit$edges$selected)))
  most <- cap_parents(frame, fit$settings)
  lag_effects(frame, edges$from, edges$to, most, threads, if (!all_lags) edges$lag)
}

# A selected edge that the others already hold keeps the estimate of its test.
with_selected_effects <- function(fit, threads) {
  if (!any(fit$edges$selected)) {
    return(fit)
  }
  effects <- selected_effects(fit, threads, all_lags = FALSE)
  usable <- effects$lag == fit$edges$lag[effects$edge] & !is.na(effects$estimate)
  effects <- take_edges(effects, which(usable))
  effects[c("sign", "n")] <- list(edge_signs(effects$estimate), as.integer(effects$n))
  for (column in c("estimate", "std_error", "sign", "n")) {
    fit$edges[[column]][effects$edge] <- effects[[column]]
  }
  fit
}

# The `frame` of `fit` and the `most` regulators of a regression, such that `other` can fit it too.
comparable_model <- function(fit, other) {
  lags <- min(fit$settings$lags, other$settings$lags)
  frames <- lapply(list(fit, other), function(one) frame_with_lags(granger_model(one)$frame, lags))
  most <- min(cap_parents(frames[[1]], fit$settings), cap_parents(frames[[2]], other$settings))
  list(frame = frames[[1]], most = most)
}

#' @export
edge_effects.granger_network <- function(fit, from, to, other = fit) { # nolint: object_name_linter.
  model <- comparable_model(fit, other)
  effects <- lag_effects(model$frame, from, to, model$most)
  # Each sample also estimates the spreads that its coefficients are measured in.
  from <- measured_as(model$frame, from, to)
  genes <- unique(c(from, to))
  spread <- spread_variance(model$frame, genes)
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
  parents <- parent_genes(fit, target, cap_parents(frame, fit$settings))
  residual <- granger_residuals_cpp(frame, match(target, fit$genes), parents, 1L)
  residual <- residual[match(seq_along(frame$time), frame$samples)]
  residual[!is.finite(residual)] <- NA
  fitted <- c(named_scores(frame, target)) - residual
  data.frame(series = frame$series, time = frame$time, fitted, residual)
}

# The genes (indices) of the selected regulators of each of `targets`, best first.
parent_genes <- function(fit, targets, most) {
  edges <- selected_edges(fit)
  ends <- lapply(edges[c("from", "to")], match, fit$genes)
  columns <- stand_in_for(granger_model(fit)$frame$stand_ins, ends$from, ends$to)
  parents <- split(columns, factor(edges$to, targets))
  unname(lapply(parents, utils::head, most))
}

selected_parents <- function(fit, target) {
  edges <- selected_edges(fit)
  edges$from[edges$to == target]
}
