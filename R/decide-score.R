# The score of independent samples. src/core/decide/strengths.cpp has its steps.

# NULL if the call lists its pairs, which are then scored one by one. Otherwise:
#   regulators, targets  gene indices, in the order of their names
#   values               the score of each pair of them, weighted by the prior
#   direct_share         how much of each target's correlations the other genes leave standing
rank_candidates <- function(samples, candidates, execution) {
  if (!is.null(candidates$listed)) {
    return(NULL)
  }
  roles <- lapply(candidates[c("regulators", "targets")], by_name, samples$genes)
  strengths <- with_memory_error(edge_strengths(samples, roles, execution$threads), execution)
  ranking <- c(roles, strengths)
  ranking$values <- tanh(ranking$values)
  cells <- ranking_cells(ranking, candidates$prior$from, candidates$prior$to)
  ranking$values[cells] <- ranking$values[cells] * candidates$prior$weight
  ranking
}

by_name <- function(indices, genes) indices[order(name_ranks(genes[indices]))]

edge_strengths <- function(samples, roles, threads) {
  ranked <- by_name(union(roles$regulators, roles$targets), samples$genes)
  input <- cdd_input(samples, seq_along(samples$genes), adjustment = samples$scored)
  edge_strengths_cpp(c(input, list(ranked = ranked), lapply(roles, match, ranked)), threads)
}

ranking_cells <- function(ranking, from, to) {
  match(from, ranking$regulators) + (match(to, ranking$targets) - 1) * length(ranking$regulators)
}

# The `n` best regulators of each target, in a list with an entry for each gene.
best_regulators <- function(ranking, n) {
  best <- vector("list", max(ranking$targets))
  best[ranking$targets] <- lapply(largest_rows_cpp(ranking$values, n), function(rows) {
    ranking$regulators[rows]
  })
  best
}

# Adds `score` and `score_reverse`, which is NA where `to` -> `from` is no candidate.
with_pair_scores <- function(pairs, ranking, candidates) {
  bends <- list(from = pairs$feature_from > 0, to = pairs$feature_to > 0)
  # The ranking knows straight lines and a regulator's parabola. The test knows more shapes.
  own <- if (is.null(ranking)) seq_along(pairs$from) else which(pairs$selected & pairs$sign == 0)
  shape <- shape_strengths(take_edges(pairs, own))
  score <- function(from, to, bent) {
    share <- if (is.null(ranking)) 1 else ranking$direct_share[match(to[own], ranking$targets)]
    alone <- tanh(shape * sqrt(share) * ifelse(bent[own], SCORE_DISCOUNT, 1))
    scores <- if (is.null(ranking)) 0 * from else ranking$values[ranking_cells(ranking, from, to)]
    scores[own] <- pmax(scores[own], alone * edge_weights(from[own], to[own], candidates))
    scores / count_tests(candidates)$mean_weight
  }
  pairs$score <- score(pairs$from, pairs$to, bends$to)
  pairs$score_reverse <- score(pairs$to, pairs$from, bends$from)
  pairs$score_reverse[!is_reversible(pairs, candidates)] <- NA
  pairs
}

# The correlation of the features that show a pair best, less what heavy tails and memory add.
shape_strengths <- function(pairs) abs(pairs$best_correlation) / sqrt(pairs$best_inflation)

is_reversible <- function(pairs, candidates) {
  !candidates$directed & is_candidate(pairs$to, pairs$from, candidates) &
    edge_weights(pairs$to, pairs$from, candidates) > 0
}
