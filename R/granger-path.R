#' Elastic-net paths of copula Granger regressions
#'
#' Regresses each target on lags 1 to `lags` of every regulator, its own among them if it is a
#' regulator, along a path of penalties. To learn which edges to believe, use [granger_network()].
#'
#' Each gene is transformed by `margins`. Over the `m` usable transitions, the target `y` and each
#' column of `X` are centred and scaled to unit variance (divisor `m`), and the path minimises
#' `|y - X b|^2 / (2 m) + lambda (alpha |b|_1 + (1 - alpha) |b|^2 / 2)`. Coefficients are on that
#' scale. Every step is checked to be the minimum over all terms.
#'
#' A target's missing values cost it those transitions. A regulator's missing value stands at its
#' mean. A path ends early, and its target is flagged, if it needs more than 8,192 terms.
#'
#' @inheritParams granger_network
#' @inherit granger_network references
#' @param lags The number of lags, a whole number up to 24.
#' @param alpha The share of the lasso penalty, from 0.001 to 1; 1 is the LASSO. Several values give
#'   a path each.
#' @param n_lambda The number of penalties, a whole number up to 1,000. They are log-spaced, from
#'   the smallest that keeps every coefficient at zero.
#' @param lambda_ratio The last penalty over the first, from 0.0001 to below 1.
#' @param tolerance The solver stops when no coefficient would still move by this much on its own;
#'   from 1e-6 to 0.01.
#' @return An object of class `granger_path`: see [tidy.granger_path()] and [plot.granger_path()].
#' @examples
#' sim <- simulate_var(n_points = 200, system = "ding", seed = 1)
#' path <- granger_path(sim$data, time = "time", series = "series")
#' path
#' tidy(path, targets = "x")
#' @export
granger_path <- function(x, time = NULL, series = NULL, ..., regulators = NULL, targets = NULL,
                         lags = 2, alpha = 0.5, n_lambda = 50, lambda_ratio = 0.1,
                         margins = "normal", tolerance = 1e-4, replicates = NULL, assay = NULL,
                         features = NULL, ignore = NULL, gene_names = NULL, threads = NULL) {
  check_no_dots(...)
  settings <- list(
    lags = check_count(lags, max = most_lags_cpp()),
    alpha = check_alpha(alpha),
    n_lambda = check_count(n_lambda, max = 1000),
    lambda_ratio = check_number(lambda_ratio, min = 1e-4, max = 1, open = "max"),
    margins = check_choice(margins, MARGINS),
    tolerance = check_number(tolerance, min = 1e-6, max = 0.01),
    uneven = "auto"
  )
  execution <- new_execution(seed = 0, threads, NULL, NULL)
  data <- as_network_data(
    x,
    time = time, series = series, regulators = regulators, targets = targets, assay = assay,
    features = features, ignore = ignore, replicates = replicates, gene_names = gene_names,
    depth = FALSE, threads = execution$threads
  )
  frame <- new_frame(score_series(data, settings, execution), settings$lags)
  check_transitions(frame, 3, execution$call)
  candidates <- new_candidates(data, NULL, execution$call)
  check_path_memory(frame, candidates, settings, execution)
  input <- granger_input(shard_candidates(candidates), frame, settings)
  progress <- progress_reporter("Fitting paths", current_env())
  paths <- lapply(seq_along(settings$alpha), function(k) {
    share <- function(done) progress((k - 1 + done) / length(settings$alpha))
    options <- c(list(alpha = settings$alpha[k], add_own_past = FALSE), input$options)
    granger_paths_cpp(input, options, execution$threads, share)
  })
  new_granger_path(paths, input$frame, data, settings)
}

check_path_memory <- function(frame, candidates, settings, execution) {
  needs <- solver_needs(frame, candidates, settings$alpha, execution$threads)
  n_steps <- as.double(settings$n_lambda) * length(candidates$targets) * length(settings$alpha)
  check_memory(
    6 * needs$terms * n_steps + needs$bytes,
    "Name fewer {.arg targets}, or use {.fn granger_network}, which keeps no paths.", execution
  )
}

new_granger_path <- function(paths, frame, data, settings) {
  targets <- data$genes[data$targets]
  problems <- unlist(lapply(paths, vapply, `[[`, "", "problem"))
  troubled <- gene_reasons(rep(targets, length(paths)), problems)[nzchar(problems), ]
  path <- list(
    paths = paths,
    genes = colnames(frame$scores$values),
    regulators = data$genes[data$regulators],
    targets = targets,
    n_samples = count_samples(data$values),
    n_series = nlevels(frame$series),
    n_transitions = length(frame$samples),
    set_aside = bind_reasons(data$set_aside, NULL),
    flagged = bind_reasons(data$flagged, troubled),
    notes = c(data$notes, frame$notes),
    settings = settings
  )
  path <- as_versioned(path, "granger_path")
  warn_set_aside(path)
  path
}
