# Functions of time that the regressions adjust for.

add_time_means <- function(frame, execution) {
  time <- frame$time[frame$samples]
  if (!anyDuplicated(time)) {
    stop_input(
      c(
        "{.code trend = \"time\"} needs several series measured at the same times.",
        x = "No time occurs twice, so its mean would explain everything.",
        i = "Use {.code trend = \"smooth\"}."
      ),
      execution$call
    )
  }
  noting(add_groups(frame, time, execution), "each time's mean")
}

# Blocks of ever faster terms in the order of the times. The first is monotone.
slow_terms <- function(frame) {
  time <- frame$time[frame$samples]
  times <- sort(unique(time))
  place <- (match(time, times) - 0.5) / length(times)
  waves <- lapply(TREND_WAVES, function(k) {
    cos(pi * outer(place, k[k < length(times)]))
  })
  c(list(cbind(place, stats::qnorm(place))), waves)
}

add_smooth_trend <- function(frame, threads) {
  blocks <- slow_terms(frame)
  always <- seq_len(if (n_free(frame) >= 2 * frame$lags + 7) 2 else 1)
  smooth <- add_nuisance(frame, do.call(cbind, blocks[always]))
  noting(add_faster_terms(smooth, blocks[-always], threads), "a smooth function of time")
}

# A curve that is symmetric in time leaves one block unused, so the search looks one further.
add_faster_terms <- function(frame, blocks, threads) {
  misses <- 0
  for (terms in blocks) {
    wider <- if (misses < 2) add_if_shared(frame, terms, threads)
    misses <- misses + is.null(wider)
    frame <- wider %||% frame
  }
  frame
}

# The course that the genes share is followed by a smooth curve; or by the mean at each time within
# each condition, where replicates show that it takes more or are so many that this costs little.
add_shared_course <- function(frame, execution) {
  smooth <- add_drift(frame, execution$threads)
  time <- frame$time[frame$samples]
  n_replicates <- length(time) / length(unique(time))
  if (n_replicates < 2) {
    return(smooth)
  }
  residuals <- own_residuals(smooth, execution$threads)
  inflation <- serial_inflation(residuals, frame)
  condition <- row_conditions(frame, residuals, inflation)
  cheap <- n_free(smooth) < n_free(frame) && n_replicates >= AMPLE_REPLICATES &&
    length(unique(time)) <= FEW_TIMES
  if (max(condition) == 1 && !cheap && !has_group_means(residuals, time, inflation = inflation)) {
    return(smooth)
  }
  means <- add_groups(frame, crossed(condition, time), execution)
  each <- if (max(condition) > 1) paste(" in each of", max(condition), "groups of like series")
  if (can_test(means)) noting(means, "the shared time course", each) else smooth
}

add_drift <- function(frame, threads) {
  blocks <- slow_terms(frame)
  if (is.null(add_if_shared(frame, blocks[[1]][, 1], threads))) {
    return(frame)
  }
  drift <- add_faster_terms(add_nuisance(frame, blocks[[1]]), blocks[-1], threads)
  noting(drift, "the shared time course")
}

# The conditions that the series show by themselves, or else the batches if their courses differ.
row_conditions <- function(frame, residuals, inflation) {
  time <- frame$time[frame$samples]
  found <- series_conditions(probe_scores(frame), frame$time, frame$series)[frame$samples]
  in_batch <- crossed(frame$group, time)
  by_batch <- max(found) == 1 && length(time) >= 2 * max(in_batch) &&
    has_group_means(residuals, in_batch, time, inflation)
  numbered(if (by_batch) frame$group else found)
}

# Series may follow one course, but some more strongly or earlier than others. Each way in which
# they differ gets a course of its own.
add_course_sizes <- function(frame, threads) {
  series <- numbered(frame$series[frame$samples])
  if (max(series) < LEAST_OTHER_DIRECTIONS + 2) {
    return(frame)
  }
  left <- unit_lags_cpp(probe_frame(frame), 0L, threads)
  sizes <- course_sizes(series_courses(left, frame$time[frame$samples], series))
  blocks <- slow_terms(frame)
  blocks[[1]] <- cbind(1, blocks[[1]])
  wider <- frame
  for (k in seq_len(ncol(sizes))) {
    wider <- add_faster_terms(wider, lapply(blocks, `*`, sizes[series, k]), threads)
  }
  if (n_free(wider) < n_free(frame)) noting(wider, "how strongly each series responds") else frame
}

# `period` is in the units of time.
add_season <- function(frame, period, name, threads) {
  angle <- 2 * pi * frame$time[frame$samples] / period
  blocks <- lapply(SEASON_WAVES, function(k) cbind(sin(outer(angle, k)), cos(outer(angle, k))))
  wider <- add_faster_terms(frame, blocks, threads)
  if (n_free(wider) < n_free(frame)) noting(wider, name) else frame
}
