# Asks of each dependent pair whether other genes explain it.

# For the dependent `pairs`: `q_direct`, the q-value of dependence given other genes, and
# `explained_by`, a gene index. Each target is the centre of one task, with its regulators as
# neighbours.
prune_pairs <- function(pairs, n_tests, samples, fdr, execution) {
  ends <- pair_ends(pairs, samples$genes)
  sizes <- rle(ends$centre)
  last <- cumsum(sizes$lengths)
  tested <- which(sizes$lengths > 1)
  rows_of <- function(tasks) sequence(sizes$lengths[tasks], last[tasks] - sizes$lengths[tasks] + 1)
  slice <- function(tasks) prune_input(samples, take_edges(ends, rows_of(tested[tasks])), fdr)
  ends$p_value <- ends$drop <- numeric(length(ends$centre))
  ends$by <- rep(NA_integer_, length(ends$centre))
  if (length(tested) > 0) {
    results <- stack_columns(run_job("pruning", length(tested), slice, run_prune, execution))
    for (name in names(results)) ends[[name]][rows_of(tested)] <- results[[name]]
  }
  ends$by <- column_owners(samples$stand_ins, ends$by)
  verdict <- combine_ends(ends, samples$genes)
  verdict$p_value <- pmax(verdict$p_value, crowded_p_values(pairs))
  # Only the dependent pairs are tested a second time, and on the side of their own sign.
  second <- verdict$p_value / 2 * length(pairs$from) / n_tests
  q_direct <- q_values(pmax(pairs$p_value, second), n_tests, pairs[["weight"]] %||% 1)
  q_direct <- pmax(q_direct, verdict$p_value)
  list(q_direct = q_direct, explained_by = replace(verdict$by, q_direct <= fdr, NA))
}

# A dozen regulators cannot stand for hundreds that all follow the same programmes, but the ranking
# weighs a pair against every one. Where it leaves little of a correlation, what it leaves must
# itself be more than noise. The ranking keeps hidden factors in, which also leaves little of a true
# edge, so this asks only where both genes depend on others too.
crowded_p_values <- function(pairs) {
  partners <- tabulate(c(pairs$from, pairs$to))
  has_crowd <- pmin(partners[pairs$from], partners[pairs$to]) > 1
  crowded <- has_crowd & pairs$left < CROWDED_SHARE * abs(pairs$estimate)
  crowded * 2 * stats::pnorm(-pairs$left * sqrt(pairs$n))
}

# A row for each way that a pair may run, by centre and then strongest first.
pair_ends <- function(pairs, genes) {
  twice <- function(column) rep(column, 2)
  ends <- list(
    pair = twice(seq_along(pairs$from)),
    centre = c(pairs$to, pairs$from), neighbour = c(pairs$from, pairs$to),
    centre_feature = c(pairs$feature_to, pairs$feature_from),
    own_feature = c(pairs$feature_from, pairs$feature_to),
    correlation = twice(pairs$best_correlation), inflation = twice(pairs$best_inflation)
  )
  rows <- order(ends$centre, -abs(ends$correlation), name_ranks(genes)[ends$neighbour])
  take_edges(ends, rows[!is.na(c(pairs$score, pairs$score_reverse))[rows]])
}

prune_input <- function(samples, ends, fdr) {
  ends$neighbour <- stand_in_for(samples$stand_ins, ends$neighbour, ends$centre)
  genes <- sort(unique(c(ends$centre, ends$neighbour)))
  ends$neighbour <- match(ends$neighbour, genes)
  sizes <- rle(ends$centre)
  cdd_input(
    samples, genes,
    neighbours = ends, centres = match(sizes$values, genes), ends = cumsum(sizes$lengths), fdr = fdr
  )
}

run_prune <- function(input, threads, progress) {
  results <- cdd_prune_cpp(input, threads, progress)
  results$by <- input$genes[results$by]
  results
}

# A gene's strongest neighbour always stays, or two near copies would explain away each other's
# edges. Where both genes explain a pair wholly, the larger drop decides, and then their names.
combine_ends <- function(ends, genes) {
  rows <- order(ends$pair, -ends$p_value, -signif(ends$drop, 3), name_ranks(genes)[ends$centre])
  larger <- rows[!duplicated(ends$pair[rows])]
  smaller <- rows[!duplicated(ends$pair[rows], fromLast = TRUE)]
  p_value <- ends$p_value[larger]^(1 - OTHER_END_SHARE) *
    pmax(ends$p_value[smaller], LEAST_OTHER_P)^OTHER_END_SHARE
  p_value[ends$pair[!duplicated(ends$centre)]] <- 0
  list(p_value = p_value, by = ends$by[larger])
}
