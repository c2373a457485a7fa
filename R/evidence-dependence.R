# Same-time evidence: whether two genes depend on each other, in any shape.

# A row for each pair. `estimate` is the correlation of normal scores. `keep$best`, if there is one,
# lists for each gene the regulators to keep whatever their tests say.
dependence_evidence <- function(samples, candidates, fdr, keep, execution) {
  # A pair that may run both ways is tested once, unless a prior could keep it at one gene only.
  weights <- candidates$prior$weight
  once <- !candidates$directed && if (keep$complete) all(weights > 0) else length(weights) == 0
  best <- as.list(keep[["best"]])[seq_along(samples$genes)]
  if (once) best <- with_reversed(best, candidates)
  slice <- function(part) {
    c(
      cdd_input(samples, part$genes), part[names(part) != "genes"],
      list(
        partners = listed_partners(candidates$listed, part), fdr = fdr, keep_below = keep$p,
        wanted = if (keep$complete) list() else in_shard(best, part),
        mirrored = once & is_candidate(part$genes, part$genes, candidates)
      )
    )
  }
  shards <- run_candidates("dependence", candidates, slice, run_dependence, execution)
  edges <- as.list(stack_columns(lapply(shards, `[[`, "edges")))
  list(edges = if (once || candidates$directed) edges else without_repeats(edges))
}

run_dependence <- function(input, threads, progress) {
  in_fit_numbering(dependence_evidence_cpp(input, threads, progress), input)
}

listed_partners <- function(listed, part) {
  if (is.null(listed)) {
    return(list())
  }
  split(match(listed$from, part$genes), factor(listed$to, part$genes[part$targets]))
}

# `best` lists regulators for each gene. Each pair that may run the other way is listed there too.
with_reversed <- function(best, candidates) {
  from <- as.integer(unlist(best))
  to <- rep(seq_along(best), lengths(best))
  both <- is_candidate(to, from, candidates)
  split(c(from, to[both]), factor(c(to, from[both]), seq_along(best)))
}

in_shard <- function(best, part) {
  places <- match(seq_along(best), part$genes)
  lapply(best[part$genes[part$targets]], function(genes) places[genes])
}

without_repeats <- function(edges) {
  keys <- edge_keys(edges, directed = FALSE)
  edges$wanted <- keys %in% keys[edges$wanted]
  take_edges(edges, !duplicated(keys))
}

check_dependence_memory <- function(samples, candidates, settings, keep, execution) {
  n_targets <- length(candidates$targets)
  kept <- min(candidates$n_pairs, as.double(keep$n_best) * n_targets)
  passing <- if (keep$complete) 0 else 2 * settings$fdr * candidates$n_pairs
  # Each thread fits one gene at a time, and the products of a tile take 32 bytes a pair.
  tables <- execution$threads * nrow(samples$values) * 48 + 32 * min(candidates$n_pairs, 4e6)
  advice <- if (settings$screen) {
    "Name fewer {.arg regulators} or {.arg targets}, or lower {.arg fdr}, or {.arg max_pairs} and
     {.arg keep} in {.fn cdd_control}."
  } else {
    "Name fewer {.arg regulators} or {.arg targets}, or set {.code screen = TRUE}."
  }
  edges <- kept * (if (settings$screen) 500 else 1400) + 250 * passing
  ranked <- if (is.null(candidates$listed)) 28 * n_targets * length(candidates$regulators) else 0
  check_memory(edges + ranked + 8 * n_stored(samples$values) + tables, advice, execution)
}

#' @export
edge_effects.cdd_network <- function(fit, from, to, other = fit) { # nolint: object_name_linter.
  input <- cdd_pair_input(fit$model$samples, match(from, fit$genes), match(to, fit$genes))
  list2DF(c(list(edge = seq_along(from)), cdd_correlations_cpp(input, 1L)))
}
