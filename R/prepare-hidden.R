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
probe_genes <- function(values, genes, count) {
  by_name <- order(name_ranks(genes))
  if (length(genes) <= count) {
    return(by_name)
  }
  summary <- summarise_genes(values)
  reach <- cumsum(sqrt(summary$observed - summary$at_extreme)[by_name])
  by_name[unique(findInterval((seq_len(count) - 0.5) / count * max(reach), reach) + 1L)]
}

# The factors of `scores`, whose columns have length 1 or 0, and which of them are `local`.
probe_factors <- function(scores, closure, is_regulator, df, hidden, threads) {
  correlations <- crossprod_cpp(scores, scores, threads)
  if (any(closure > 0)) correlations <- without_closure(correlations, closure)
  diag(correlations) <- 1
  model <- fit_factors(correlations, df, hidden)
  model$local <- logical(ncol(model$loadings))
  if (!is.numeric(hidden) && length(model$local) > 0) {
    model$local <- local_factors(correlations, model, df, is_regulator, closure > MOST_HUB_CLOSURE)
  }
  model
}

# Adds back the variance that holding their total fixed took from the genes.
without_closure <- function(correlations, closure) {
  (correlations + tcrossprod(closure)) / tcrossprod(sqrt(1 + closure^2))
}

# What is hidden beyond `samples$tested`: `factors` (samples x factors) and each gene's `slack`, or
# NULL. `is_regulator` says which genes may account for a factor.
hidden_factors <- function(samples, hidden, is_regulator, execution) {
  df <- free_samples(samples$tested, samples$batch)
  check_factor_count(hidden, length(samples$probes), df, execution$call)
  if (identical(hidden, 0) || most_factors(length(samples$probes), df) < 1) {
    return(NULL)
  }
  # A large part of a total explains the other parts by arithmetic alone.
  is_regulator <- is_regulator & samples$closure < MOST_HUB_CLOSURE
  probes <- samples$probes
  scores <- adjusted_scores(samples, probes, execution$threads)
  model <- probe_factors(
    scores, samples$closure[probes], is_regulator[probes], df, hidden, execution$threads
  )
  if (all(model$local, na.rm = TRUE)) {
    return(NULL)
  }
  whole <- extend_factors(samples, model, scores, execution$threads)
  counted <- has_many_ties(take_columns(samples$values, probes))
  left_in <- !model$local %in% FALSE
  if (!is.numeric(hidden)) {
    genes <- whole$genes
    left_in <- left_in | hub_factors(whole, is_regulator[genes], counted, samples$closure[genes])
    by_gene <- whole$loadings[order(whole$genes), , drop = FALSE]
    left_in <- left_in | regulon_factors(by_gene, samples$regulons)
  }
  kept <- which(!left_in)
  if (length(kept) > 0) {
    whole <- turn_from_network(whole, left_in)
    slack <- factor_slack(whole, kept, counted, whitened = !is.null(samples$tested$whitened))
    list(factors = take_columns(draw_factors(whole), kept), slack = slack[order(whole$genes), ])
  }
}

has_many_ties <- function(values) {
  summary <- summarise_genes(values)
  mean((summary$at_extreme - 1) / summary$observed) > LEAST_ZERO_SHARE
}

# The model for all `genes`, a block at a time, with the `sums` of their weighted scores.
extend_factors <- function(samples, model, scores, threads) {
  expected <- crossprod_cpp(t(scores), factor_weights(model), threads)
  rest <- setdiff(order(name_ranks(samples$genes)), samples$probes)
  whole <- c(model[c("loadings", "noise")], list(genes = c(samples$probes, rest)))
  whole$sums <- weighted_sums(scores, model, threads)
  for (genes in split(rest, seq_along(rest) %/% ceiling(BLOCK_VALUES / nrow(scores)))) {
    scores <- adjusted_scores(samples, genes, threads)
    part <- regress_on_factors(scores, expected, threads)
    whole$sums <- whole$sums + weighted_sums(scores, part, threads)
    whole$loadings <- rbind(whole$loadings, part$loadings)
    whole$noise <- c(whole$noise, part$noise)
  }
  whole
}

# The loadings of genes that had no part in the `expected` factors. Dividing by the factors'
# reliability adds error, so a gene keeps some of the noise that it shows.
regress_on_factors <- function(scores, expected, threads) {
  covariances <- crossprod_cpp(expected, scores, threads)
  gram <- crossprod_cpp(expected, expected, threads)
  loadings <- solve(gram + diag(LEAST_NOISE, nrow(gram)), covariances)
  shown <- 1 - colSums(loadings * covariances)
  noise <- pmax(1 - colSums(loadings^2), LEAST_NOISE_KEPT * shown, LEAST_NOISE)
  list(loadings = t(loadings), noise = noise)
}

weighted_sums <- function(scores, model, threads) {
  crossprod_cpp(t(scores), model$loadings / model$noise, threads)
}

# Removing an estimated factor also removes some of each gene's own noise, which makes independent
# genes correlate. A draw from the factor's posterior does not: it stands to the genes as the true
# factor does. The draw follows the samples' values, not their order.
draw_factors <- function(model) {
  uncertainty <- factor_uncertainty(model)
  expected <- model$sums %*% uncertainty
  errors <- expected
  errors[order(expected[, 1]), ] <- fixed_normals(nrow(expected), ncol(expected))
  expected + errors %*% chol(uncertainty) / sqrt(nrow(expected))
}

# The factors may leave two genes a dependence as large as the product of these. It comes from the
# factors' error, which shrinks as more genes measure them. Among counts that error is largest
# where the genes are seen, so too much is removed there, as with a `closure`, and curves are in
# `doubt`. So they are for whitened genes, from which only straight lines are removed.
factor_slack <- function(model, kept, counted, whitened) {
  loadings <- take_columns(model$loadings, kept)
  unknown <- rowSums((loadings %*% factor_uncertainty(model)[kept, kept, drop = FALSE]) * loadings)
  error <- counted * sqrt(DOUBT_SHARE * unknown / model$noise)
  cbind(closure = error, doubt = if (whitened) sqrt(rowSums(loadings^2)) else error)
}
