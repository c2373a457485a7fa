# Every engine returns its evidence in one form:
#   edges      a list of columns with a row for each candidate that is kept: `from` and `to` (gene
#              indices), `lag`, `estimate`, `std_error`, `z`, `p_value`, `n`, the `strength` that
#              ranks it, whether it is `wanted` whatever its q-value, and the engine's own columns
# An engine that ranks by `strength` adds:
#   by_target  its own columns with a row for each target
#   hub_sums   for each gene, the votes of all its candidate edges

# `slice(part)` gives the input of a shard, from its shard_candidates(), and `run` computes it.
gather_evidence <- function(stage, candidates, slice, run, execution) {
  shards <- run_candidates(stage, candidates, slice, run, execution)
  hub_sums <- matrix(0, max(candidates$regulators), 3)
  hub_sums[candidates$regulators, ] <- Reduce(`+`, lapply(shards, `[[`, "hub_sums"))
  stacked <- function(field) as.list(stack_columns(lapply(shards, `[[`, field)))
  order_run <- unlist(lapply(fold_candidates(candidates), `[[`, "targets"))
  by_target <- take_edges(stacked("by_target"), match(candidates$targets, order_run))
  list(edges = stacked("edges"), by_target = by_target, hub_sums = hub_sums)
}

# The results of all shards, fold after fold. Their edges start at regulators, not at activities.
run_candidates <- function(stage, candidates, slice, run, execution) {
  shards <- lapply(fold_candidates(candidates), function(fold) {
    slice_fold <- function(tasks) slice(shard_candidates(fold, tasks))
    run_job(stage, length(fold$targets), slice_fold, run, execution)
  })
  lapply(unlist(shards, recursive = FALSE), function(shard) {
    shard$edges$from <- column_owners(candidates$known, shard$edges$from)
    shard
  })
}

# The candidates of the targets numbered `tasks`. A shard holds only its own `genes`, regulators
# first, and numbers them in that order; `prior$to` counts within its `targets`.
shard_candidates <- function(candidates, tasks = seq_along(candidates$targets)) {
  targets <- candidates$targets[tasks]
  genes <- union(candidates$regulators, targets)
  prior <- take_edges(candidates$prior, candidates$prior$to %in% targets)
  prior[c("from", "to")] <- list(match(prior$from, genes), match(prior$to, targets))
  list(
    genes = genes, n_regulators = length(candidates$regulators), targets = match(targets, genes),
    n_all_targets = length(candidates$targets), prior = prior
  )
}

# A shard's result, with its edges numbered as in the whole fit.
in_fit_numbering <- function(result, input) {
  if (!identical(input$genes, seq_along(input$genes))) {
    result$edges[c("from", "to")] <- lapply(result$edges[c("from", "to")], function(end) {
      input$genes[end]
    })
  }
  result
}

# The effect of each edge `from` -> `to` (names) in the data of `fit`, in a model that `other` can
# fit too: a data frame with `edge` (its index), `estimate`, `std_error`, `df` and, where an edge
# has several rows, `lag`.
edge_effects <- function(fit, from, to, other = fit) UseMethod("edge_effects")
