#' Test which edges differ between two networks
#'
#' An edge that is selected in one fit and not in the other need not differ: the second sample may
#' just be smaller. So each edge of either fit is estimated in both, in the same model, and the
#' difference is tested. The two fits must come from independent samples.
#'
#' The edges were picked by looking at these same data, so the q-values count every candidate pair
#' as a test, not only the edges in the table. The intervals make no such allowance.
#'
#' Effects are on a standardised scale, so an edge also differs when its genes' variances change
#' enough. For CDD the effect is a pair's correlation: it follows changes elsewhere in the network,
#' and misses a change in a relation that is not monotone.
#'
#' @param a,b Two results of [granger_network()], or two of [cdd_network()], with the same
#'   `margins`.
#' @param ... Must be empty.
#' @param fdr The false discovery rate among the edges that are said to differ.
#' @return A `copula_comparison`, which prints, tidies, plots and exports as a [copula_network]
#'   does. `tidy()` gives the edges that differ, and `tidy(all = TRUE)` every edge of either fit:
#'   * `from`, `to`: the edge. CDD does not compare the direction of a pair.
#'   * `lag` (Granger): the lag that differs most; `p_value` allows for the choice.
#'   * `estimate_a`, `estimate_b`: the effect in each fit, on the scale that `print()` names.
#'   * `difference`, `difference_low`, `difference_high`: `b` minus `a`, with its 95% interval.
#'   * `score`, `sign`: the size of the difference in standard errors, and its sign.
#'   * `p_value`, `q_value`, `selected`: the test that the two effects are equal.
#'   * `selected_a`, `selected_b`: whether each fit selected the edge.
#'
#'   An edge that one fit cannot estimate, for want of a gene, has `NA` and is not selected.
#' @examples
#' before <- simulate_var(n_genes = 8, n_points = 200, effect = 0.35, seed = 1)
#' flipped <- before$truth
#' flipped$coefficient[1] <- -flipped$coefficient[1]
#' after <- simulate_var(n_genes = 8, n_points = 200, network = flipped, seed = 2)
#' compare_networks(
#'   granger_network(before$data, time = "time", series = "series"),
#'   granger_network(after$data, time = "time", series = "series")
#' )
#' @export
compare_networks <- function(a, b, ..., fdr = 0.05) {
  check_no_dots(...)
  fdr <- check_number(fdr, min = 0, max = 1, open = c("min", "max"))
  check_comparable(check_network(a), check_network(b))
  genes <- union(a$genes, b$genes)
  shared <- Map(intersect, a[c("regulators", "targets")], b[c("regulators", "targets")])
  edges <- edges_of_either(a, b, genes)
  tests <- test_differences(a, b, edges, shared)
  n_candidates <- count_candidates(shared, network_kind(a)$directed)
  n_tests <- max(min(n_candidates, max(a$n_tests, b$n_tests)), sum(!is.na(tests$p_value)))
  q_value <- q_values(tests$p_value, n_tests)
  edges <- c(
    lapply(edges[c("from", "to")], match, genes), tests,
    list(q_value = q_value, selected = q_value <= fdr & !is.na(q_value)),
    edges[c("selected_a", "selected_b")],
    if (!network_kind(a)$directed) undirected_columns(edges, tests$score, shared)
  )
  settings <- list(
    fdr = fdr, description = paste0("b minus a in ", network_kind(a)$effect, "; FDR ", fdr)
  )
  new_comparison(rank_edges(edges, genes), a, b, n_tests, settings)
}

check_comparable <- function(a, b, call = caller_env()) {
  if (class(a)[1] != class(b)[1] || is.null(network_kind(a)$effect)) {
    stop_copulanet(c(
      "{.arg a} and {.arg b} must both come from {.fn granger_network} or from {.fn cdd_network}.",
      x = "They are a {.cls {class(a)[1]}} and a {.cls {class(b)[1]}}."
    ), "comparison", call = call)
  }
  if (!identical(a$settings$margins, b$settings$margins)) {
    stop_copulanet(c(
      "{.arg a} and {.arg b} must have the same {.arg margins}, or their effects differ in scale.",
      x = "They have {.val {a$settings$margins}} and {.val {b$settings$margins}}."
    ), "comparison", call = call)
  }
  shared <- Map(intersect, a[c("regulators", "targets")], b[c("regulators", "targets")])
  if (count_candidates(shared, directed = TRUE) == 0) {
    stop_copulanet(c(
      "{.arg a} and {.arg b} must share a regulator and a target.",
      x = "Genes of {.arg a}: {some(a$genes)}", x = "Genes of {.arg b}: {some(b$genes)}"
    ), "comparison", call = call)
  }
}

# A CDD pair is one edge, whichever way each fit turned it.
edges_of_either <- function(a, b, genes) {
  edges <- lapply(list(a, b), function(fit) selected_edges(fit)[c("from", "to")])
  both <- stack_columns(edges)
  key <- pair_keys(match(both$from, genes), match(both$to, genes), network_kind(a)$directed)
  in_a <- seq_along(key) <= nrow(edges[[1]])
  first <- !duplicated(key)
  list(
    from = both$from[first], to = both$to[first],
    selected_a = in_a[first], selected_b = key[first] %in% key[!in_a]
  )
}

test_differences <- function(a, b, edges, shared) {
  known <- is_candidate(edges$from, edges$to, shared)
  if (!network_kind(a)$directed) known <- known | is_candidate(edges$to, edges$from, shared)
  from <- edges$from[known]
  to <- edges$to[known]
  effects <- edge_effects(a, from, to, b)
  edge <- which(known)[effects$edge]
  tests <- welch_tests(effects, edge_effects(b, from, to, a))
  by_evidence <- order(tests$p_value, -tests$score)
  tests <- lapply(tests, `[`, by_evidence[match(seq_along(known), edge[by_evidence])])
  # Bonferroni over the lags of an edge, whose estimates are correlated.
  tests$p_value <- pmin(tests$p_value * tabulate(edge, length(known)), 1)
  tests$score[is.na(tests$score)] <- 0
  tests
}

welch_tests <- function(a, b) {
  difference <- b$estimate - a$estimate
  variance <- a$std_error^2 + b$std_error^2
  variance[variance == 0] <- NA
  df <- variance^2 / (a$std_error^4 / a$df + b$std_error^4 / b$df)
  score <- abs(difference) / sqrt(variance)
  margin <- stats::qt(0.975, df) * sqrt(variance)
  c(
    a[intersect("lag", names(a))],
    list(
      estimate_a = a$estimate, estimate_b = b$estimate, difference = difference,
      difference_low = difference - margin, difference_high = difference + margin,
      score = score, sign = edge_signs(difference), p_value = 2 * stats::pt(-score, df)
    )
  )
}

# What makes a pair print and plot as a plain line, unless only one of its genes is a regulator.
undirected_columns <- function(edges, score, shared) {
  list(score_reverse = replace(score, !is_candidate(edges$to, edges$from, shared), NA))
}

new_comparison <- function(edges, a, b, n_tests, settings) {
  n_untested <- sum(is.na(edges$p_value))
  notes <- paste(counted(n_untested, "edge"), "could not be estimated in both fits.")
  fit <- c(
    list(edges = edges),
    Map(union, a[c("genes", "regulators", "targets")], b[c("genes", "regulators", "targets")]),
    Map(c, a[c("n_samples", "n_series")], b[c("n_samples", "n_series")]),
    list(
      n_tests = n_tests, complete = a$complete && b$complete, settings = settings,
      set_aside = bind_reasons(NULL, NULL), flagged = bind_reasons(NULL, NULL),
      notes = notes[n_untested > 0]
    )
  )
  as_versioned(fit, c("copula_comparison", "copula_network"))
}
