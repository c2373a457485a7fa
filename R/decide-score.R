# The score of independent samples. src/core/decide/strengths.cpp has its steps.

# NULL if the call lists its pairs, which are then scored one by one. Otherwise:
#   regulators, targets  gene indices, in the order of their names
#   values               the score of each pair of them, weighted by the prior
#   direct               what the other genes leave of their correlation, with its sign
#   direct_share         how much of each target's correlations the other genes leave standing
rank_candidates <- function(samples, candidates, execution) {
  if (!is.null(candidates$listed)) {
    return(NULL)
  }
  roles <- lapply(candidates[c("regulators", "targets")], by_name, samples$genes)
  ranking <- c(roles, with_memory_error(execution = execution, if (is.null(candidates$known)) {
    expression_scores(samples, roles, execution$threads)
  } else {
    known_scores(samples, roles, candidates$known, execution$threads)
  }))
  # A large table is not copied for nothing.
  if (length(candidates$prior$from) > 0) {
    cells <- ranking_cells(ranking, candidates$prior$from, candidates$prior$to)
    ranking$values[cells] <- ranking$values[cells] * candidates$prior$weight
  }
  ranking
}

by_name <- function(indices, genes) indices[order(name_ranks(genes[indices]))]

# With `known`, each fold's targets are scored against its own activities. Resemblance to a
# regulator's known targets is a second way to earn a score.
known_scores <- function(samples, roles, known, threads) {
  values <- known_resemblance(samples, roles, known, threads)
  direct <- array(0, dim(values))
  direct_share <- double(length(roles$targets))
  for (columns in split(seq_along(roles$targets), known$fold[roles$targets])) {
    targets <- roles$targets[columns]
    regulators <- stand_in_for(known, roles$regulators, targets[1])
    fold <- expression_scores(samples, list(regulators = regulators, targets = targets), threads)
    values[, columns] <- values[, columns] + (1 - values[, columns]) * fold$values
    direct[, columns] <- fold$direct
    direct_share[columns] <- fold$direct_share
  }
  own <- intersect(roles$regulators, roles$targets)
  values[ranking_cells(roles, own, own)] <- 0
  list(values = values, direct = direct, direct_share = direct_share)
}

known_resemblance <- function(samples, roles, known, threads) {
  edges <- known_pairs(known)
  edges[c("from", "to")] <- Map(match, edges[c("from", "to")], roles)
  input <- ranking_input(samples, roles$targets)
  resemblance_cpp(input, take_edges(edges, !is.na(edges$to)), length(roles$regulators), threads)
}

expression_scores <- function(samples, roles, threads) {
  ranked <- by_name(union(roles$regulators, roles$targets), samples$genes)
  input <- c(ranking_input(samples, ranked), lapply(roles, match, ranked))
  edge_strengths_cpp(input, threads, progress_reporter("score", current_env()))
}

ranking_input <- function(samples, ranked) cdd_input(samples, ranked, adjustment = samples$scored)

ranking_cells <- function(ranking, from, to) {
  match(from, ranking$regulators) + (match(to, ranking$targets) - 1) * length(ranking$regulators)
}

# The columns of the `n` best regulators of each target, in a list with an entry for each gene.
best_regulators <- function(ranking, n, known) {
  best <- vector("list", max(ranking$targets))
  best[ranking$targets] <- Map(function(rows, target) {
    stand_in_for(known, ranking$regulators[rows], rep(target, length(rows)))
  }, largest_rows_cpp(ranking$values, n), ranking$targets)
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

# Adds what is `left` of each pair's correlation given the other genes, at its better end. The tests
# are made without hidden factors, which can leave a well-ranked pair nothing but noise, so a pair
# that is not dependent takes its sign from the ranking.
with_direct_parts <- function(pairs, ranking, candidates) {
  pairs$left <- abs(pairs$best_correlation)
  if (is.null(ranking)) {
    return(pairs)
  }
  direct <- function(from, to) ranking$direct[ranking_cells(ranking, from, to)]
  forward <- direct(pairs$from, pairs$to)
  rows <- which(!pairs$selected & pairs$sign != 0)
  pairs$sign[rows] <- edge_signs(forward[rows])
  rows <- which(pairs$selected & pairs$sign != 0)
  back <- if (candidates$directed) 0 else direct(pairs$to[rows], pairs$from[rows])
  pairs$left[rows] <- pmax(abs(forward[rows]), abs(back), na.rm = TRUE)
  pairs
}

# The correlation of the features that show a pair best, less what heavy tails and memory add.
shape_strengths <- function(pairs) abs(pairs$best_correlation) / sqrt(pairs$best_inflation)

is_reversible <- function(pairs, candidates) {
  !candidates$directed & is_candidate(pairs$to, pairs$from, candidates) &
    edge_weights(pairs$to, pairs$from, candidates) > 0
}
