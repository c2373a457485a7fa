# Lagged evidence: each regulator's past against each target.

granger_evidence <- function(frame, candidates, settings, keep, execution) {
  slice <- function(part) c(granger_input(part, frame, settings), list(keep = keep))
  gather_evidence("Testing targets", candidates, slice, run_granger_evidence, execution)
}

run_granger_evidence <- function(input, threads, progress) {
  in_fit_numbering(granger_evidence_cpp(input, threads, progress), input)
}

# For each shard, the `edges` that its rule chooses, untested, and its `lag_evidence`.
granger_choices <- function(stage, frame, candidates, settings, execution) {
  slice <- function(tasks) granger_input(shard_candidates(candidates, tasks), frame, settings)
  run_job(stage, length(candidates$targets), slice, run_granger_choices, execution)
}

run_granger_choices <- function(input, threads, progress) {
  in_fit_numbering(granger_choices_cpp(input, threads, progress), input)
}

granger_input <- function(part, frame, settings) {
  folds <- if (identical(settings$select, "cv")) {
    fold <- row_groups(frame, settings$folds, settings$folds) %% settings$folds
    split(seq_along(fold), fold)
  }
  settings[c("folds", "step_ratio")] <- list(as.list(folds), step_ratio(settings))
  c(part, list(frame = frame_genes(frame, part$genes), options = settings))
}

uses_paths <- function(settings) settings$select %in% c("aic", "bic", "cv")

step_ratio <- function(settings) settings$lambda_ratio^(1 / max(1, settings$n_lambda - 1))

# The `bytes` that the solver needs, and the `terms` of a path at `alpha`; NA if there is none.
solver_needs <- function(frame, candidates, alpha, threads) {
  n_terms <- as.double(length(candidates$regulators)) * frame$lags
  solver_needs_cpp(length(frame$samples), n_terms, min(alpha), threads)
}

choose_lags <- function(scored, candidates, settings, execution) {
  orders <- seq_len(settings$max_lags)
  n_rows <- vapply(orders, function(lags) sum(scored$depth_in_run > lags), 0)
  most <- max(1L, orders[n_rows >= n_rows[1] / 2 & n_rows >= ROWS_PER_LAG * orders])
  if (most == 1) {
    return(most)
  }
  settings$select <- "fdr"
  frame <- model_frame(scored, most, settings$trend, execution)
  shards <- granger_choices("Choosing lags", frame, candidates, settings, execution)
  evidence <- do.call(pmax, lapply(shards, `[[`, "lag_evidence"))
  n_terms <- most * (count_tests(candidates)$n + length(candidates$targets))
  max(1L, which(evidence > stats::qchisq(LAG_LEVEL / n_terms, 1, lower.tail = FALSE)))
}

# Each row's group for resampling: its series if there are `n_series` of them, and otherwise one of
# `n_blocks` runs of consecutive rows.
row_groups <- function(frame, n_series, n_blocks) {
  series <- as.integer(droplevels(frame$series[frame$samples]))
  if (max(series) >= n_series) series else ceiling(seq_along(series) * n_blocks / length(series))
}

# The share of half-samples whose regression of the target holds each edge's regulator.
edge_frequencies <- function(edges, frame, candidates, settings, execution) {
  groups <- row_groups(frame, ENOUGH_SERIES, 2 * ceiling(sqrt(length(frame$samples)) / 2))
  halves <- withr::with_seed(
    execution$seed,
    replicate(settings$stability, sample.int(max(groups), ceiling(max(groups) / 2)), FALSE),
    .rng_kind = "Mersenne-Twister", .rng_sample_kind = "Rejection"
  )
  found <- lapply(cli::cli_progress_along(halves, "Resampling"), function(k) {
    half <- frame_rows(frame, groups %in% halves[[k]])
    shards <- granger_choices("Fitting a half-sample", half, candidates, settings, execution)
    lapply(shards, function(shard) edge_keys(shard$edges))
  })
  tabulate(match(unlist(found), edge_keys(edges)), length(edges$from)) / settings$stability
}
