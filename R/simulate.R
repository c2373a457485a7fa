# What the simulators share.

local_simulation_seed <- function(seed, call = caller_env()) {
  if (!is.null(seed)) {
    seed <- check_count(seed, min = -.Machine$integer.max, call = call)
    withr::local_seed(seed, .local_envir = call)
  }
}

# The copies of its values that a simulation holds at its peak.
SIMULATION_COPIES <- 8

check_simulation_size <- function(n_genes, n_points, n_series, call = caller_env()) {
  size <- as.double(n_genes) * n_points * n_series
  if (size > 2e8) {
    stop_copulanet(c(
      "A simulation may hold at most 200 million values.",
      x = "This one needs {big_number(size)}."
    ), "size", call = call)
  }
  check_room_for(SIMULATION_COPIES * size, "Simulate fewer genes, points or series.", call)
}

# From (genes within series) x points to genes x (points within series).
by_series <- function(values, n_genes, n_series) {
  cube <- array(values, c(n_genes, n_series, length(values) / (n_genes * n_series)))
  matrix(aperm(cube, c(1, 3, 2)), n_genes)
}

gene_frame <- function(values, genes) {
  stats::setNames(as.data.frame(t(values)), genes)
}

series_frame <- function(values, genes, n_points, n_series) {
  design <- list(
    time = rep(seq_len(n_points), n_series), series = rep(seq_len(n_series), each = n_points)
  )
  list2DF(c(design, gene_frame(values, genes)))
}

truth_frame <- function(edges, genes, sign, columns) {
  list2DF(c(
    list(from = genes[edges$from], to = genes[edges$to], sign = as.integer(sign)), edges[columns]
  ))
}
