# Cycles that the call did not declare, at evenly spaced times.
add_shared_cycles <- function(frame, threads) {
  for (count in seq_len(MOST_CYCLES)) {
    wider <- add_shared_cycle(frame, threads)
    if (n_free(wider) == n_free(frame)) break
    frame <- wider
  }
  frame
}

add_shared_cycle <- function(frame, threads) {
  time <- frame$time[frame$samples]
  step <- time[1] - frame$time[frame$samples[1] - 1]
  place <- 1 + round((time - min(time)) / step)
  is_grid <- length(frame$step) == 0 && max(place) <= 2 * length(time)
  if (!is_grid || max(place) < 4 * CYCLE_NEIGHBOURS) {
    return(frame)
  }
  on_grid <- function(columns) {
    grid <- matrix(0, stats::nextn(max(place)), ncol(columns))
    grid[unique(place), ] <- if (anyDuplicated(place)) rowsum(columns, place, FALSE) else columns
    grid
  }
  period <- step / shared_frequency(
    on_grid(own_residuals(frame, threads)),
    on_grid(unit_lags_cpp(probe_frame(frame), 0L, threads))
  )
  name <- paste("a cycle of length", signif(period, 3))
  if (length(period) == 0) frame else add_season(frame, period, name, threads)
}

# The frequency, in cycles a row, at which two genes have a sharp peak, or all of them together have
# one; or NULL. It must show in `residuals`, as a damped rhythm does not, and in `levels`, as the
# edge of a filter's band does not.
shared_frequency <- function(residuals, levels) {
  n_genes <- effective_genes(residuals)
  heights <- spectral_peaks(residuals)
  if (is.null(shared_peak(heights, n_genes))) {
    return(NULL)
  }
  peak <- shared_peak(Map(pmin, heights, spectral_peaks(levels)), n_genes)
  if (!is.null(peak)) finer_wave(take_columns(residuals, peak$genes), peak$wave) / nrow(residuals)
}

spectral_peaks <- function(columns) spectral_peaks_cpp(stats::mvfft(columns), CYCLE_NEIGHBOURS)

shared_peak <- function(heights, n_genes) {
  sharp <- is_sharp(heights$each, 1)
  votes <- rowSums(sharp)
  if (max(votes) >= 2) {
    list(wave = which.max(votes), genes = sharp[which.max(votes), ])
  } else if (ncol(sharp) > 1 && any(is_sharp(heights$pooled, n_genes))) {
    list(wave = which.max(heights$pooled), genes = TRUE)
  }
}

# Each of `heights` pools this many independent genes.
is_sharp <- function(heights, n_genes) {
  df <- 4 * n_genes * c(1, CYCLE_NEIGHBOURS)
  heights > stats::qf(CYCLE_LEVEL / length(heights), df[1], df[2], lower.tail = FALSE)
}

# How many independent columns these are worth, given how they correlate.
effective_genes <- function(columns) {
  some <- unit_columns_cpp(take_columns(columns, evenly_spaced(ncol(columns), RESIDUAL_PROBES)))
  squares <- crossprod_cpp(some, some, 1L)^2
  min(MOST_POOLED_GENES, ncol(some)^2 / max(1, sum(squares)))
}

# The peak of the spectrum within one of `wave`, in waves over all rows.
finer_wave <- function(columns, wave) {
  strength <- function(wave) {
    angle <- 2 * pi * wave * seq_len(nrow(columns)) / nrow(columns)
    sum(crossprod(cbind(sin(angle), cos(angle)), columns)^2)
  }
  near <- wave + seq(-CYCLE_ZOOM, CYCLE_ZOOM) / CYCLE_ZOOM
  near <- near[which.max(vapply(near, strength, 0))]
  stats::optimize(strength, near + c(-1, 1) / CYCLE_ZOOM, maximum = TRUE)$maximum
}
