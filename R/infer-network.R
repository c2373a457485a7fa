#' Infer a network from any experiment
#'
#' Reads the design of the experiment, runs each kind of analysis that it allows, and joins them
#' into one ranking with one false discovery rate. `print()` says what was run and why. Start here
#' unless you want one method alone.
#'
#' @section What is run:
#' | source | when | by |
#' | --- | --- | --- |
#' | `same_time` | always, given enough samples | [cdd_network()] |
#' | `lagged` | `time` or `series` gives at least 12 steps in time | [granger_network()] |
#' | `perturbation` | `perturbed` is given | [perturbation_network()] |
#'
#' **Destroyed replicates** need no `series`: let their times repeat. They are never paired across
#' times, and lags are taken between their means. With several conditions, give the condition as
#' `series`. Give replicates as `series` only if each was followed through time.
#'
#' **Steady states** beside time courses have the `time` `NA`. **Cells** along a trajectory take
#' their pseudotime as `time`, without binning.
#'
#' With **`known`** edges, the first two sources measure each regulator by the activity of its known
#' targets.
#'
#' **Perturbed samples** are compared with controls of their own kind: steady, or at the same time.
#' In the other sources, a perturbed gene is left out of its own samples, and dependence is measured
#' among samples that were perturbed alike.
#'
#' @inheritSection combine_networks How sources are joined
#' @inheritParams perturbation_network
#' @inheritParams cdd_network
#' @inheritParams copulanet-known
#' @inheritParams copulanet-input
#' @inheritParams copulanet-execution
#' @param time The time of each sample: a column name, a vector or `"names"`, read as in
#'   [copulanet-input]. Times may repeat, and `NA` marks a steady state. Names such as
#'   `"WT_2h_rep1"` give one series for each condition.
#' @param series Which course each sample belongs to: a condition, or a unit that was followed
#'   through time. One or more column names, or a vector.
#' @param regulators,targets Character vectors of the genes that edges may start from and end at.
#'   `NULL` means all genes.
#' @param lags How many samples back a regulator may act, as in [granger_network()]. `NULL` takes 2,
#'   or 1 if the series are too short for that.
#' @param replicates `"average"` makes one sample of those that share a series and a time, as suits
#'   technical replicates. With `NULL`, each is a sample of its own.
#' @inherit combine_networks return
#' @references
#' Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful
#' approach to multiple testing. *Journal of the Royal Statistical Society B* 57:289-300.
#'
#' See also those of [granger_network()], [cdd_network()] and [perturbation_network()].
#' @examples
#' sim <- simulate_expression(n_genes = 15, n_points = 21, n_series = 10, seed = 1)
#' fit <- infer_network(sim$data, time = "time", series = "series")
#' fit
#' evaluate_network(fit, sim$truth)
#' @export
infer_network <- function(x, time = NULL, series = NULL, ..., perturbed = NULL, untreated = NULL,
                          known = NULL, guide = NULL, overexpressed = NULL, regulators = NULL,
                          targets = NULL, covariates = NULL, batch = NULL, depth = "auto",
                          hidden = "auto", prior = NULL, lags = NULL, replicates = NULL, fdr = 0.05,
                          by = NULL, assay = NULL, features = NULL, ignore = NULL,
                          gene_names = NULL, seed = NULL, threads = NULL,
                          BPPARAM = NULL, checkpoint = NULL) { # nolint: object_name_linter.
  check_no_dots(...)
  call <- current_env()
  settings <- perturbation_settings("auto", fdr, NULL, overexpressed)
  settings[c("hidden", "season")] <- list(check_hidden(hidden), if (is_seasonal(x, time)) 1)
  settings$lags <- if (!is.null(lags)) check_lags(lags)
  settings$replicates <- if (!is.null(replicates)) check_choice(replicates, "average")
  execution <- new_execution(seed, threads, BPPARAM, checkpoint, call)
  check_needs_perturbed(perturbed, rlang::dots_list(untreated, guide, overexpressed, .named = TRUE))
  data <- as_network_data(
    x,
    time = time, series = series, perturbed = perturbed, guide = guide, regulators = regulators,
    targets = targets, covariates = covariates, batch = batch, by = by, assay = assay,
    features = features, ignore = ignore, gene_names = gene_names, depth = depth, ordered = NA,
    known = known, threads = execution$threads, call = call
  )
  settings$untreated <- check_untreated(untreated, data$perturbed, call)
  if (!is.null(regulators)) {
    settings$regulators <- if (is_text(regulators)) regulators else data$genes[data$regulators]
  }
  # A checkpoint that is resumed remembers its own seed.
  settings$common <- list(
    fdr = fdr, prior = prior, depth = if (isFALSE(depth)) FALSE else "auto",
    seed = if (is.null(checkpoint)) execution$seed else seed, threads = threads, BPPARAM = BPPARAM
  )
  fit_by_group(data, NULL, replace(execution, "directory", list(NULL)), function(data, execution) {
    fit_sources(data, settings, checkpoint, call)
  })
}

# The time of a `ts` counts its seasons.
is_seasonal <- function(x, time) stats::is.ts(x) && stats::frequency(x) > 1 && is.null(time)

check_needs_perturbed <- function(perturbed, arguments, call = caller_env()) {
  given <- names(Filter(Negate(is.null), arguments))
  if (is.null(perturbed) && length(given) > 0) {
    stop_copulanet("{.arg {given}} need{?s/} {.arg perturbed}.", "argument", call = call)
  }
}

fit_sources <- function(data, settings, checkpoint, call) {
  data <- with_ties_shuffled(data)
  if (!is.null(settings$replicates)) data <- with_ties_averaged(data)
  perturbations <- if (!is.null(data$perturbed)) {
    read_perturbations(data$perturbed, settings$untreated, data$genes, call)
  }
  plans <- list(
    perturbation = plan_perturbation(data, perturbations),
    lagged = plan_lagged(data, perturbations, call),
    same_time = plan_same_time(with_season(data, settings$season), perturbations)
  )
  plans <- Map(function(plan, engine, name) {
    directory <- if (!is.null(checkpoint)) file.path(checkpoint, rlang::hash(data), name)
    run_plan(plan, engine, name, c(settings$common, checkpoint = directory), call)
  }, plans, source_engines(settings), names(plans))
  sources <- Filter(Negate(is.null), lapply(plans, `[[`, "fit"))
  reasons <- lapply(plans, `[[`, "reason")
  if (length(sources) == 0) stop_no_source(reasons, call)
  fit <- join_networks(sources, settings$fdr, reasons, data)
  warn_set_aside(fit)
  fit
}

source_engines <- function(settings) {
  list(
    perturbation = function(plan, ...) {
      perturbation_network(
        plan$data, plan$data$perturbed,
        untreated = intersect(settings$untreated, perturbed_genes(plan$data$perturbed)),
        overexpressed = settings$overexpressed, regulators = settings$regulators, ...
      )
    },
    lagged = function(plan, ...) {
      control <- granger_control(season = settings$season)
      lags <- settings$lags %||% plan$lags
      granger_network(plan$data, lags = lags, hidden = settings$hidden, control = control, ...)
    },
    same_time = function(plan, ...) {
      control <- cdd_control(directions = FALSE)
      cdd_network(plan$data, hidden = settings$hidden, control = control, ...)
    }
  )
}

# Adds the `fit` to a plan, or else the `reason` that its samples cannot give one.
run_plan <- function(plan, engine, name, arguments, call) {
  if (is.null(plan$data)) {
    return(plan)
  }
  fit_source <- function() {
    plan$data <- structure(screen_data(plan$data, call), class = "network_data")
    rlang::exec(engine, plan, !!!arguments)
  }
  with_context(what = "source", label = name, call = call, withCallingHandlers(
    tryCatch(
      list(fit = fit_source(), reason = plan$reason),
      copulanet_error_untestable = function(error) no_source(error$reason)
    ),
    copulanet_warning_set_aside = function(warning) invokeRestart("muffleWarning")
  ))
}

stop_no_source <- function(reasons, call) {
  lines <- sprintf("%s: %s.", names(reasons), unlist(reasons))
  bullets <- rlang::set_names(sprintf("{lines[%d]}", seq_along(lines)), "x")
  stop_input(c("The design must allow some source of evidence.", bullets), call)
}
