# `step` is the time since the sample before. It is NA where no lag may reach back: at the start of
# a series and after a gap.
time_spacing <- function(time, series, uneven) {
  step <- c(NA, diff(time))
  step[!duplicated(series)] <- NA
  step <- signif(step, STEP_DIGITS)
  sizes <- sort(unique(step))
  if (length(sizes) < 2) {
    return(list(step = step))
  }
  if (uneven == "steps" || (uneven == "auto" && !is_grid_with_gaps(step, series))) {
    note <- sprintf(
      "Uneven time steps (%.3g to %.3g): a lag is the sample before.", sizes[1], max(sizes)
    )
    return(list(step = step, note = note))
  }
  gaps <- which(step != sizes[which.max(tabulate(match(step, sizes)))])
  list(
    step = replace(step, gaps, NA),
    note = paste0(counted(length(gaps), "gap"), " in time, which no lag spans.")
  )
}

# A regular grid with samples missing here and there, unlike a schedule that thins out.
is_grid_with_gaps <- function(step, series) {
  known <- !is.na(step)
  long <- step[known] > min(step[known])
  recovers <- any(diff(long) < 0 & diff(as.integer(series[known])) == 0)
  mean(long) <= MOST_GAP_SHARE && (recovers || sum(long) == 1)
}

# The paper's treatment of uneven times: a cubic smoothing spline through each gene of each series,
# read off at the median step.
resample_evenly <- function(data, call) {
  check_finite_values(data$values, 'uneven = "spline"', call)
  rows <- split(seq_along(data$time), data$series)
  step <- stats::median(unlist(lapply(rows, function(series) diff(data$time[series]))))
  spans <- vapply(rows, function(series) diff(range(data$time[series])), 0)
  if (any(lengths(rows) < 4) || any(spans / step > 100 * lengths(rows))) {
    stop_input(
      c(
        "A smoothing spline needs at least 4 times in each series, and at most 100 steps a sample.",
        i = "The default, {.code uneven = \"auto\"}, needs no resampling."
      ),
      call
    )
  }
  parts <- lapply(rows, function(series) {
    time <- data$time[series]
    grid <- seq(time[1], max(time), by = step)
    values <- apply(as.matrix(data$values[series, , drop = FALSE]), 2, smoothed_at, time, grid)
    list(time = grid, values = rbind(values), before = series[findInterval(grid, time)])
  })
  joined <- function(field) lapply(unname(parts), `[[`, field)
  data <- take_samples(data, unlist(joined("before")))
  data[c("time", "values")] <- list(unlist(joined("time")), do.call(rbind, joined("values")))
  data
}

smoothed_at <- function(values, time, grid) {
  known <- !is.na(values)
  if (sum(known) < 4) {
    return(rep(NA_real_, length(grid)))
  }
  # Where steps differ a hundredfold, the search for the smoothness can stray into penalties too
  # small to solve for. It is then repeated above them.
  for (lowest in seq(-1.5, 1, by = 0.5)) {
    spline <- tryCatch(
      stats::smooth.spline(
        time[known], values[known],
        tol = min(diff(time)) / 10, control.spar = list(low = lowest)
      ),
      error = function(error) if (lowest == 1) stop(error)
    )
    if (!is.null(spline)) break
  }
  stats::predict(spline, grid)$y
}
