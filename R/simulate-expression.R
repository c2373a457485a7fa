#' Simulate gene expression from a known regulatory network
#'
#' Genes are transcribed at a rate that saturates in the protein levels of their regulators (Hill
#' functions); only the mRNA is observed. A few hubs regulate most genes, two thirds of the edges
#' activate, and the network has feed-forward and feedback loops.
#'
#' In a time course each series starts at rest. The transcription of a random share of the genes is
#' then pushed up or down for the first half of the series, and released for the second. A steady
#' state is the resting level after a small random push to every gene, so samples are independent.
#'
#' @inheritParams simulate_var
#' @param n_genes The number of genes, named `G1`, `G2`, ...
#' @param n_points The number of time points in each series, or of steady-state samples.
#' @param n_series The number of series. Not used for steady states.
#' @param design `"time"` for time courses, `"steady"` for steady states.
#' @param depth `NULL` for continuous levels, or the mean total count of a sample, for Poisson
#'   counts around them.
#' @param dropout The share of values set to zero, mostly low ones.
#' @param parents The mean number of regulators of a gene.
#' @param hubs How unevenly the edges leave the genes: the k-th regulator is drawn with weight
#'   `k^-hubs`, so 0 gives no hubs.
#' @param perturbed The share of genes that each time course pushes; with 0, only noise drives it.
#' @param noise The standard deviation of the measurement error, on the log scale.
#' @param depth_spread The standard deviation of the samples' log depths.
#' @return A list of two data frames.
#'   * `data`: a column for each gene, after `time` and `series` in a time course.
#'   * `truth`: a row for each edge, with `from`, `to`, `sign` and `strength` (the most that the
#'     regulator can move the logit of the target's transcription).
#'
#'   One `seed` gives one network, whatever the design and the noise.
#' @seealso [simulate_var()], [evaluate_network()].
#' @examples
#' course <- simulate_expression(n_genes = 10, n_points = 21, n_series = 5, seed = 1)
#' head(course$truth)
#' cells <- simulate_expression(10, 200, design = "steady", depth = 50, dropout = 0.2, seed = 1)
#' head(cells$data)
#' @export
simulate_expression <- function(n_genes = 20, n_points = 21, n_series = 10,
                                design = c("time", "steady"), depth = NULL, dropout = 0,
                                seed = NULL, ..., parents = 2, hubs = 1, perturbed = 0.3,
                                noise = 0.1, depth_spread = 0.3) {
  check_no_dots(...)
  timed <- check_choice(design, c("time", "steady")) == "time"
  n_genes <- check_count(n_genes, min = 2, max = 1e6)
  n_points <- check_count(n_points)
  n_series <- check_count(n_series)
  check_simulation_size(n_genes, n_points, if (timed) n_series else 1)
  assay <- list(
    depth = if (!is.null(depth)) check_number(depth, min = 0, max = 1e9, open = "min"),
    depth_spread = check_number(depth_spread, min = 0, max = 3),
    noise = check_number(noise, min = 0, max = 3),
    dropout = check_number(dropout, min = 0, max = 1, open = "max")
  )
  parents <- check_number(parents, min = 0, max = 20)
  hubs <- check_number(hubs, min = 0, max = 3)
  perturbed <- check_number(perturbed, min = 0, max = 1)
  local_simulation_seed(seed)
  cell <- random_cell(n_genes, parents, hubs)
  mrna <- if (timed) time_courses(cell, n_points, n_series, perturbed) else steady(cell, n_points)
  values <- measure_expression(mrna * cell$abundance, assay)
  genes <- paste0("G", seq_len(n_genes))
  data <- if (timed) series_frame(values, genes, n_points, n_series) else gene_frame(values, genes)
  list(data = data, truth = truth_frame(cell$edges, genes, cell$edges$sign, "strength"))
}

# Levels are shares of a gene's full transcription; rates are per sampling interval.
random_cell <- function(n_genes, parents, hubs) {
  edges <- hub_edges(n_genes, parents, hubs)
  n_edges <- nrow(edges)
  rest <- stats::runif(n_genes, 0.2, 0.7)
  edges$sign <- ifelse(stats::runif(n_edges) < 2 / 3, 1, -1)
  edges$strength <- stats::runif(n_edges, 2, 5)
  edges$hill <- stats::runif(n_edges, 1.5, 4)
  edges$log_half <- log(rest[edges$from]) + stats::rnorm(n_edges, sd = 0.3)
  edges$bound_at_rest <- stats::plogis(edges$hill * (log(rest[edges$from]) - edges$log_half))
  list(
    edges = edges, rest = rest, abundance = stats::rlnorm(n_genes),
    mrna_decay = stats::runif(n_genes, 0.3, 1), protein_decay = stats::runif(n_genes, 0.7, 2)
  )
}

# Edges that run up the hierarchy of regulators, and so close feedback loops, are made rare.
hub_edges <- function(n_genes, parents, hubs) {
  n_edges <- round(parents * n_genes)
  n_draws <- 10 * n_edges
  from <- sample.int(n_genes, n_draws, replace = TRUE, prob = seq_len(n_genes)^-hubs)
  to <- sample.int(n_genes, n_draws, replace = TRUE)
  allowed <- which(from < to | (from > to & stats::runif(n_draws) < 0.25))
  kept <- utils::head(allowed[!duplicated((from + as.double(n_genes) * to)[allowed])], n_edges)
  # A gene's number must not give away its place in the hierarchy.
  gene <- sample.int(n_genes)
  edges <- list2DF(list(from = gene[from[kept]], to = gene[to[kept]]))
  edges[order(edges$from, edges$to), ]
}

# `protein` and `push` are genes x samples.
transcription <- function(cell, protein, push) {
  edges <- cell$edges
  bound <- 1 / (1 + exp(edges$hill * (edges$log_half - log(protein)[edges$from, , drop = FALSE])))
  pull <- edges$sign * edges$strength * (bound - edges$bound_at_rest)
  drive <- push + stats::qlogis(cell$rest)
  regulated <- unique(edges$to)
  drive[regulated, ] <- drive[regulated, ] + rowsum(pull, edges$to, reorder = FALSE)
  0.01 + 0.99 / (1 + exp(-drive))
}

time_courses <- function(cell, n_points, n_series, perturbed) {
  n_genes <- length(cell$rest)
  size <- n_genes * n_series
  push <- matrix(stats::rnorm(size, sd = 1.5) * (stats::runif(size) < perturbed), n_genes)
  at_rest <- matrix(cell$rest, n_genes, n_series)
  state <- list(mrna = at_rest, protein = at_rest)
  for (interval in seq_len(15)) state <- advance_cell(cell, state, 0 * push)
  mrna <- matrix(0, size, n_points)
  for (point in seq_len(n_points)) {
    mrna[, point] <- state$mrna
    state <- advance_cell(cell, state, push * (point <= n_points / 2))
  }
  by_series(mrna, n_genes, n_series)
}

# One sampling interval of the stochastic kinetics, with multiplicative noise in the mRNA.
advance_cell <- function(cell, state, push, n_steps = 4) {
  relax <- function(level, goal, decay) goal + (level - goal) * exp(-decay / n_steps)
  for (step in seq_len(n_steps)) {
    burst <- stats::rlnorm(length(push), sdlog = 0.15 / sqrt(n_steps))
    state <- list(
      mrna = burst * relax(state$mrna, transcription(cell, state$protein, push), cell$mrna_decay),
      protein = relax(state$protein, state$mrna, cell$protein_decay)
    )
  }
  state
}

# Damped fixed-point iteration, a block of samples at a time to bound the memory.
steady <- function(cell, n_samples) {
  n_genes <- length(cell$rest)
  blocks <- split(seq_len(n_samples), (seq_len(n_samples) * as.double(n_genes)) %/% 1e5)
  levels <- lapply(blocks, function(samples) {
    push <- matrix(stats::rnorm(n_genes * length(samples), sd = 0.6), n_genes)
    level <- matrix(cell$rest, n_genes, length(samples))
    for (step in seq_len(25)) level <- 0.3 * level + 0.7 * transcription(cell, level, push)
    level
  })
  matrix(unlist(levels, use.names = FALSE), n_genes)
}

measure_expression <- function(levels, assay) {
  values <- levels * stats::rlnorm(length(levels), sdlog = assay$noise)
  if (assay$dropout > 0) {
    # The chance falls with the quantile of the level, and averages `dropout`.
    quantile <- (rank(values) - 0.5) / length(values)
    lost <- stats::runif(length(values)) < (1 - quantile)^(1 / assay$dropout - 1)
    values[lost] <- 0
  }
  if (!is.null(assay$depth) && any(values > 0)) {
    depths <- stats::rlnorm(ncol(values), -assay$depth_spread^2 / 2, assay$depth_spread)
    scale <- assay$depth * depths / mean(colSums(values))
    values[] <- stats::rpois(length(values), values * rep(scale, each = nrow(values)))
  }
  values
}
