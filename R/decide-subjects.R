# Tests over subjects. `effects` holds `estimate` and `std_error`, each with a row for each effect
# and a column for each subject.

test_subjects <- function(effects, model, threads) {
  tests <- subject_tests_cpp(effects$estimate, effects$std_error, model$others, model$term, threads)
  log_p <- stats::pf(tests$statistic, ncol(model$term), tests$df, lower.tail = FALSE, log.p = TRUE)
  z_squared <- (effects$estimate / effects$std_error)^2
  z_squared[!is.finite(z_squared)] <- NA
  list2DF(c(tests[c("estimate", "std_error", "df", "between_sd")], list(
    log_p = log_p,
    p_between = stats::pchisq(tests$cochran, tests$cochran_df, lower.tail = FALSE),
    n = as.integer(rowSums(!is.na(z_squared))),
    mean_square = rowMeans(z_squared, na.rm = TRUE)
  )))
}

# Whether the subjects show each effect at all, whatever its sign in each, beside the typical
# effect. No relabelling changes the answer, so it may weight the tests (Bourgon, Gentleman and
# Huber 2010).
is_present <- function(mean_square, n) {
  typical <- stats::median(n * mean_square / stats::qchisq(0.5, n), na.rm = TRUE)
  p_value <- stats::pchisq(n * mean_square / max(1, typical), n, lower.tail = FALSE)
  (q_values(p_value, length(p_value)) <= PRESENT_BELOW) %in% TRUE
}

# Weights with mean 1 over `n_effects`, of which `present` need cover only some.
presence_weights <- function(present, n_effects) {
  share <- if (any(present)) PRESENT_SHARE else 0
  1 - share + share * present * n_effects / max(1, sum(present))
}

# An edge has an effect at each lag. Its p-value is the least of theirs, each over its share of the
# edge's weight (a weighted Bonferroni test). `best` is the row of that effect.
pool_lags <- function(log_p, weight, edge) {
  total <- c(rowsum(weight, edge))
  log_p <- log_p + log(total[edge] / weight)
  by_evidence <- order(edge, log_p)
  best <- by_evidence[!duplicated(edge[by_evidence])]
  list(best = best, log_p = pmin(log_p[best], 0), weight = total / tabulate(edge))
}

# The term under the subjects' own labels and then under `n` random ones, as
# relabelled_tests_cpp() takes it. The mean has its signs flipped. Any other term is freed of the
# rest of the model and permuted within strata (Smith's scheme in Winkler et al. 2014).
relabelled_terms <- function(model, n, seed) {
  term <- if (model$is_mean) model$term else qr.resid(qr(model$others), model$term)
  subjects <- seq_len(nrow(term))
  relabel <- function() {
    if (model$is_mean) {
      return(term * sample(c(-1, 1), length(subjects), replace = TRUE))
    }
    term[stats::ave(subjects, model$strata, FUN = function(k) k[sample.int(length(k))]), ]
  }
  draws <- withr::with_seed(
    seed, replicate(n, c(relabel())),
    .rng_kind = "Mersenne-Twister", .rng_sample_kind = "Rejection"
  )
  matrix(aperm(array(c(term, draws), c(dim(term), n + 1)), c(1, 3, 2)), length(subjects))
}

# The share of relabellings, the subjects' own among them, whose `largest` statistic reaches each
# `observed` one. Relabellings that tie differ by rounding.
family_wise_p <- function(observed, largest) {
  1 - findInterval(observed * (1 - 1e-9), sort(largest), left.open = TRUE) / length(largest)
}

# From group_evidence() to the table of edges. `confirm(edges)` gives a second p-value to those that
# pass.
#
# Only an edge that is there can change, so the tests of a term are weighted by presence. Those of
# the mean are not: an edge of one subject is present too.
decide_group <- function(evidence, candidates, model, fdr, confirm) {
  effects <- evidence$effects
  n_effects <- candidates$n_tests * nrow(effects) / length(candidates$from)
  present <- !model$is_mean & is_present(effects$mean_square, effects$n)
  weight <- presence_weights(present, n_effects)
  pooled <- pool_lags(effects$log_p, weight, effects$edge)
  best <- effects[pooled$best, ]
  edges <- c(
    candidates[c("from", "to")],
    list(score = normal_deviate(pooled$log_p), sign = edge_signs(best$estimate)),
    best[intersect(c("lag", "estimate", "std_error", "df"), names(best))],
    list(p_value = exp(pooled$log_p))
  )
  edges$q_value <- q_values(edges$p_value, candidates$n_tests, pooled$weight)
  if (!is.null(evidence$largest)) edges$p_family <- family_wise_p(best$observed, evidence$largest)
  passed <- (edges[["p_family"]] %||% edges$q_value) <= fdr & !is.na(edges$p_value)
  p_direct <- replace(NA * edges$p_value, passed, confirm(list2DF(take_edges(edges, passed))))
  edges$q_direct <- q_values(p_direct, sum(passed))
  c(
    edges, list(selected = (edges$q_direct <= fdr) %in% TRUE),
    best[c("between_sd", "p_between", "n")],
    if (!candidates$directed) undirected_columns(edges, edges$score, candidates)
  )
}

# The size of a standard normal with this two-sided p-value; 0 where there is none.
normal_deviate <- function(log_p) {
  pmax(stats::qnorm(log_p - log(2), lower.tail = FALSE, log.p = TRUE), 0, na.rm = TRUE)
}
