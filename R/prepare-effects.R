# What the perturbation engine regresses, for each kind of experiment.

# design  from new_effects_design()
# scores  the genes, in the form of gene_scores()
# noise   NULL if each gene's residuals show it, or else a list of columns with a row a gene
# tail    for a panel, from fit_panel_tail()
# scale   words for the scale of the scores, and `unit` for that of the estimates
# depth   words for the depth that was adjusted for, if any
perturbation_model <- function(data, perturbations, settings, execution) {
  n_controls <- sum(is_control(perturbations))
  centred <- n_controls < LEAST_CONTROLS && ncol(perturbations$members) >= LEAST_PANEL
  check_has_baseline(n_controls, centred, execution$call)
  depth <- if (settings$depth) sample_depth(data, execution$threads)
  if (is_ranked(settings$margins, data$values, perturbations)) {
    ranked_model(data, perturbations, depth, centred, execution$threads)
  } else {
    valued_model(data, perturbations, depth, centred, execution)
  }
}

is_ranked <- function(margins, values, perturbations) {
  if (margins != "auto") {
    return(margins == "normal")
  }
  stats::median(group_sizes(perturbations)) >= RANKED_GROUP ||
    Matrix::nnzero(values, na.counted = TRUE) < prod(dim(values)) / 2
}

valued_model <- function(data, perturbations, depth, centred, execution) {
  bytes <- BYTES_PER_VALUE * prod(dim(data$values))
  check_memory(bytes, "Use {.code margins = \"normal\"}.", execution)
  even <- even_noise_values(data$values, data$depth)
  if (!is.null(depth)) even <- without_depth(even, depth)
  batch <- group_labels(data$batch, nrow(even$values))
  nuisance <- nuisance_columns(batch, cbind(data$covariates, even$covariate))
  sizes <- group_sizes(perturbations)
  panel <- length(sizes) >= LEAST_PANEL && stats::median(sizes) < 2 + centred
  model <- if (panel) {
    panel_model(even, perturbations, nuisance)
  } else {
    replicated_model(even, new_effects_design(perturbations, nuisance, centred), execution)
  }
  model$noise$unit <- sqrt(model$noise$variance)
  if (isTRUE(even$counts)) model$noise$log_count <- column_medians(even$values)
  c(model, scale = even$label, unit = "standard deviations of the noise", depth = even$depth)
}

check_has_baseline <- function(n_controls, centred, call) {
  if (n_controls == 0 && !centred) {
    stop_untestable(
      paste("there is no control, and fewer than", LEAST_PANEL, "perturbed genes to compare"),
      "Name the controls' labels in {.arg untreated}, or set them to {.code NA}.", call
    )
  }
}

# infer_network() catches this class, and goes on with its other sources.
stop_untestable <- function(reason, advice, call, env = parent.frame()) {
  advice <- cli::format_inline(advice, .envir = env)
  stop_copulanet(
    c("The perturbations cannot be tested.", x = "Here {reason}.", i = "{advice}"),
    c("input", "untestable"),
    reason = reason, call = call
  )
}

as_scores <- function(values) {
  list(values = values, zeros = matrix(0, 1, ncol(values)), batch = rep(1L, nrow(values)))
}

replicated_model <- function(even, design, execution) {
  if (design$df < 1) {
    stop_untestable(
      "no replicates show the noise",
      "That takes replicates, several controls, or {LEAST_PANEL} perturbed genes.", execution$call
    )
  }
  scores <- as_scores(even$values)
  noise <- residual_noise(fit_effects(design, scores, execution$threads))
  noise <- moderate_variances(noise$variance, noise$df, colMeans(even$values, na.rm = TRUE))
  list(design = design, scores = scores, noise = noise)
}

panel_model <- function(even, perturbations, nuisance) {
  bulk <- panel_residuals(even$values, nuisance)
  noise <- moderate_variances(bulk$variance, bulk$df, column_medians(even$values))
  # A gene that is mostly tied shows no noise. Its lone outlier is as likely in any sample.
  noise$least_p <- bulk$tied / nrow(even$values)
  in_spreads <- function(residuals) {
    take_columns(sweep(residuals, 2, sqrt(noise$variance), "/"), !bulk$tied | all(bulk$tied))
  }
  residuals <- bulk$residuals / sample_loudness(in_spreads(bulk$residuals))
  list(
    design = new_effects_design(perturbations, take_columns(nuisance, integer()), FALSE),
    scores = as_scores(residuals), noise = noise, tail = fit_panel_tail(in_spreads(residuals))
  )
}

ranked_model <- function(data, perturbations, depth, centred, threads) {
  collect_garbage(data$values)
  scores <- gene_scores(data$values, "normal", data$batch, threads)
  model_with <- function(terms) {
    collect_garbage(data$values)
    design <- new_effects_design(perturbations, nuisance_columns(scores$batch, terms), centred)
    words <- "normal scores"
    list(design = design, scores = scores, scale = words, unit = words, depth = depth$label)
  }
  sizes <- depth$values
  if (!is.null(sizes) && is_total_of(sizes, data$values)) {
    totals <- Matrix::colSums(data$values, na.rm = TRUE)
    straight <- model_with(cbind(data$covariates, sizes))
    sizes <- depth_of_unmoved_genes(straight, sizes, totals, threads)
  }
  covariates <- cbind(data$covariates, sizes)
  room <- min(MAX_EFFECT_TERMS, nrow(data$values) / SAMPLES_PER_TERM)
  model_with(if (!is.null(covariates)) covariate_terms(covariates, room))
}

is_total_of <- function(log_depth, values) {
  totals <- Matrix::rowSums(values, na.rm = TRUE)
  ncol(values) >= LEAST_GENES_FOR_LEVELS && all(is.finite(totals)) && stats::sd(totals) > 0 &&
    stats::cor(log_depth, totals, method = "spearman") > OWN_TOTAL_CORRELATION
}

# A perturbation that raises abundant genes raises its cells' totals, and against those every other
# gene would seem to fall. This finds by how much from the bulk of the genes, and takes it off.
# The last nuisance term of `model` is what `log_depth` adds to the others, and `totals` are the
# genes'.
depth_of_unmoved_genes <- function(model, log_depth, totals, threads) {
  design <- model$design
  best <- utils::head(order(-totals, name_ranks(names(totals))), DEPTH_GENES)
  fit <- fit_effects(design, take_scores(model$scores, best), threads)
  last <- ncol(design$nuisance)
  spread <- sqrt(residual_noise(fit)$variance)
  slopes <- fit$nuisance[last, ] / sum(design$nuisance[, last] * log_depth) / spread
  shifts <- vapply(seq_along(design$variance), function(k) {
    bulk_slope(slopes, fit$estimate[k, ] / spread, sqrt(design$variance[k]))
  }, double(1))
  log_depth + as.vector(perturbed_samples(design) %*% shifts)
}

# The slope through the origin that most of `y` follow to within `error`; 0 if chance explains it.
bulk_slope <- function(x, y, error) {
  known <- is.finite(y / x)
  x <- x[known]
  y <- y[known]
  sorted <- order(y / x)
  slope <- (y / x)[sorted][match(TRUE, cumsum(abs(x[sorted])) >= sum(abs(x)) / 2)]
  for (round in seq_len(PANEL_ROUNDS)) {
    near <- abs(y - slope * x) <= UNMOVED_Z * error
    slope <- sum((x * y)[near]) / sum(x[near]^2)
  }
  if (isTRUE(abs(slope) * sqrt(sum(x^2)) > UNMOVED_Z * error)) slope else 0
}
