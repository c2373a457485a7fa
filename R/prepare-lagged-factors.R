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
  frame <- add_nuisance(frame, factor_news(frame, found, candidates, settings, execution$threads))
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
    if (length(leaders$share) == 0) break
    frame <- add_nuisance(frame, leaders$columns)
    hubs <- cbind(hubs, take_columns(leaders$columns, leaders$share > LEADER_SHARE))
  }
  c(found, list(hubs = hubs))
}

residual_factors <- function(frame, hidden, threads) {
  residuals <- own_residuals(frame, threads)
  df <- (n_free(frame) - frame$lags) / serial_inflation(residuals, frame)
  most <- min(
    MOST_LAGGED_FACTORS, ceiling(ncol(residuals) / GENES_PER_LAGGED_FACTOR),
    most_factors(ncol(residuals), df / (frame$lags + 1))
  )
  weights <- matrix(0, ncol(residuals), 0)
  if (is.numeric(hidden) || most >= 1) {
    everyone <- rep(TRUE, ncol(residuals))
    model <- probe_factors(residuals, 0, everyone, FACTOR_ROW_SHARE * df, hidden, threads)
    kept <- setdiff(order(-colSums(model$loadings^2)), which(model$local))
    if (!is.numeric(hidden) && length(kept) > 0) {
      broad <- is_broad(take_columns(model$loadings, kept), residuals, threads)
      known <- regulon_factors(take_columns(model$loadings, kept), frame$regulons, frame$probes)
      kept <- utils::head(kept[broad & !known], most)
    }
    if (length(kept) > 0) weights <- take_columns(factor_weights(model), kept)
  }
  spread <- sqrt(own_fits(frame, threads)$rss)
  list(weights = weights, values = probe_scores(frame) %*% zero_missing(weights / spread))
}

# Whether each factor is more than a bad sample, which the rows' weights cover, or a mixture of
# pairs of genes, which the check of same-time correlation does. Adjusting for a pair would leave
# its two genes mirror images.
is_broad <- function(loadings, residuals, threads) {
  correlations <- crossprod_cpp(residuals, residuals, threads)
  diag(correlations) <- 0
  carried <- function(correlations) colSums(loadings * (correlations %*% loadings))
  pairs <- cbind(seq_len(nrow(loadings)), max.col(abs(correlations), "first"))
  unpaired <- carried(replace(correlations, rbind(pairs, pairs[, 2:1]), 0))
  n_rows <- 1 / colSums(unit_columns(residuals %*% loadings)^4)
  unpaired > BROAD_SHARE * carried(correlations) & n_rows > LEAST_FACTOR_ROWS
}

# The lags of regulators that predict a factor beyond its own past, as `columns`, with the `share`
# of it that each explains. A hub does, and a gene that merely follows the factor does not.
factor_leaders <- function(frame, regulators, found, threads) {
  factors <- own_residuals(frame, threads) %*% found$weights
  frame <- add_nuisance(frame, lagged(found$values, frame, seq_len(frame$lags)))
  factors <- free_of_nuisance(factors, frame)
  columns <- likely_leaders(frame, regulators, unit_columns(factors), threads)
  left <- free_of_nuisance(columns, frame)
  level <- LEADER_LEVEL / (length(regulators) * frame$lags * ncol(factors))
  chosen <- share <- NULL
  while ((df <- n_free(frame) - length(chosen) - 1) > 1 && length(chosen) < ncol(columns)) {
    shares <- crossprod(unit_columns(left), unit_columns(factors))^2
    if (stats::pbeta(max(shares), 1 / 2, df / 2, lower.tail = FALSE) > level) break
    best <- arrayInd(which.max(shares), dim(shares))[1]
    chosen <- c(chosen, best)
    share <- c(share, max(shares))
    unit <- unit_columns(take_columns(left, best))
    factors <- factors - unit %*% crossprod(unit, factors)
    left <- left - unit %*% crossprod(unit, left)
    left[, chosen] <- 0
  }
  list(columns = take_columns(columns, chosen), share = share)
}

# The few lags of regulators that correlate most with one of `factors`.
likely_leaders <- function(frame, regulators, factors, threads) {
  lags <- seq_len(frame$lags)
  strengths <- do.call(rbind, by_gene_blocks(frame_genes(frame, regulators), function(block) {
    do.call(cbind, lapply(lags, function(lag) {
      block$samples <- block$samples - lag
      shares <- crossprod_cpp(unit_columns(responses_cpp(block)), factors, threads)^2
      shares[cbind(seq_len(nrow(shares)), max.col(shares, "first"))]
    }))
  }))
  best <- arrayInd(utils::head(order(-strengths), LEADER_FINALISTS), dim(strengths))
  scores <- zero_missing(dense_scores(frame$scores, regulators[best[, 1]]))
  vapply(seq_len(nrow(best)), function(k) scores[frame$samples - best[k, 2], k], frame$scale)
}

# What is new in the factors at each row. A factor is a sum of genes, and so holds a share of every
# true edge, which it would hand on to all other genes. So each gene's parents are taken out first.
factor_news <- function(frame, found, candidates, settings, threads) {
  news <- function(residuals) {
    free_of_nuisance(residuals %*% found$weights, add_nuisance(frame, found$hubs))
  }
  quiet <- add_nuisance(frame, news(own_residuals(frame, threads)))
  parents <- clear_parents(quiet, candidates$regulators, settings, threads)
  news(unit_columns(parent_residuals(frame, parents, threads)))
}

# For each probe, the regulators that the extended BIC keeps.
clear_parents <- function(frame, regulators, settings, threads) {
  settings[c("select", "conditional")] <- list("ebic", TRUE)
  none <- list(from = integer(), to = integer(), weight = double())
  part <- shard_candidates(list(regulators = regulators, targets = frame$probes, prior = none))
  edges <- run_granger_choices(granger_input(part, frame, settings), threads, NULL)$edges
  unname(split(edges$from, factor(edges$to, frame$probes)))
}

parent_residuals <- function(frame, parents, threads) {
  residuals <- own_fits(frame, threads)$residuals
  regulated <- which(lengths(parents) > 0)
  fits <- granger_effects_cpp(frame, frame$probes[regulated], parents[regulated], TRUE, threads)
  residuals[, regulated] <- fits$residual
  residuals
}
