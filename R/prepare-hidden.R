# Hidden factors: what moves many genes together and was not measured, such as the type of a cell.

check_hidden <- function(hidden, call = caller_env()) {
  if (identical(hidden, "auto")) {
    return(hidden)
  }
  if (!rlang::is_scalar_integerish(hidden, finite = TRUE) || hidden < 0) {
    stop_argument(hidden, "\"auto\" or a whole number of at least 0", "hidden", call)
  }
  as.double(hidden)
}

check_factor_count <- function(hidden, n_genes, df, call) {
  most <- most_factors(n_genes, df)
  if (is.numeric(hidden) && hidden > most) {
    stop_copulanet(c(
      "{.arg hidden} must be at most {most} for these data, not {hidden}.",
      i = "Each factor needs three genes and three samples."
    ), "argument", call = call)
  }
}

# Up to `count` genes, evenly spread over the order of their names. A gene that seldom leaves its
# commonest value says little, and is taken less often.
probe_genes <- function(values, genes, count, threads = 1L) {
  by_name <- order(name_ranks(genes))
  if (length(genes) <= count) {
    return(by_name)
  }
  summary <- summarise_genes(values, threads)
  reach <- cumsum(sqrt(summary$observed - summary$at_extreme)[by_name])
  by_name[unique(findInterval((seq_len(count) - 0.5) / count * max(reach), reach) + 1L)]
}

# `samples$tested` gains the hidden factors, and each gene the slack that they leave. `is_regulator`
# says which genes may account for a factor.
with_hidden <- function(samples, is_regulator, hidden, execution) {
  found <- measured_factors(samples, is_regulator, hidden, execution)
  if (any(found$left_in)) {
    modules <- take_columns(found$loadings, found$left_in)
    samples$closure <- pmax(samples$closure, module_closure(modules, samples$closure))
  }
  if (all(found$left_in)) {
    return(samples)
  }
  kept <- which(!found$left_in)
  factors <- take_columns(draw_factors(found), kept)
  whitened <- !is.null(samples$tested$whitened)
  if (whitened) {
    samples$tested$whitened <- factors
  } else {
    samples$tested <- with_linear_terms(samples$tested, factors, samples$batch)
  }
  counted <- has_many_ties(take_columns(samples$values, samples$probes))
  slack <- factor_slack(found, kept, counted, whitened)
  samples$closure <- sqrt(samples$closure^2 + slack$closure^2)
  c(samples, list(n_hidden = length(kept), doubt = slack$doubt))
}

# The factors beyond `samples$tested`, as measure_factors() in the core gives them, and which are
# `left_in` as part of the network. NULL if direct edges account for all.
measured_factors <- function(samples, is_regulator, hidden, execution) {
  probes <- samples$probes
  df <- free_samples(samples$tested, samples$batch)
  check_factor_count(hidden, length(probes), df, execution$call)
  if (identical(hidden, 0) || most_factors(length(probes), df) < 1) {
    return(NULL)
  }
  # A large part of a total explains the other parts by arithmetic alone.
  is_regulator <- is_regulator & samples$closure < MOST_HUB_CLOSURE
  correlations <- adjusted_correlations_cpp(cdd_input(samples, probes), execution$threads)
  judged <- judged_factors(correlations, df, hidden, is_regulator[probes], samples$closure[probes])
  if (all(judged$local, na.rm = TRUE)) {
    return(NULL)
  }
  genes <- union(probes, order(name_ranks(samples$genes)))
  model <- measure_factors_cpp(cdd_input(samples, genes), judged, execution$threads)
  model$left_in <- if (is.numeric(hidden)) {
    judged$local
  } else {
    network_factors(model, judged, is_regulator[genes]) |
      regulon_factors(model$loadings, samples$regulons, genes)
  }
  model$loadings <- model$loadings[order(genes), , drop = FALSE]
  model$noise <- model$noise[order(genes)]
  model
}

has_many_ties <- function(values) {
  summary <- summarise_genes(values)
  mean((summary$at_extreme - 1) / summary$observed) > LEAST_ZERO_SHARE
}

# Removing an estimated factor also removes some of each gene's own noise, which makes independent
# genes correlate. A draw from the factor's posterior does not: it stands to the genes as the true
# factor does. The draw follows the samples' values, not their order.
draw_factors <- function(model) {
  expected <- model$sums %*% model$uncertainty
  errors <- expected
  errors[order(expected[, 1]), ] <- fixed_normals(nrow(expected), ncol(expected))
  expected + errors %*% chol(model$uncertainty) / sqrt(nrow(expected))
}

# Normal numbers that are the same in every call, and leave R's generator alone.
fixed_normals <- function(rows, columns) {
  withr::with_seed(
    1, matrix(stats::rnorm(rows * columns), rows),
    .rng_kind = "Mersenne-Twister", .rng_normal_kind = "Inversion"
  )
}

# The factors may leave two genes a dependence as large as the product of these. It comes from the
# factors' error, which shrinks as more genes measure them. Among counts that error is largest
# where the genes are seen, so too much is removed there, as with a `closure`, and curves are in
# `doubt`. So they are for whitened genes, from which only straight lines are removed.
factor_slack <- function(model, kept, counted, whitened) {
  loadings <- take_columns(model$loadings, kept)
  uncertainty <- model$uncertainty[kept, kept, drop = FALSE]
  unknown <- rowSums((loadings %*% uncertainty) * loadings)
  error <- counted * sqrt(DOUBT_SHARE * unknown / model$noise)
  list(closure = error, doubt = if (whitened) sqrt(rowSums(loadings^2)) else error)
}
