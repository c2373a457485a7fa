# Which sources of evidence a design allows, and the samples of each. A plan is a list of the `data`
# to fit, NULL if there is none, and the `reason` in words.

no_source <- function(...) list(reason = paste0(...))

has_order <- function(data) !is.null(data$time) || !is.null(data$series)

# Whether each sample lies in a series, and is no steady state.
is_timed <- function(data) {
  rep_len(if (is.null(data$time)) has_order(data) else !is.na(data$time), nrow(data$values))
}

# Whether each sample lies in a series that follows one unit, as one whose times repeat cannot.
is_followed <- function(data) {
  timed <- is_timed(data)
  if (is.null(data$time)) {
    return(timed)
  }
  series <- series_labels(data)
  repeated <- timed & vctrs::vec_duplicate_detect(data.frame(series, data$time))
  timed & !series %in% series[repeated]
}

series_labels <- function(data) {
  series <- group_labels(data$series, nrow(data$values))
  replace(series, is.na(series), 0L)
}

# Samples at one time in one series have no order. They get one that is as good as random, but that
# their values decide, so that it does not matter how they were listed or labelled.
with_ties_shuffled <- function(data) {
  if (all(is_followed(data) == is_timed(data))) {
    return(data)
  }
  genes <- utils::head(order_anywhere(data$genes), SIGNAL_PROBES)
  values <- without_infinities(as.matrix(take_columns(data$values, genes)))
  key <- sin(1e6 * colSums(t(values) * sqrt(seq_along(genes)), na.rm = TRUE))
  take_samples(data, order(series_labels(data), data$time, key))
}

with_ties_averaged <- function(data) {
  alone <- ifelse(is_timed(data) & !is.null(data$time), 0L, seq_len(nrow(data$values)))
  labels <- Filter(Negate(is.null), data[c("series", "time", "batch", "perturbed")])
  average_samples(data, as.integer(vctrs::vec_group_id(list2DF(c(labels, list(alone = alone))))))
}

# Genes that follow the seasons go together for that reason alone.
with_season <- function(data, period) {
  if (!is.null(period) && diff(range(data$time)) > period) {
    angles <- outer(2 * pi * data$time / period, seq_len(SAME_TIME_HARMONICS))
    waves <- round(cbind(sin(angles), cos(angles)), STEP_DIGITS)
    colnames(waves) <- paste0("season", seq_len(ncol(waves)))
    data$covariates <- cbind(data$covariates, waves)
  }
  data
}

plan_same_time <- function(data, perturbations) {
  n_given <- nrow(data$values)
  if (!is.null(perturbations)) data <- within_perturbations(data, perturbations)
  n <- nrow(data$values)
  if (n - max(nlevels(data$batch), 1) < MIN_CDD_SAMPLES + NCOL(data$covariates) - 2) {
    return(no_source("too few samples", if (n < n_given) " share a perturbation"))
  }
  within <- if (!is.null(perturbations)) ", within each perturbation"
  reason <- paste0("dependence among ", counted(n, "sample"), within)
  list(data = with_own_series(data), reason = reason)
}

# Genes that one perturbation moves would depend on each other through it. So samples are compared
# only with those perturbed alike, and a perturbed gene is left out of its own samples.
within_perturbations <- function(data, perturbations) {
  data <- without_own_samples(data, perturbations)
  data$batch <- cross_labels(list(data$batch, factor(perturbations$label)))
  take_samples(data, which(tabulate(data$batch)[data$batch] >= LEAST_ALIKE))
}

without_own_samples <- function(data, perturbations) {
  cells <- Matrix::summary(perturbed_samples(perturbations))
  gene <- match(colnames(perturbations$members), data$genes)[cells$j]
  gaps <- Matrix::sparseMatrix(
    cells$i[!is.na(gene)], gene[!is.na(gene)],
    x = NA_real_, dims = dim(data$values)
  )
  data$values <- data$values + if (is.matrix(data$values)) as.matrix(gaps) else gaps
  data
}

# A steady state follows no other sample, so it is a series of its own.
with_own_series <- function(data) {
  timed <- is_timed(data)
  if (!any(timed)) {
    data[c("time", "series")] <- list(NULL)
  } else if (!all(timed)) {
    series <- series_labels(data)
    data$series <- factor(ifelse(timed, series, max(series) + cumsum(!timed)))
    data$time[!timed] <- min(data$time[timed]) - 1
  }
  data
}

plan_lagged <- function(data, perturbations, call) {
  if (!any(is_timed(data))) {
    return(no_source("no sample has a time"))
  }
  if (!is.null(perturbations)) {
    data <- without_own_samples(data, perturbations)
    data$series <- cross_labels(list(data$series, factor(perturbations$label)))
    data <- take_samples(data, order(data$series))
  }
  averaged <- !all(is_followed(data)[is_timed(data)])
  data <- suppressMessages(as_series(data, call))
  sizes <- tabulate(series_codes(data))
  steps <- function(lags) sum(pmax(sizes - lags, 0))
  means <- if (averaged) " between means of replicates"
  words <- paste0(counted(steps(1), "step"), " in time", means)
  if (steps(1) < LEAST_STEPS + NCOL(data$covariates) * 2 + nlevels(data$batch)) {
    return(no_source("there are only ", words))
  }
  list(
    data = data, reason = paste0(words, ", in ", counted(sum(sizes > 1), "series", "series")),
    lags = if (steps(2) >= max(LEAST_STEPS, steps(1) / 2)) 2 else 1
  )
}

# Perturbed samples are compared with controls of their own kind: steady, or at the same time.
plan_perturbation <- function(data, perturbations) {
  if (is.null(perturbations)) {
    return(no_source("`perturbed` was not given"))
  }
  timed <- is_timed(data)
  used <- timed %in% timed[!is_control(perturbations)]
  if (any(timed[used])) {
    data <- compared_by_time(take_samples(data, which(used)), perturbations$label[used])
  } else {
    data <- take_samples(data, which(used))
  }
  if (is.null(data) || nrow(data$values) < LEAST_ALIKE) {
    return(no_source("too few of the perturbed and control series share a time"))
  }
  data[c("time", "series", "known", "regulators")] <- list(NULL, NULL, NULL, data$targets)
  genes <- counted(ncol(perturbations$members), "perturbed gene")
  list(data = data, reason = paste(genes, "in", counted(nrow(data$values), "sample")))
}

# A series that follows one unit is one replicate: its mean over the times that all such series
# share. Destroyed replicates are compared within each time. NULL if nothing is left.
compared_by_time <- function(data, label) {
  data$series <- cross_labels(list(factor(series_labels(data)), factor(label)))
  followed <- is_followed(data)
  time <- data$time %||% stats::ave(label, data$series, FUN = seq_along)
  moment <- match(time, unique(time))
  shared <- tabulate(moment[followed], max(moment))[moment] == length(unique(data$series[followed]))
  data$batch <- cross_labels(list(data$batch, factor(replace(moment, followed, 0L))))
  unit <- ifelse(followed, -as.integer(data$series), seq_along(label))
  kept <- which(!followed | shared)
  if (length(kept) > 0) {
    average_samples(take_samples(data, kept), match(unit[kept], unique(unit[kept])))
  }
}
