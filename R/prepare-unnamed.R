# Adds to the samples what makes genes alike although the call did not name it.

# Which of these adjustments a call makes. The paper's method makes none unless it is asked to.
cdd_safeguards <- function(settings, hidden, depth, call = caller_env()) {
  control <- settings$control
  automatic <- settings$model == "flexible" || control$match_ties
  is_on <- function(name) automatic && !isFALSE(control[[name]])
  hidden <- check_hidden(hidden, call)
  list(
    depth = !isFALSE(depth) && (automatic || !identical(depth, "auto")),
    hidden = if (automatic || is.numeric(hidden)) hidden else 0,
    serial = is_on("serial"), groups = Filter(is_on, c("course", "levels"))
  )
}

# `samples$tested` gains hidden factors and each gene's own past. Only tests use these: a pair's
# directional dependence does not change with the other genes of the fit.
adjust_unnamed <- function(samples, regulators, safeguards, execution) {
  is_regulator <- seq_along(samples$genes) %in% regulators
  hidden <- safeguards$hidden
  samples$probes <- probe_genes(samples$values, samples$genes, FACTOR_PROBES, execution$threads)
  adjusted <- with_hidden(samples, is_regulator, hidden, execution)
  # Cells that are sorted by type look ordered, but not once their types are removed.
  if (safeguards$serial && has_memory(adjusted, execution$threads)) {
    samples$known$series <- samples$tested$series <- samples$known$series %||% samples$batch
    samples$tested$whitened <- matrix(0, length(samples$batch), 0)
    adjusted <- with_hidden(samples, is_regulator, hidden, execution)
  }
  c(adjusted, list(pull = measured_pull(adjusted, samples$closure, execution$threads)))
}

# `closure` bounds how far a fixed total pulls two genes apart. This is the part that the adjusted
# genes show: each falls as the sum of the others rises. Adding it back lets the test see weak
# positive edges among abundant genes.
measured_pull <- function(samples, closure, threads) {
  genes <- samples$probes
  bound <- closure[genes]
  if (prod(utils::tail(sort(bound), 2)) * sqrt(length(samples$batch)) < LEAST_PULL_Z) {
    return(NULL)
  }
  fall <- bound - drop(adjusted_correlations_cpp(cdd_input(samples, genes), threads) %*% bound)
  pull <- bound
  for (step in seq_len(MOST_FACTOR_STEPS)) {
    others <- sum(pull * bound) - pull * bound + .Machine$double.xmin
    pull <- (pull + pmin(pmax(fall / others, 0), bound)) / 2
  }
  replace(0 * closure, genes, sqrt(PULL_SHARE) * pull)
}

# Whether several genes are alike in neighbouring samples.
has_memory <- function(samples, threads) {
  probes <- probe_genes(samples$values, samples$genes, MEMORY_PROBES, threads)
  runs <- samples$known$series %||% samples$batch
  z <- neighbour_z_cpp(cdd_input(samples, probes), runs, threads)
  any_shared_effect(stats::pnorm(-z)) && (!is.null(samples$known$series) || !is_sorted(samples))
}

# Independent samples that were sorted by one gene only look ordered.
is_sorted <- function(samples) {
  rows <- which(diff(samples$batch) == 0)
  is_key <- function(genes, rows, share) {
    part <- function(rows) as.matrix(samples$values[rows, genes, drop = FALSE])
    steps <- sign(part(rows + 1) - part(rows))
    moves <- colSums(steps != 0, na.rm = TRUE)
    abs(colSums(steps, na.rm = TRUE)) > pmax(share * moves, LEAST_SORTED_STEPS * length(rows))
  }
  likely <- is_key(seq_along(samples$genes), rows[evenly_spaced(length(rows), SORTED_SAMPLES)], 0.9)
  any(vapply(which(likely), is_key, NA, rows, SORTED_SHARE))
}

# What print() says. `parts` are noun phrases.
adjusted_note <- function(parts) {
  if (length(parts) > 0) paste0("Adjusted for ", cli::ansi_collapse(parts, last = " and "), ".")
}

cdd_adjusted_note <- function(samples) {
  adjusted_note(c(
    samples$adjusted,
    if (!is.null(samples$n_hidden)) {
      paste(counted(samples$n_hidden, "hidden factor"), "(such as cell type)")
    },
    if (!is.null(samples$tested$series)) "the likeness of neighbouring samples"
  ))
}
