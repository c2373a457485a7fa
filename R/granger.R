#' Infer a directed network from time series
#'
#' Tests whether each regulator's past helps to predict each target, beyond the target's own past
#' and its other regulators, and selects edges at a false discovery rate. Use it when the same
#' cultures, animals or people were followed through time. It takes about a hundred time steps in
#' all to select edges; with fewer it still ranks them.
#'
#' An edge says that one gene predicts another. Much else can make it seem to: sequencing depth, a
#' time course or cycle that the genes share, series that lie at different levels, and hidden
#' drivers. The tests are adjusted for whichever of these the data show, and `print()` names them.
#' Where two genes move together at the same time, the regulator must also lead.
#'
#' The method is elastic-net copula Granger causality. Each gene is replaced by its ranks, spread
#' out like a bell curve (normal scores). An elastic net, which is a regression that keeps few
#' terms, then finds each target's likely regulators, and every regulator is tested given those.
#'
#' The paper's own rule is `margins = "winsor", trend = "none", select = "aic"`, with `alpha = 1`
#' for its LASSO baseline. It adjusts for nothing and has no error rate: about half of its edges are
#' false.
#'
#' @inheritParams copulanet-input
#' @inheritParams copulanet-execution
#' @inheritParams copulanet-known
#' @param ... Must be empty. Later arguments must be named.
#' @param lags How many samples back a regulator may act, a whole number up to 24. `"auto"` takes
#'   the longest lag that the data support, and `print()` says if that was the longest tried.
#' @param alpha How strictly the elastic net picks one of several correlated regulators, from 0.001
#'   to 1; 1 is the LASSO. Given several, `"aic"`, `"bic"` and `"cv"` choose one for each target,
#'   and the other rules use them all.
#' @param margins How each gene is transformed, within each batch: to `"normal"` scores; to the
#'   paper's `"winsor"`ised scores, whose extremes are pulled in; or `"none"`, which only
#'   standardises. With the first two, counts and their logs give the same result.
#' @param trend What function of time to adjust for: `"auto"`, any course or cycle that the genes
#'   share, within each group of series that follow the same course; `"none"`; `"smooth"`, a slow
#'   curve; or `"time"`, each time point's mean over the series. `"auto"` acts on the tests alone,
#'   and the last two on `score` too.
#' @param hidden The number of unmeasured drivers that the tests are adjusted for, or `"auto"` to
#'   count them; 0 for none. What a measured regulator drives is not taken for hidden.
#' @param conditional `TRUE` or `FALSE`. `FALSE` tests each pair alone, given only the target's own
#'   past, so indirect links count as edges.
#' @param select How edges are selected. `"fdr"` takes those with a q-value of at most `fdr`, and is
#'   the only rule with an error rate. The others keep each target's best regression by a criterion:
#'   `"ebic"` (extended BIC), `"bic"`, `"aic"` or `"cv"` (cross-validation).
#' @param fdr The false discovery rate, a number between 0 and 1.
#' @param control The result of [granger_control()].
#' @return A network of class `granger_network` and `copula_network`, or with `by` a list of them.
#'   [tidy()][tidy.copula_network] gives its edges:
#'   * `from`, `to`: the regulator and the target.
#'   * `score`: for ranking. It favours regulators that act on many other targets.
#'   * `lag`: the regulator's strongest lag.
#'   * `estimate`, `std_error`, `sign`: how far the target changes for one unit of the regulator at
#'     that lag, on the scale of `margins`. [coef()][coef.granger_network] has the details. An edge
#'     that is not selected has these from the regression that tested it.
#'   * `n`: the number of time steps in that regression.
#'   * `z`, `p_value`: the test of the strongest lag, and that of all lags together.
#'   * `q_value`: the lowest false discovery rate at which the edge is selected, given all other
#'     tests and `prior`.
#'   * `selected`: the verdict of `select`.
#'   * `coefficient`, for `"aic"`, `"bic"` and `"cv"`: the summed absolute elastic-net coefficients,
#'     by which the paper ranks.
#'   * `known`, with `known`: whether the edge was given. An activity lags behind its regulator as
#'     its targets do, so lags find only the targets that respond later than the known ones.
#'   * `frequency`, with `granger_control(stability =)`: the share of half-samples in which the
#'     target's regression holds the regulator.
#' @references
#' Furqan MS, Siyal MY (2016). Elastic-net copula Granger causality for inference of biological
#' networks. *PLOS ONE* 11(10): e0165612. \doi{10.1371/journal.pone.0165612}
#'
#' Zou H, Hastie T (2005). Regularization and variable selection via the elastic net. *Journal of
#' the Royal Statistical Society B* 67:301-320.
#' @seealso [granger_path()] for the paths, [cdd_network()] for samples that are not in time order.
#' @examples
#' sim <- simulate_var(n_genes = 10, n_points = 200, seed = 1)
#' fit <- granger_network(sim$data, time = "time", series = "series")
#' fit
#' evaluate_network(fit, sim$truth)
#' @export
granger_network <- function(x, time = NULL, series = NULL, ..., regulators = NULL, targets = NULL,
                            covariates = NULL, batch = NULL, prior = NULL, lags = 2, alpha = 0.5,
                            margins = c("normal", "winsor", "none"),
                            trend = c("auto", "none", "smooth", "time"), replicates = NULL,
                            conditional = TRUE, select = c("fdr", "ebic", "bic", "aic", "cv"),
                            fdr = 0.05, by = NULL, assay = NULL, features = NULL, ignore = NULL,
                            gene_names = NULL, hidden = "auto", depth = "auto", known = NULL,
                            control = granger_control(), seed = NULL, threads = NULL,
                            BPPARAM = NULL, checkpoint = NULL) { # nolint: object_name_linter.
  check_no_dots(...)
  settings <- list(
    lags = check_lags(lags),
    alpha = check_alpha(alpha),
    margins = check_choice(margins, MARGINS),
    trend = check_choice(trend, c("auto", "none", "smooth", "time")),
    hidden = check_hidden(hidden),
    conditional = check_flag(conditional),
    select = check_choice(select, c("fdr", "ebic", "bic", "aic", "cv")),
    fdr = check_number(fdr, min = 0, max = 1, open = c("min", "max"))
  )
  settings <- c(settings, check_class(control, "granger_control", "`granger_control()`"))
  check_spline_rule(settings)
  settings <- with_safeguards(settings, x, time, depth)
  execution <- new_execution(seed, threads, BPPARAM, checkpoint)
  data <- as_network_data(
    x,
    time = time, series = series, regulators = regulators, targets = targets,
    covariates = covariates, batch = batch, by = by, assay = assay, features = features,
    ignore = ignore, replicates = replicates, gene_names = gene_names,
    depth = if (settings$depth) depth else FALSE, known = known, threads = execution$threads
  )
  fit_by_group(data, list(settings, prior), execution, function(data, execution) {
    data <- plan_activities(data, execution$call)
    fit_granger(data, new_candidates(data, prior, execution$call), settings, execution)
  })
}

# The paper's rule and its variants take no safeguard that they do not ask for. `depth` becomes a
# flag, and `rounded` says whether the tests allow for the coarseness of ranks.
with_safeguards <- function(settings, x, time, depth) {
  settings[c("depth", "rounded")] <- list(!isFALSE(depth), settings$margins != "none")
  if (uses_paths(settings) && settings$trend == "none") {
    settings[c("levels", "same_time", "rounded")] <- FALSE
    settings$depth <- settings$depth && !identical(depth, "auto")
    if (identical(settings$hidden, "auto")) settings$hidden <- 0
  }
  # The time of a `ts` counts its seasons.
  if (is_seasonal(x, time) && settings$trend == "auto") settings$season <- settings$season %||% 1
  settings
}

check_lags <- function(lags, call = caller_env()) {
  if (is.character(lags)) {
    check_choice(lags, "auto", call = call)
  } else {
    check_count(lags, max = most_lags_cpp(), call = call)
  }
}

check_spline_rule <- function(settings, call = caller_env()) {
  if (settings$uneven == "spline" && settings$select == "fdr") {
    stop_copulanet(
      c(
        "{.code select = \"fdr\"} needs observed samples: resampled points are no evidence.",
        i = "Keep {.code uneven = \"auto\"}, or pick a rule such as {.code select = \"aic\"}."
      ),
      "argument",
      call = call
    )
  }
}
