# Hidden factors of time series: drivers, offsets and global signals that were not measured.

# A factor enters with its past, which could fake edges, and with its news, which is only noise.
add_lagged_factors <- function(frame, candidates, settings, execution) {
  room <- n_free(frame) / (frame$lags + 1)
  check_factor_count(settings$hidden, length(frame$probes), room, execution$call)
  if (identical(settings$hidden, 0)) {
    return(frame)
  }
  found <- unmeasured_factors(frame, candidates$regulators, settings$hidden, execution$threads)
  count <- ncol(found$weights)
  if (count == 0) {
    return(frame)
  }
  frame <- add_nuisance(frame, lagged(found$values, frame, seq_len(frame$lags)))
  frame <- add_nuisance(frame, factor_news(frame, found, candidates$regulators, execution$threads))
  frame$n_hidden <- count
  noting(frame, counted(count, "hidden factor"))
}

# The factors of what the genes' own pasts leave, once the regulators that lead them are set aside:
# their `weights` on those residuals, their `values` at every sample, and the `hubs`' lags.
unmeasured_factors <- function(frame, regulators, hidden, threads) {
  hubs <- NULL
  for (round in 0:LEADER_ROUNDS) {
    found <- residual_factors(frame, hidden, threads)
    if (ncol(found$weights) == 0 || round == LEADER_ROUNDS) break
    leaders <- factor_leaders(frame, regulators, found, threads)
    # Weak leaders can together make up a factor, and are set aside once.
    strong <- leaders$share > LEADER_SHARE
    if (length(strong) == 0 || (!any(strong) && round > 0)) break
    frame <- add_nuisance(frame, leaders$columns)
    hubs <- cbind(hubs, take_columns(leaders$columns, strong))
  }
  c(found, list(hubs = hubs))
}

residual_factors <- function(frame, hidden, threads) {
  residuals <- own_residuals(frame, threads)
  correlations <- crossprod_cpp(residuals, residuals, threads)
  diag(correlations) <- 1
  df <- residual_rows(residuals, frame)
  weights <- if (is.numeric(hidden)) {
    fit_factors(correlations, df, hidden)$weights
  } else {
    counted_factor_weights(residuals, correlations, frame, df)
  }
  weights <- zero_missing(weights / sqrt(own_fits(frame, threads)$rss))
  list(weights = weights, values = if (ncol(weights) > 0) probe_scores(frame) %*% weights)
}

# How many independent rows `residuals` are worth.
residual_rows <- function(residuals, frame) {
  (n_free(frame) - frame$lags) / serial_inflation(residuals, frame)
}

# The largest factors that neither same-time links between genes nor `known` edges account for.
counted_factor_weights <- function(residuals, correlations, frame, df) {
  p <- ncol(residuals)
  most <- min(
    MOST_LAGGED_FACTORS, ceiling(p / GENES_PER_LAGGED_FACTOR),
    most_factors(p, df / (frame$lags + 1))
  )
  df <- FACTOR_ROW_SHARE * df
  any_factor <- most > 0 && largest_eigenvalue_cpp(correlations) > noise_edge_cpp(p, df)
  model <- if (any_factor) judged_factors(correlations, df)
  if (all(model$local %in% TRUE)) {
    return(matrix(0, p, 0))
  }
  hidden <- !model$local %in% TRUE & is_broad(model$loadings, correlations, residuals) &
    !regulon_factors(model$loadings, frame$regulons, frame$probes)
  largest <- intersect(order(-colSums(model$loadings^2)), which(hidden))
  take_columns(model$weights, utils::head(largest, most))
}

# Whether each factor is more than a bad sample, which the rows' weights cover, or a mixture of
# pairs of genes, which the check of same-time correlation does. Adjusting for a pair would leave
# its two genes mirror images.
is_broad <- function(loadings, correlations, residuals) {
  diag(correlations) <- 0
  carried <- function(correlations) colSums(loadings * (correlations %*% loadings))
  pairs <- cbind(seq_len(nrow(loadings)), max.col(abs(correlations), "first"))
  unpaired <- carried(replace(correlations, rbind(pairs, pairs[, 2:1]), 0))
  n_rows <- 1 / colSums(unit_columns_cpp(residuals %*% loadings)^4)
  unpaired > BROAD_SHARE * carried(correlations) & n_rows > LEAST_FACTOR_ROWS
}

# The lags of regulators that predict a factor beyond its own past, as `columns`, with the `share`
# of it that each explains. A hub does, and a gene that merely follows the factor does not.
factor_leaders <- function(frame, regulators, found, threads) {
  factors <- zero_missing(own_fits(frame, threads)$residuals) %*% found$weights
  frame <- add_nuisance(frame, lagged(found$values, frame, seq_len(frame$lags)))
  factors <- unit_columns_cpp(adjusted_cpp(frame, factors, threads))
  df <- residual_rows(factors, frame)
  least <- chance_share(LEADER_LEVEL, length(regulators) * frame$lags * ncol(factors), df - 1)
  columns <- likely_leaders(frame, regulators, factors, least, threads)
  both <- cbind(unit_columns_cpp(adjusted_cpp(frame, columns, threads)), factors)
  leaders <- forward_leaders(crossprod_cpp(both, both, threads), ncol(columns), least)
  list(columns = take_columns(columns, leaders$chosen), share = leaders$share)
}

# The few lags of regulators that correlate most with one of `factors`. One that is masked by others
# may explain less than `least` alone.
likely_leaders <- function(frame, regulators, factors, least, threads) {
  matches <- lagged_matches(frame, regulators, factors, least * MASKED_SHARE, threads)
  term <- matches$regulator * frame$lags + matches$lag
  best <- utils::head(which(!duplicated(term)), LEADER_FINALISTS)
  scores <- zero_missing(dense_scores(frame$scores, matches$regulator[best]))
  vapply(seq_along(best), function(k) scores[frame$samples - matches$lag[best[k]], k], frame$scale)
}

# Forward selection on a correlation matrix: its first `n` variables against all the others.
forward_leaders <- function(gram, n, least) {
  chosen <- share <- NULL
  for (step in seq_len(n)) {
    left <- diag(gram)
    left[left < ALIASED_TERM^2] <- Inf
    shares <- (gram^2 / tcrossprod(left))[seq_len(n), -seq_len(n)]
    if (max(shares) <= least) break
    best <- (which.max(shares) - 1) %% n + 1
    chosen <- c(chosen, best)
    share <- c(share, max(shares))
    gram <- gram - tcrossprod(gram[, best]) / left[best]
  }
  list(chosen = chosen, share = share)
}

# The `regulator`, `lag` and `share` (squared correlation) of each lag of a regulator that explains
# more than `least` of a `column` of `columns`, which have length 1. The strongest come first.
lagged_matches <- function(frame, regulators, columns, least, threads) {
  blocks <- by_gene_blocks(frame_genes(frame, regulators), function(block) {
    genes <- match(colnames(block$scores$values), colnames(frame$scores$values))
    lapply(seq_len(frame$lags), function(lag) {
      shares <- crossprod_cpp(unit_lags_cpp(block, lag, threads), columns, threads)^2
      found <- which(shares > least, arr.ind = TRUE)
      list(
        regulator = genes[found[, 1]], lag = rep(lag, nrow(found)), column = found[, 2],
        share = shares[found]
      )
    })
  })
  matches <- do.call(Map, c(c, unlist(blocks, recursive = FALSE)))
  lapply(matches, `[`, order(-matches$share))
}

# The share of a column that one of `n_tests` others explains by chance, at `level` over them all.
chance_share <- function(level, n_tests, df) {
  stats::qbeta(level / n_tests, 1 / 2, max(df, 1) / 2, lower.tail = FALSE)
}

# What is new in the factors at each row. A factor is a sum of genes, and so holds a share of every
# true edge, which it would hand on to all other genes. So each gene's parents are taken out first.
factor_news <- function(frame, found, regulators, threads) {
  beyond_hubs <- add_nuisance(frame, found$hubs)
  news <- function(residuals) {
    adjusted_cpp(beyond_hubs, zero_missing(residuals) %*% found$weights, threads)
  }
  quiet <- add_nuisance(frame, news(own_fits(frame, threads)$residuals))
  parents <- clear_parents(quiet, regulators, threads)
  news(parent_residuals(frame, parents, threads))
}

# For each probe, the regulators that chance would not give among all pairs. Taking a parent out of
# the factors makes its edge look stronger, so a lower bar would turn chance into edges.
clear_parents <- function(frame, regulators, threads) {
  residuals <- own_residuals(frame, threads)
  df <- residual_rows(residuals, frame)
  least <- chance_share(PARENT_LEVEL, length(regulators) * frame$lags * ncol(residuals), df - 1)
  matches <- lagged_matches(frame, regulators, residuals, least, threads)
  parents <- split(matches$regulator, factor(matches$column, seq_len(ncol(residuals))))
  most <- min(MOST_CLEAR_PARENTS, floor(MOST_TERM_SHARE * df / frame$lags))
  lapply(unname(parents), function(genes) utils::head(unique(genes), most))
}

parent_residuals <- function(frame, parents, threads) {
  residuals <- own_fits(frame, threads)$residuals
  regulated <- which(lengths(parents) > 0)
  targets <- frame$probes[regulated]
  residuals[, regulated] <- granger_residuals_cpp(frame, targets, parents[regulated], threads)
  residuals
}
