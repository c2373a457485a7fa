# Same-time evidence: whether two genes depend on each other, in any shape.

# A row for each pair. `estimate` is the correlation of normal scores. `keep$best`, if there is one,
# lists for each gene the regulators to keep whatever their tests say.
dependence_evidence <- function(samples, candidates, fdr, keep, execution) {
  # Each of a pair's genes may return it, unless it is sure that both will.
  once <- keep$complete && all(candidates$prior$weight > 0)
  slice <- function(part) {
    c(
      cdd_input(samples, part$genes), part[names(part) != "genes"],
      list(
        partners = listed_partners(candidates$listed, part), fdr = fdr,
        keep = list(n_best = if (keep$complete) keep$n_best else 0, p = keep$p),
        best = lapply(keep[["best"]][part$genes[part$targets]], match, part$genes),
        block_size = target_block(samples, length(part$targets), candidates),
        mirrored = once & !candidates$directed & is_candidate(part$genes, part$genes, candidates)
      )
    )
  }
  evidence <- gather_evidence("dependence", candidates, slice, run_dependence, execution)
  if (!once && !candidates$directed) evidence$edges <- without_repeats(evidence$edges)
  evidence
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

# A block's features should fit in tens of megabytes. Listed pairs share few regulators, so that a
# wide block would mostly multiply pairs that nobody asked for.
target_block <- function(samples, n_targets, candidates) {
  size <- if (is.null(candidates$listed)) min(BLOCK_VALUES / nrow(samples$values), n_targets / 8)
  # Equal blocks, in a number that threads share evenly, each filling the product's vector panels.
  count <- 4 * ceiling(n_targets / min(max(size, 6), 96) / 4)
  6 * ceiling(n_targets / count / 6)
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
  block <- target_block(samples, n_targets, candidates)
  tables <- execution$threads * nrow(samples$values) * 16 * (2 * block + 24)
  advice <- if (settings$screen) {
    "Name fewer {.arg regulators} or {.arg targets}, or lower {.arg fdr}, or {.arg max_pairs} and
     {.arg keep} in {.fn cdd_control}."
  } else {
    "Name fewer {.arg regulators} or {.arg targets}, or set {.code screen = TRUE}."
  }
  edges <- kept * (if (settings$screen) 500 else 1400) + 250 * passing
  ranked <- if (is.null(candidates$listed)) 28 * n_targets * length(candidates$regulators) else 0
  check_memory(edges + ranked + 20 * n_stored(samples$values) + tables, advice, execution)
}

#' @export
edge_effects.cdd_network <- function(fit, from, to, other = fit) { # nolint: object_name_linter.
  input <- cdd_pair_input(fit$model$samples, match(from, fit$genes), match(to, fit$genes))
  list2DF(c(list(edge = seq_along(from)), cdd_correlations_cpp(input, 1L)))
}
