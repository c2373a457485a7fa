# Series that lie at levels of their own.

# An intercept for each series, if the genes remember how their series began. Testing the intercepts
# themselves would find them wherever series are short, as they bias the own past (Nickell 1981).
add_series_levels <- function(frame, execution) {
  series <- frame$series[frame$samples]
  if (max(crossed(frame$group, series)) == length(unique(frame$group))) {
    return(frame)
  }
  early <- beyond_own_past(early_means(frame), frame)
  z <- colSums(early * own_residuals(frame, execution$threads)) * sqrt(n_free(frame))
  if (!any_shared_effect(stats::pnorm(-z))) {
    return(frame)
  }
  wider <- add_groups(frame, series, execution)
  if (can_test(wider)) noting(wider, "each series' own level") else frame
}

# Rows x probes: the mean over the first half of what precedes the row's lags in its series.
early_means <- function(frame) {
  sums <- apply(rbind(0, probe_scores(frame)), 2, cumsum)
  first <- match(frame$series, frame$series)[frame$samples]
  count <- ceiling((frame$samples - frame$lags - first + 1) / 2)
  (sums[first + count, , drop = FALSE] - sums[first, , drop = FALSE]) / count
}

# Each column of `x`, one a probe, free of the nuisance and of that gene's lags, with length 1.
beyond_own_past <- function(x, frame) {
  scores <- probe_scores(frame)
  less <- function(x, unit) x - unit * rep(colSums(x * unit), each = nrow(x))
  basis <- list()
  for (columns in c(lapply(seq_len(frame$lags), lagged, x = scores, frame = frame), list(x))) {
    left <- Reduce(less, basis, free_of_nuisance(columns, frame))
    left[, colSums(left^2) < ALIASED_TERM^2 * colSums(columns^2)] <- 0
    basis <- c(basis, list(unit_columns(left)))
  }
  basis[[frame$lags + 1]]
}
