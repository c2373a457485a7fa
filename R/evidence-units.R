# The error of a pooled fit's effects when its batches or series, not its samples, are the units.

# The `batch` and `series` of each sample, where the fit had them.
sample_labels <- function(fit) UseMethod("sample_labels")

#' @export
sample_labels.default <- function(fit) list()

#' @export
sample_labels.granger_network <- function(fit) {
  frame <- granger_model(fit)$frame
  list(batch = frame[["batch"]], series = frame$series)
}

#' @export
sample_labels.cdd_network <- function(fit) {
  samples <- fit$model$samples
  (samples[["labels"]] %||% samples)[c("batch", "series")]
}

# For the rows of edge_effects(): `variance` and `df` from how the effect varies over the levels of
# `unit`, which labels the samples.
unit_errors <- function(fit, from, to, other, unit) UseMethod("unit_errors")

#' @export
unit_errors.granger_network <- function(fit, from, to, other, unit) {
  model <- comparable_model(fit, other)
  frame <- model$frame
  spreads <- function(genes) share_of_squares(named_scores(frame, genes), unit)
  by_edge <- map_regressions(frame, from, to, model$most, function(one, edges) {
    row_unit <- factor(unit[frame$samples], sort(unique(unit)))
    # A standardised coefficient also moves with the spreads of its two genes.
    spread <- (spreads(from[edges]) - c(spreads(to[edges[1]]))) / 2
    term <- rep(seq_along(edges), each = frame$lags)
    influence <- sums_by(one$loadings * c(one$residual), row_unit) +
      sweep(take_columns(spread, term), 2, one$coefficients, "*")
    errors <- sandwich_errors(influence, share_of_squares(one$loadings, row_unit))
    list2DF(c(list(edge = edges[term]), errors))
  })
  by_edge[order(by_edge$edge), c("variance", "df")]
}

#' @export
unit_errors.cdd_network <- function(fit, from, to, other, unit) {
  size <- max(1, BLOCK_VALUES %/% length(unit))
  stack_columns(lapply(split(seq_along(from), (seq_along(from) - 1) %/% size), function(pairs) {
    ends <- lapply(list(from[pairs], to[pairs]), match, fit$genes)
    input <- cdd_pair_input(fit$model$samples, ends[[1]], ends[[2]])
    scores <- adjusted_scores_cpp(input, 1L)
    products <- sums_by(take_columns(scores, input$from) * take_columns(scores, input$to), unit)
    squares <- share_of_squares(scores, unit)
    shares <- (take_columns(squares, input$from) + take_columns(squares, input$to)) / 2
    r <- rep(colSums(products), each = nrow(products))
    sandwich_errors((products - r * shares) / (1 - r^2), shares)
  }))
}

# Units x columns, with a row for every level of `unit`.
sums_by <- function(x, unit) {
  unit <- as.factor(unit)
  sums <- matrix(0, nlevels(unit), ncol(x))
  sums[sort(unique(as.integer(unit))), ] <- rowsum(x, as.integer(unit), na.rm = TRUE)
  sums
}

share_of_squares <- function(x, unit) proportions(sums_by(x^2, unit), 2)

# The cluster-robust variance with each unit corrected for its `share` of the information, and
# Satterthwaite's degrees of freedom (Bell and McCaffrey 2002). Both are units x effects.
sandwich_errors <- function(influence, share) {
  free <- pmax(1 - share, 1 - ALONE)
  list(variance = colSums(influence^2 / free), df = pmax(1, 1 / colSums(share^2 / free)))
}
