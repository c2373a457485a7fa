# A frame holds every lagged regression of a fit:
#   scores               the genes as the model sees them, from gene_scores()
#   time, series, batch  one entry a sample
#   samples              each row's response; its lag k is sample - k
#   scale                the root of each row's weight
#   step                 the centred log of each row's time step, or nothing if they are all equal
#   group, nuisance      what every regression adjusts for: an intercept for each group of rows, and
#                        these terms. Scores are centred in each batch, so a lag needs no intercept.
#   declared             the `group` and `nuisance` of the ranking: only what the call named
#   probes               the genes in which shared effects are looked for
#   stand_ins            with `known`, which further columns of `scores` measure the regulators
#   n_hidden             how many hidden factors are among the terms
#   adjusted, notes      phrases and sentences for print()
new_frame <- function(scored, lags) {
  spacing <- scored$spacing
  samples <- which(scored$depth_in_run > lags)
  frame <- c(scored[c("scores", "time", "series", "batch", "probes", "adjusted")], list(
    samples = samples, lags = lags, scale = rep(1, length(samples)), step = double(),
    group = scored$scores$batch[samples], nuisance = matrix(0, length(samples), 0), own = new.env(),
    n_hidden = 0L,
    notes = c(paste0(counted(length(samples), "usable transition"), "."), spacing$note)
  ))
  log_step <- log(spacing$step[samples])
  if (any(log_step != log_step[1])) {
    frame$step <- log_step - mean(log_step)
  }
  frame
}

model_frame <- function(scored, lags, candidates, settings, execution) {
  known <- candidates$known
  frame <- frame_with_activities(new_frame(scored, lags), known, execution)
  frame$regulons <- known$regulons
  # A factor that follows a regulator's whole activity is that regulator's effect.
  candidates$regulators <- known$columns[, 1] %||% candidates$regulators
  frame <- adjust_frame(frame, scored, candidates, settings, execution)
  frame <- weigh_rows(frame, execution$threads)
  frame$own <- frame$regulons <- NULL
  frame
}

# The frame as the ranking sees it.
declared_frame <- function(frame) replace(frame, names(frame$declared), frame$declared)

# The depth joins the covariates. `adjusted` names them all for print().
with_depth <- function(data, settings, threads) {
  depth <- if (settings$depth) sample_depth(data, threads)
  data$adjusted <- c(depth$label, design_words(data))
  data$covariates <- cbind(data$covariates, depth$values)
  data
}

# What frames of any lag order share. `depth_in_run` counts the samples since the last break.
score_series <- function(data, settings, execution) {
  if (settings$margins == "none") {
    check_finite_values(data$values, 'margins = "none"', execution$call)
  }
  advice <- "Name fewer {.arg regulators} and {.arg targets}."
  check_memory(40 * n_stored(data$values), advice, execution)
  n <- nrow(data$values)
  data$series <- data$series %||% factor(rep(1, n))
  data$time <- data$time %||% as.double(sequence(tabulate(data$series)))
  if (settings$uneven == "spline") {
    data <- resample_evenly(data, execution$threads, execution$call)
  }
  spacing <- time_spacing(data$time, data$series, settings$uneven)
  present <- has_values(data$values)
  if (!is.null(data$covariates)) {
    present <- present & stats::complete.cases(data$covariates)
  }
  starts <- is.na(spacing$step) | !present | !c(FALSE, present[-length(present)])
  c(data[c("time", "series", "batch", "covariates")], list(
    scores = gene_scores(data$values, settings$margins, data$batch, execution$threads),
    probes = probe_genes(data$values, data$genes, SERIES_PROBES, execution$threads),
    adjusted = data$adjusted, spacing = spacing, depth_in_run = sequence(tabulate(cumsum(starts)))
  ))
}

frame_genes <- function(frame, genes) {
  replace(frame, "scores", list(take_scores(frame$scores, genes)))
}

# For the C++ core alone.
probe_frame <- function(frame) {
  replace(frame, "scores", list(pick_scores(frame$scores, frame$probes)))
}

frame_rows <- function(frame, rows) {
  for (field in c("samples", "scale", "group", if (length(frame$step) > 0) "step")) {
    frame[[field]] <- frame[[field]][rows]
  }
  frame$nuisance <- frame$nuisance[rows, , drop = FALSE]
  frame
}

# The columns of `x` (samples x anything) at each of `lags`, one row a row of the frame.
lagged <- function(x, frame, lags) {
  do.call(cbind, lapply(lags, function(lag) x[frame$samples - lag, , drop = FALSE]))
}

check_transitions <- function(frame, needed, call) {
  n <- length(frame$samples)
  if (n >= needed) {
    return(invisible(frame))
  }
  stop_input(
    c(
      "With {frame$lags} lag{?s}, this fit needs at least {needed} usable transitions.",
      x = "The data have {n}: each needs {frame$lags + 1} samples in a row from one series.",
      i = if (frame$lags > 1) "Try {.code lags = 1}.",
      i = if (n_adjusted(frame) > 1) {
        "Each term of {.arg trend}, {.arg covariates} and {.arg batch} costs one."
      },
      i = "For samples that are not in time order, use {.fn cdd_network}."
    ),
    call
  )
}
