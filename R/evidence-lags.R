# The choice of the lag order.

# A row for each lag that the series leave room for. `p_own` is the least p-value of that lag in a
# target's own past, and `p_edges` in an edge. Both are multiplied by the number of such terms.
test_lags <- function(scored, candidates, settings, execution) {
  orders <- seq_len(settings$max_lags)
  n_rows <- vapply(orders, function(lags) sum(scored$depth_in_run > lags), 0)
  most <- max(1L, orders[n_rows >= n_rows[1] / 2 & n_rows >= ROWS_PER_LAG * orders])
  n_tests <- count_tests(candidates)$n
  keep <- list(n_best = 0, p = LAG_LEVEL / n_tests)
  settings$select <- "fdr"
  check_granger_memory(new_frame(scored, most), candidates, settings, keep, execution)
  frame <- model_frame(scored, most, candidates, settings, execution)
  own <- own_lag_p_values(frame, candidates, settings, execution) * length(candidates$targets)
  edges <- edge_lag_p_values(frame, candidates, settings, keep, execution) * n_tests
  table <- data.frame(lag = seq_len(most), p_own = pmin(1, own * most), p_edges = pmin(1, edges))
  table$p_value <- pmin(table$p_own, table$p_edges)
  table
}

chosen_order <- function(lag_table) max(1L, which(lag_table$p_value < LAG_LEVEL))

own_lag_p_values <- function(frame, candidates, settings, execution) {
  shards <- granger_choices("Choosing lags", frame, candidates, settings, execution)
  stats::pchisq(do.call(pmax, lapply(shards, `[[`, "lag_evidence")), 1, lower.tail = FALSE)
}

# Only edges that pass every safeguard have a say: a lag that was chosen for a false edge would then
# find it. Such an edge speaks for its strongest lag, and for any other that adds to it.
edge_lag_p_values <- function(frame, candidates, settings, keep, execution) {
  edges <- granger_evidence("Testing lags", frame, candidates, settings, keep, execution)$edges
  genes <- colnames(frame$scores$values)
  most <- cap_parents(frame, settings)
  effects <- lag_effects(frame, genes[edges$from], genes[edges$to], most, execution$threads)
  added <- 2 * frame$lags * stats::pt(-abs(effects$estimate / effects$std_error), effects$df)
  p <- c(edges$p_value, pmax(added, edges$p_value[effects$edge]))
  lag <- factor(c(edges$lag, effects$lag), seq_len(frame$lags))
  vapply(split(p, lag), min, 0, 1, na.rm = TRUE, USE.NAMES = FALSE)
}

lag_cap_note <- function(lag_table, settings) {
  if (is.null(lag_table) || settings$lags < nrow(lag_table)) {
    return(NULL)
  }
  paste0(
    "The choice of lags reached its cap of ", settings$lags, ", so longer lags may matter: ",
    if (settings$lags == settings$max_lags) {
      "raise `max_lags` in granger_control()."
    } else {
      "the series are too short to tell."
    }
  )
}
