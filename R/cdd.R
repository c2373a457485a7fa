#' Directional dependence between two variables
#'
#' Fits copula directional dependence in both directions to one pair, and keeps the draws. It gives
#' what [cdd_network()] gives for that pair; with the same `seed` and names, exactly so.
#' `cdd_pair()` does this for two genes of a fitted network.
#'
#' @inheritSection cdd_network Models
#' @inheritParams cdd_network
#' @inherit cdd_network references
#' @param x,y Numeric vectors of one length, with at least 5 samples that have both.
#' @param covariates,batch Vectors (or, for `covariates`, a matrix or data frame) to adjust for.
#' @param time,series Vectors which say that the samples are not independent; see [cdd_network()].
#' @param fdr The level at which dependence and direction count as established.
#' @param names Two different strings that name `x` and `y`. `NULL` takes them from the call.
#' @param seed A whole number that fixes every random draw. With `NULL`, [set.seed()] applies.
#' @return A list of class `cdd`, with [methods][cdd-methods] to print, tidy and plot it. Its fields
#'   are `names`; `estimates`, one row with the columns of [cdd_network()]; `draws`, as
#'   [as_draws()][cdd-methods] describes them; `settings`; and `seed`. The others are internal.
#' @examples
#' set.seed(1)
#' dose <- rnorm(200)
#' response <- dose^2 + rnorm(200, sd = 0.5)
#' pair <- cdd(dose, response)
#' pair
#' tidy(pair)
#'
#' # The paper's model cannot see a response that falls and then rises
#' cdd(dose, response, model = "linear")
#'
#' fit <- cdd_network(data.frame(dose, response, other = rnorm(200)))
#' cdd_pair(fit, "dose", "other")
#' @export
cdd <- function(x, y, ..., covariates = NULL, batch = NULL, time = NULL, series = NULL,
                method = c("bayes", "mle"), model = c("flexible", "linear", "linked"), fdr = 0.05,
                names = NULL, control = cdd_control(), seed = NULL) {
  check_no_dots(...)
  call <- current_env()
  settings <- cdd_settings(method, model, fdr, control)
  names <- check_pair_names(names %||% pair_names(substitute(x), substitute(y)))
  execution <- new_execution(seed, 1, NULL, NULL, call)
  data <- as_network_data(
    pair_matrix(x, y, call),
    time = time, series = series, covariates = covariates, batch = batch, features = "rows",
    ordered = FALSE, depth = FALSE, call = call
  )
  data$genes <- names
  safeguards <- cdd_safeguards(settings, hidden = 0, depth = FALSE)
  samples <- with_scores(cdd_samples(data, safeguards, execution), 1L)
  samples <- adjust_unnamed(samples, seq_along(names), safeguards, execution)
  notes <- c(data$notes, samples$notes, cdd_adjusted_note(samples))
  fit_one_pair(samples, settings, execution, notes)
}

#' @rdname cdd
#' @param fit The result of [cdd_network()].
#' @param from,to The names of two of its genes.
#' @export
cdd_pair <- function(fit, from, to) {
  check_class(check_network(fit), "cdd_network", "`cdd_network()`", arg = "fit")
  genes <- match(c(check_string(from), check_string(to)), fit$genes)
  if (anyNA(genes) || from == to) {
    stop_copulanet(c(
      "{.arg from} and {.arg to} must be two different genes of {.arg fit}.",
      x = "They are {some(c(from, to))}.", i = "Its genes are named like {some(fit$genes, 3)}."
    ), "argument")
  }
  regulator <- if (from %in% fit$regulators) c(1L, 2L) else c(2L, 1L)
  genes[regulator[1]] <- stand_in_for(
    fit$model$samples$stand_ins, genes[regulator[1]], genes[regulator[2]]
  )
  samples <- with_scores(take_sample_genes(fit$model$samples, genes), 1L)
  samples$genes <- c(from, to)
  pair <- fit_one_pair(samples, fit$settings, new_execution(fit$seed, 1, NULL, NULL), character())
  edges <- fit$edges
  row <- which(edges$from %in% c(from, to) & edges$to %in% c(from, to) & !is.na(edges$rho2))
  if (length(row) == 1) pair$estimates <- tibble::as_tibble(take_edges(edges, row))
  pair
}

# "a" for a, d$a, d[["a"]], m["a", ] and m[, "a"].
pair_names <- function(x, y) {
  name_of <- function(code) {
    if (rlang::is_call(code, "$")) code <- code[[3]]
    if (rlang::is_call(code, c("[", "[["))) code <- Find(rlang::is_string, as.list(code))
    if (rlang::is_symbol(code) || rlang::is_string(code)) as.character(code) else ""
  }
  names <- c(name_of(x), name_of(y))
  if (all(nzchar(names)) && names[1] != names[2]) names else c("x", "y")
}

check_pair_names <- function(names, call = caller_env()) {
  if (!rlang::is_character(names, 2) || length(setdiff(names, c(NA, ""))) < 2) {
    stop_argument(names, "two different strings", "names", call)
  }
  unname(names)
}

pair_matrix <- function(x, y, call) {
  vectors <- list(x = x, y = y)
  for (arg in names(vectors)) {
    values <- vectors[[arg]]
    if (!(is.numeric(values) || is.logical(values)) || sum(dim(values) > 1) > 1) {
      stop_argument(values, "a numeric vector", arg, call)
    }
  }
  if (length(x) != length(y)) {
    stop_input(c(
      "{.arg x} and {.arg y} must have one length.", x = "They have {length(x)} and {length(y)}."
    ), call)
  }
  values <- rbind(x = as.double(x), y = as.double(y))
  check_pair_varies(values[, !is.na(values[1, ]) & !is.na(values[2, ]), drop = FALSE], call)
  values
}

check_pair_varies <- function(values, call) {
  check_enough_samples(ncol(values), 1, 0, call)
  reasons <- unusable_reasons(summarise_genes(transposed_cpp(values, 1L)))
  for (i in which(!is.na(reasons))) {
    stop_input(c("{.arg {rownames(values)[i]}} must vary.", x = "It is {reasons[i]}."), call)
  }
}

# `samples` holds two genes.
fit_one_pair <- function(samples, settings, execution, notes) {
  settings <- c(settings[c("method", "model", "fdr", "control")], screen = FALSE)
  both <- seq_along(samples$genes)
  roles <- list(regulators = both, targets = both)
  candidates <- new_candidates(roles, NULL, NULL, directed = FALSE)
  keep <- list(n_best = 2, p = 0, complete = TRUE)
  pairs <- screen_pairs(samples, candidates, settings$fdr, keep, execution)
  pairs <- in_name_order(pairs, samples$genes)
  result <- fit_pairs(pairs, samples, settings, execution, keep_details = TRUE)
  check_pair_fit(result, execution$call)
  estimates <- fitted_edges(pairs, 1, result$fits, samples$genes, settings$fdr)
  estimates[c("from", "to")] <- list(samples$genes[estimates$from], samples$genes[estimates$to])
  directions <- lapply(result$details[c(pairs$from, pairs$to)], name_parameters, settings$model)
  names(directions) <- c("xy", "yx")
  pair <- list(
    names = samples$genes, estimates = tibble::as_tibble(estimates),
    draws = pair_draws(directions, settings),
    directions = lapply(directions, `[`, c("mode", "n_nodes", "predictor", "basis")),
    likelihood_error = result$fits$error, notes = notes, settings = settings, seed = execution$seed,
    format_version = FORMAT_VERSION
  )
  structure(pair, class = "cdd")
}

check_pair_fit <- function(result, call) {
  if (nzchar(result$errors)) {
    stop_input(c("The pair cannot be fitted.", x = "The cause: {result$errors}."), call)
  }
  if (result$fits$mixed == 0) {
    warn_copulanet("The chains did not mix: see {.field ess} and {.field rhat}.", "mixing")
  }
}

# From the core's layout to named parameters, with a row for each draw.
name_parameters <- function(direction, model) {
  terms <- c(paste0("b", seq_len(ncol(direction$basis)) - 1), if (model != "linked") "kappa")
  convert <- function(columns) {
    values <- t(columns[seq_along(terms), , drop = FALSE])
    colnames(values) <- terms
    values[, terms == "kappa"] <- exp(values[, terms == "kappa"])
    values
  }
  direction$parameters <- convert(direction$parameters)
  direction$mode <- convert(as.matrix(direction$mode))[1, ]
  direction
}

pair_draws <- function(directions, settings) {
  n <- length(directions$xy$rho2)
  bayes <- settings$method == "bayes"
  chains <- if (bayes) settings$control$chains else 1
  parameters <- lapply(names(directions), function(way) {
    values <- directions[[way]]$parameters
    if (bayes) values <- cbind(values, log_lik = directions[[way]]$log_likelihood)
    rlang::set_names(as.data.frame(values), paste0(colnames(values), "_", way))
  })
  list2DF(c(
    list(
      chain = rep(seq_len(chains), each = n / chains), iteration = rep(seq_len(n / chains), chains),
      rho2_xy = directions$xy$rho2, rho2_yx = directions$yx$rho2,
      delta = directions$xy$rho2 - directions$yx$rho2
    ),
    parameters[[1]], parameters[[2]]
  ))
}
