# Functions of time that every regression adjusts for.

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
  bytes <- 40 * length(time) * length(unique(time))
  check_memory(bytes, "Use {.code trend = \"smooth\"}.", execution)
  add_nuisance(frame, outer(time, unique(time), "==") + 0)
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
  always <- seq_len(if (length(frame$samples) - n_adjusted(frame) >= 2 * frame$lags + 7) 2 else 1)
  smooth <- add_nuisance(frame, do.call(cbind, blocks[always]))
  smooth <- add_faster_terms(smooth, blocks[-always], threads)
  terms <- added_terms(smooth, frame)
  with_note(smooth, "Trend: adjusted for a smooth function of time (", terms, ").")
}

# A drift is followed as closely as the data ask.
add_drift <- function(frame, threads) {
  blocks <- slow_terms(frame)
  if (is.null(add_if_shared(frame, blocks[[1]][, 1], threads))) {
    return(with_note(frame, "Trend: none, as the genes share no drift."))
  }
  drift <- add_faster_terms(add_nuisance(frame, blocks[[1]]), blocks[-1], threads)
  terms <- added_terms(drift, frame)
  with_note(drift, "Trend: adjusted for a drift that the genes share (", terms, ").")
}

added_terms <- function(wider, frame) counted(ncol(wider$nuisance) - ncol(frame$nuisance), "term")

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
