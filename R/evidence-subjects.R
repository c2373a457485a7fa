# Evidence over subjects: each edge is estimated in every fit, and then tested against the model of
# the subjects.

# effects  a row for each lag of each candidate: `edge`, `lag` and the columns of test_subjects()
# p_direct for each of those rows, the largest p-value of the tests that it must also pass
# largest  with permutations, the largest statistic under each
group_evidence <- function(fits, candidates, model, permutations, execution) {
  n_columns <- ncol(model$term)
  check_memory(
    40 * length(fits) * permutations * n_columns * (n_columns + 1) + 500 * length(candidates$from),
    "Take fewer {.arg permutations}, {.arg regulators} or {.arg targets}.", execution
  )
  terms <- if (permutations > 0) relabelled_terms(model, permutations, execution$seed)
  blocks <- lapply(target_blocks(candidates, fits), function(edges) {
    block <- take_edges(candidates[c("from", "to")], edges)
    effects <- subject_effects(fits, block$from, block$to, execution$threads)
    effects$rows$edge <- edges[effects$rows$edge]
    test_block(effects, model, terms, execution$threads)
  })
  list(
    effects = stack_columns(lapply(blocks, `[[`, "effects")),
    largest = if (permutations > 0) do.call(pmax, lapply(blocks, `[[`, "largest"))
  )
}

# The candidates of a few targets at a time, so that no table holds every effect in every subject.
target_blocks <- function(candidates, fits) {
  n_regulators <- length(pooled_roles(fits)$regulators)
  size <- max(1, BLOCK_VALUES %/% (n_regulators * length(fits)))
  target <- match(candidates$to, unique(candidates$to))
  unname(split(seq_along(target), (target - 1L) %/% size))
}

test_block <- function(effects, model, terms, threads) {
  tests <- c(effects$rows, test_subjects(effects, model, threads))
  if (!is.null(effects$direct)) {
    tests$p_direct <- exp(test_subjects(effects$direct, model, threads)$log_p)
  }
  relabelled <- if (!is.null(terms)) {
    relabelled_tests_cpp(
      effects$estimate, effects$std_error, model$others, terms, ncol(model$term), threads
    )
  }
  tests$observed <- relabelled$observed
  list(effects = tests, largest = relabelled$largest)
}

# The edges `from` -> `to` (names) in each of `fits`, in one model:
#   rows                 `edge` (its index) and, where an edge has several rows, `lag`
#   estimate, std_error  rows x subjects, NA where a subject has none
#   direct               optionally the same two of an effect that must be significant as well
subject_effects <- function(fits, from, to, threads) UseMethod("subject_effects", fits[[1]])

#' @export
subject_effects.default <- function(fits, from, to, threads) {
  tables <- lapply(fits, function(fit) {
    edge <- which(from %in% fit$genes & to %in% fit$genes)
    effects <- edge_effects(fit, from[edge], to[edge])
    effects$edge <- edge[effects$edge]
    effects
  })
  keys <- intersect(c("edge", "lag"), names(tables[[1]]))
  rows <- vctrs::vec_expand_grid(edge = seq_along(from), lag = unique(tables[[1]][["lag"]]))
  places <- lapply(tables, function(table) vctrs::vec_match(rows, table[keys]))
  gather <- function(field) do.call(cbind, Map(`[`, lapply(tables, `[[`, field), places))
  list(rows = rows, estimate = gather("estimate"), std_error = gather("std_error"))
}

# The effects of a perturbation are in no model that a fit selects, so its own table has them.
#' @export
edge_effects.perturbation_network <- function(fit, from, to, other) { # nolint: object_name_linter.
  row <- vctrs::vec_match(data.frame(from, to), fit$edges[c("from", "to")])
  effects <- take_edges(fit$edges[c("estimate", "std_error")], row)
  list2DF(c(list(edge = seq_along(from)), effects, list(df = fit$edges$n[row] - 1)))
}

# Joined networks have no effects of their own. They stand for the source that all of them have and
# weigh most, which the attribute "note" names.
main_sources <- function(fits) {
  joined <- all(vapply(fits, inherits, NA, "joined_network"))
  shared <- if (joined) Reduce(intersect, lapply(fits, function(fit) names(fit$sources)))
  if (length(shared) == 0) {
    return(fits)
  }
  name <- shared[which.max(Reduce(`+`, lapply(fits, function(fit) fit$weights[shared])))]
  note <- sprintf("Of the joined sources, the weightiest is tested: %s.", name)
  structure(lapply(fits, function(fit) fit$sources[[name]]), note = note)
}

#' @export
subject_effects.granger_network <- function(fits, from, to, threads) {
  frames <- lapply(fits, function(fit) granger_model(fit)$frame)
  lags <- ceiling(stats::median(vapply(frames, `[[`, 1, "lags")))
  frames <- lapply(frames, frame_with_lags, lags)
  most <- stats::median(vapply(frames, cap_parents, 1, fits[[1]]$settings)) - 1
  scan <- function(subject, regulators, targets, given) {
    common_effects_cpp(frames[[subject]], regulators, targets, given, threads)
  }
  effects <- in_common_model(fits, from, to, scan, as.integer(lags), most)
  c(effects, list(rows = vctrs::vec_expand_grid(edge = seq_along(from), lag = seq_len(lags))))
}

#' @export
subject_effects.cdd_network <- function(fits, from, to, threads) {
  effects <- subject_effects.default(fits, from, to, threads)
  n_samples <- stats::median(vapply(fits, `[[`, 1, "n_samples"))
  most <- if (fits[[1]]$settings$prune) MOST_TERM_SHARE * n_samples else 0
  scan <- function(subject, regulators, targets, given) {
    partial_correlations(fits[[subject]]$model$samples, regulators, targets, given, threads)
  }
  c(effects, list(direct = in_common_model(fits, from, to, scan, 1L, most)))
}

# Fisher's z of each regulator (rows) with each target (columns), given its element of `given` and
# the fit's hidden factors.
partial_correlations <- function(samples, regulators, targets, given, threads) {
  scores <- lapply(list(regulators, targets), adjusted_scores, samples = samples, threads = threads)
  given <- lapply(given, match, regulators)
  held <- unique(unlist(given))
  wanted <- cbind(scores[[2]], take_columns(scores[[1]], held))
  products <- crossprod_cpp(scores[[1]], wanted, threads)
  estimate <- vapply(seq_along(targets), function(k) {
    columns <- c(length(targets) + match(given[[k]], held), k)
    correlations_given(take_columns(products, columns), given[[k]])
  }, double(length(regulators)))
  estimate <- matrix(atanh(pmax(pmin(estimate, ALONE), -ALONE)), length(regulators))
  df <- nrow(scores[[1]]) - 3 - lengths(given)
  list(estimate = estimate, std_error = rep(1 / sqrt(pmax(df, 1)), each = length(regulators)))
}

# `products` holds every regulator's correlation with the regulators `given`, then with the target.
correlations_given <- function(products, given) {
  marginal <- products[, ncol(products)]
  if (length(given) == 0) {
    return(marginal)
  }
  with_given <- products[, -ncol(products), drop = FALSE]
  inverse <- chol2inv(chol(with_given[given, , drop = FALSE] + diag(COPY_RIDGE, length(given))))
  slopes <- c(inverse %*% marginal[given])
  unexplained <- max(1 - sum(slopes * marginal[given]), COPY_RIDGE)
  left <- pmax(1 - rowSums((with_given %*% inverse) * with_given), COPY_RIDGE)
  partial <- c(marginal - with_given %*% slopes) / sqrt(left * unexplained)
  replace(partial, given, slopes / sqrt(slopes^2 + unexplained * diag(inverse)))
}

# Each edge's effects in every subject, given the same regulators of its target: all of them if
# there are at most `most`, and otherwise the best, in rounds. `scan(subject, regulators, targets,
# given)` takes the subject's own gene numbers, and returns `estimate` and `std_error` as
# (`n_lags` x regulators) x targets.
in_common_model <- function(fits, from, to, scan, n_lags, most) {
  regulators <- pooled_roles(fits)$regulators
  regulators <- regulators[order_anywhere(regulators)]
  targets <- unique(to)
  others <- lapply(targets, function(target) which(regulators != target))
  scan_all <- function(given) {
    lapply(seq_along(fits), scan_subject, fits, regulators, targets, given, scan, n_lags)
  }
  shape <- c(length(regulators), length(targets))
  most <- floor(min(most, MOST_COMMON_PARENTS))
  given <- lapply(others, function(all) if (length(all) <= most) all else integer())
  for (size in if (any(lengths(others) > most) && most > 0) unique(ceiling(most / 2:1))) {
    evidence <- colSums(array(shared_evidence(scan_all(given)), c(n_lags, shape)))
    given <- lapply(seq_along(targets), function(k) {
      utils::head(others[[k]][order(-evidence[others[[k]], k])], size)
    })
  }
  pair <- match(from, regulators) + length(regulators) * (match(to, targets) - 1)
  cells <- c(outer(seq_len(n_lags), (pair - 1) * n_lags, "+"))
  scans <- scan_all(given)
  gather <- function(field) do.call(cbind, lapply(scans, function(one) one[[field]][cells]))
  list(estimate = gather("estimate"), std_error = gather("std_error"))
}

# One subject's scan, with NA for the regulators and targets that its fit lacks.
scan_subject <- function(subject, fits, regulators, targets, given, scan, n_lags) {
  fit <- fits[[subject]]
  gene <- match(regulators, fit$genes)
  has <- list(rep(!is.na(gene), each = n_lags), targets %in% fit$genes)
  table <- matrix(NA_real_, length(has[[1]]), length(targets))
  if (!any(has[[1]]) || !any(has[[2]])) {
    return(list(estimate = table, std_error = table))
  }
  given <- lapply(given[has[[2]]], function(held) gene[held[!is.na(gene[held])]])
  found <- scan(subject, gene[!is.na(gene)], match(targets[has[[2]]], fit$genes), given)
  lapply(found, function(values) `[<-`(table, has[[1]], has[[2]], values))
}

# For each effect, how much the subjects show it: in their mean, or each with a sign of its own. The
# two sums spread alike under chance, and neither looks at the subjects' labels.
shared_evidence <- function(scans) {
  sums <- squares <- 0
  for (scan in scans) {
    z <- scan$estimate / scan$std_error
    z[!is.finite(z)] <- 0
    sums <- sums + z
    squares <- squares + z^2
  }
  sums^2 / length(scans) + squares / sqrt(length(scans))
}
