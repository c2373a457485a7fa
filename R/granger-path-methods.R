#' Read a set of elastic-net paths
#'
#' @param x,object The result of [granger_path()].
#' @param targets The names of the targets to report; `NULL` for all.
#' @param step The step of the paths, a whole number; by default the last.
#' @param ... Must be empty.
#' @return
#'   * `tidy()` and `coef()`: a tibble of the non-zero coefficients, own lags included, with the
#'     regulator (`from`), the target (`to`), the `lag`, the `step` of the path, its penalty
#'     (`lambda`) and the coefficient (`estimate`); and `alpha`, if there were several.
#'   * `summary()`: a tibble with a row for each step of each path: `to`, `alpha`, `step`, `lambda`,
#'     `df` (the number of non-zero coefficients), `r_squared`, `aic` and `bic`.
#'   * `glance()`: a one-row tibble with `n_regulators`, `n_targets`, `n_samples`, `n_series`,
#'     `n_transitions`, `lags` and `n_lambda`.
#'   * `as.matrix()`: the summed absolute coefficients at `step`, for the first `alpha`, with
#'     regulators in rows, targets in columns and a zero diagonal.
#'   * `print()`: `x`, invisibly.
#' @examples
#' sim <- simulate_var(n_points = 200, system = "ding", seed = 1)
#' path <- granger_path(sim$data, time = "time", series = "series", n_lambda = 10)
#' tidy(path, targets = "x")
#' summary(path)
#' as.matrix(path)
#' @method tidy granger_path
#' @export
tidy.granger_path <- function(x, targets = NULL, ...) {
  check_no_dots(...)
  table <- path_table(x, targets, function(path) path_coefficients(path, x$genes, x$settings))
  table[c("from", "to", "lag", "step", "lambda", "estimate", if (length(x$paths) > 1) "alpha")]
}

#' @rdname tidy.granger_path
#' @export
coef.granger_path <- function(object, targets = NULL, ...) tidy(object, targets = targets, ...)

#' @rdname tidy.granger_path
#' @export
summary.granger_path <- function(object, targets = NULL, ...) {
  check_no_dots(...)
  path_table(object, targets, function(path) path_steps(path, object$settings))
}

#' @rdname tidy.granger_path
#' @method glance granger_path
#' @export
glance.granger_path <- function(x, ...) {
  tibble::tibble(
    n_regulators = length(x$regulators),
    n_targets = length(x$targets),
    n_samples = x$n_samples,
    n_series = x$n_series,
    n_transitions = x$n_transitions,
    lags = x$settings$lags,
    n_lambda = x$settings$n_lambda
  )
}

#' @rdname tidy.granger_path
#' @export
as.matrix.granger_path <- function(x, step = NULL, ...) {
  check_no_dots(...)
  step <- check_count(step %||% x$settings$n_lambda, max = x$settings$n_lambda, arg = "step")
  terms <- lapply(x$paths[[1]], path_terms_cpp, length(x$genes), step)
  to <- rep(seq_along(terms), vapply(terms, function(part) length(part$from), 0L))
  terms <- stack_columns(terms)
  sums <- as.matrix(Matrix::sparseMatrix(
    terms$from, to,
    x = abs(terms$estimate), dims = lengths(x[c("regulators", "targets")], use.names = FALSE),
    dimnames = list(x$regulators, x$targets)
  ))
  both <- intersect(x$regulators, x$targets)
  replace(sums, cbind(both, both), 0)
}

#' @rdname tidy.granger_path
#' @export
print.granger_path <- function(x, ...) {
  settings <- x$settings
  last_df <- vapply(x$paths[[1]], function(path) c(0L, path$df)[length(path$df) + 1], 0L)
  print_lines(c(
    paste0(
      "<Granger paths> ", counted(length(x$targets), "target"), ", ",
      counted(settings$n_lambda, "penalty", "penalties"), " each"
    ),
    paste("Data:", data_line(x)),
    paste0("Method: ", describe_model(settings), ", alpha ", toString(settings$alpha)),
    sprintf("* %s", c(x$notes, reason_lines(x))),
    sprintf(
      "The last step has %d to %d non-zero coefficients: see tidy().", min(last_df), max(last_df)
    )
  ))
  invisible(x)
}

path_steps <- function(path, settings) path_steps_cpp(path, step_ratio(settings))

# Stacks `describe(path)`, a list of columns, over the targets and alphas.
path_table <- function(x, targets, describe, call = caller_env()) {
  targets <- check_genes(targets %||% x$targets, x$targets, "targets", TRUE, "targets", call)
  chosen <- match(unique(targets), x$targets)
  paths <- unlist(lapply(x$paths, `[`, chosen), recursive = FALSE)
  parts <- lapply(paths, describe)
  n_rows <- vapply(parts, function(part) length(part$step), 0L)
  labels <- list(
    to = rep(rep(x$targets[chosen], length(x$paths)), n_rows),
    alpha = rep(rep(x$settings$alpha, each = length(chosen)), n_rows)
  )
  tibble::new_tibble(c(labels, stack_columns(parts)))
}

path_coefficients <- function(path, genes, settings) {
  terms <- path_terms_cpp(path, length(genes), 0L)
  terms$from <- genes[terms$from]
  c(terms, list(lambda = path_steps(path, settings)$lambda[terms$step]))
}
