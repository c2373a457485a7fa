#' Infer a network from independent samples or single cells
#'
#' Finds the pairs of genes that go together, in a line or a curve, and drops those that other genes
#' explain. The tests are adjusted for sequencing depth and for hidden factors such as cell type,
#' and `print()` says what was found. Only ranks are used, so counts and their logs give the same
#' result. It takes a few hundred samples to select many edges; with fewer it still ranks them.
#'
#' For each pair it then measures copula directional dependence (CDD): whether one gene's ranks
#' predict the other's better than the other way round. Such an asymmetry is not a cause. It follows
#' regulation when the response falls and rises, and is close to a coin toss on many gene networks.
#' Give `regulators` when they are known.
#'
#' @section Models:
#' The ranks `v` of one gene are regressed on the ranks `u` of the other, both scaled to lie between
#' 0 and 1. `v` follows a beta distribution with mean `mu(u)` and precision `kappa`. The strength of
#' the direction is `rho2 = 12 Var(mu(u))`, the share of the variance of `v` that `u` explains. It
#' can pass 1 by a little when the fit is nearly perfect.
#' * `"flexible"`: a curve. `logit(mu)` is a polynomial of degree 5 whose curved terms are shrunk.
#' * `"linear"`: `logit(mu) = b0 + b1 u`, as in the paper.
#' * `"linked"`: the same with `kappa = 1 + exp(b0 + b1 u)`, as in the paper. Its answer changes
#'   when a gene's sign is flipped.
#'
#' Both genes of a pair are first given the same ties, so that zeros do not decide the direction.
#'
#' @inheritParams copulanet-input
#' @inheritParams copulanet-execution
#' @inheritParams copulanet-known
#' @param ... Must be empty. Later arguments must be named.
#' @param pairs The only pairs to consider: a data frame or matrix with two columns of gene names
#'   (`from` and `to`, or else the first two), in either order. `NULL` means all.
#' @param hidden The number of unmeasured factors, such as cell types, to adjust the tests for.
#'   `"auto"` finds those that move many genes and that neither a measured regulator nor a few
#'   direct edges account for. `0` turns this off.
#' @param method `"bayes"` gives posterior means and credible intervals. `"mle"` is the frequentist
#'   CDD of Kim and Hwang: maximum likelihood, `rho2 = var(fitted) / var(v)`, and percentile
#'   intervals from a bootstrap that ranks each resample again.
#' @param model The regression of one gene's ranks on the other's; see Models.
#' @param screen `TRUE` saves time by fitting directions only to the pairs that go together. `FALSE`
#'   fits all.
#' @param prune `TRUE` does not select a pair that other regulators explain.
#' @param fdr The false discovery rate of the selected pairs, and of the directions among them.
#' @param time,series Give these if the samples come from time courses, and so are not independent.
#'   Each is the name of a column or a vector, as in [copulanet-input]; times may repeat.
#' @param control Priors, sampler and limits, from [cdd_control()].
#' @return A [copula_network] of class `cdd_network`, or with `by` a named list of them.
#'   [tidy()][tidy.copula_network] gives one row for each pair, turned so that `from -> to` is the
#'   stronger direction, or the only one that `regulators`, `targets` and `prior` allow.
#'
#' **Is there an edge?**
#' * `selected`: whether to believe it. `q_value`, and with `prune` also `q_direct`, is at most
#'   `fdr`.
#' * `score`, `score_reverse`: for ranking `from -> to` and `to -> from` (`NA` if that is no
#'   candidate). It runs from 0 to 1, like a correlation that the other genes do not explain.
#'   `prior` multiplies it. With `pairs`, each pair is scored alone.
#' * `sign`: `1` if the genes rise together, `-1` if one falls as the other rises, and `0` for a
#'   curve such as a U.
#' * `correlation`, `z`: the correlation of their normal scores, and the z of the line or curve.
#' * `p_value`, `q_value`: the test that they go together, before and after allowing for all other
#'   tests and `prior`.
#' * `q_direct`, `explained_by` (with `prune`): the q-value given other genes, and for a pruned pair
#'   the gene that explains most of it (`NA` if no one gene does).
#' * `known` (with `known`): whether the edge was given.
#' * `frequency` (with `cdd_control(stability =)`): the share of random halves of the samples that
#'   select the pair.
#' * `n`, `n_effective`: the samples that have both genes, and the effective number of independent
#'   ones.
#'
#' **Is it asymmetric?**
#' * `asymmetry`: `1` for a selected pair that is asymmetric at `fdr` in favour of `from -> to`,
#'   `-1` for one that leans against the only way it may run, and otherwise `0`. `directed` says
#'   that it is `1`. It is shown as a [mark][print.copula_network], not as an arrow.
#' * `rho2`, `rho2_reverse`, `delta`: the strength of `from -> to`, that of `to -> from`, and their
#'   difference. Each has an interval, in the columns that end in `_low` and `_high`.
#' * `delta_se`, `p_direction`: the standard error of `delta`, and the test that it is 0. The
#'   p-value is 1 where an asymmetry cannot be trusted: the genes are merely off or on, or it
#'   vanishes without their zeros.
#' * `prob`: the share of draws with `delta > 0`, by which the paper calls a direction. Neither it
#'   nor the credible interval of `delta` is a test, since they treat the two fits as independent.
#' * `ess`, `rhat`: checks of the sampler, for the worse of the two directions: its effective number
#'   of draws, and R-hat, which should be below 1.01. `NA` with `method = "mle"`.
#'
#' A pair whose directions were not fitted has `NA` in these columns.
#' @references
#' Vamvaka V, Grazian C (2022). Bayesian copula directional dependence for causal inference on gene
#' expression data. \doi{10.48550/arXiv.2203.05133}
#'
#' Kim J-M, Hwang SY (2017). Directional dependence via Gaussian copula beta regression model with
#' asymmetric GARCH marginals. *Communications in Statistics - Simulation and Computation*
#' 46:7639-7653. \doi{10.1080/03610918.2016.1248572}
#' @seealso [cdd()] for one pair with its draws, and [cdd_pair()] for a pair of a network.
#' @examples
#' set.seed(1)
#' a <- rnorm(300)
#' b <- a^2 + rnorm(300, sd = 0.5)
#' cells <- data.frame(a, b, c = b + rnorm(300, sd = 0.5), d = rnorm(300))
#' fit <- cdd_network(cells)
#' fit
#' tidy(fit, all = TRUE)[c("from", "to", "selected", "directed", "explained_by")]
#' @export
cdd_network <- function(x, ..., regulators = NULL, targets = NULL, pairs = NULL, covariates = NULL,
                        batch = NULL, depth = "auto", hidden = "auto", method = c("bayes", "mle"),
                        model = c("flexible", "linear", "linked"), screen = TRUE, prune = TRUE,
                        fdr = 0.05, time = NULL, series = NULL, prior = NULL, known = NULL,
                        by = NULL, assay = NULL, features = NULL, ignore = NULL, gene_names = NULL,
                        control = cdd_control(), seed = NULL, threads = NULL,
                        BPPARAM = NULL, checkpoint = NULL) { # nolint: object_name_linter.
  check_no_dots(...)
  call <- current_env()
  settings <- cdd_settings(method, model, fdr, control)
  settings <- c(settings, screen = check_flag(screen), prune = check_flag(prune))
  settings$safeguards <- cdd_safeguards(settings, hidden, depth)
  pairs <- check_pairs(pairs)
  if (!is.null(pairs) && !is.null(known)) {
    stop_copulanet("Give {.arg pairs} or {.arg known}, not both.", "argument")
  }
  execution <- new_execution(seed, threads, BPPARAM, checkpoint, call)
  data <- as_network_data(
    x,
    time = time, series = series, regulators = regulators, targets = targets,
    covariates = covariates, batch = batch, by = by, assay = assay, features = features,
    ignore = ignore, ordered = FALSE, paired = unlist(pairs, use.names = FALSE),
    depth = if (settings$safeguards$depth) depth else FALSE, gene_names = gene_names,
    known = known, threads = execution$threads, call = call
  )
  max_fits <- settings$control$max_fits / max(1, nlevels(data$by))
  fit_by_group(data, list(settings, pairs, prior), execution, function(data, execution) {
    data <- plan_activities(data, call)
    fit_cdd_network(data, cdd_candidates(data, pairs, prior, call), settings, max_fits, execution)
  })
}

describe_cdd_network <- function(settings) {
  model <- if (isFALSE(settings$control$directions)) "ranks" else describe_cdd_model(settings)
  paste0(model, "; dependent", if (settings$prune) ", direct", " pairs at FDR ", settings$fdr)
}

# Beside this many values, a collection of garbage takes no time to speak of.
COLLECTED_VALUES <- 2e7

fit_cdd_network <- function(data, candidates, settings, max_fits, execution) {
  keep <- cdd_keep_rule(candidates, settings)
  samples <- prepared_samples(data, candidates, settings, keep, execution)
  notes <- c(candidates$notes, samples$notes, cdd_adjusted_note(samples))
  n_tests <- count_tests(candidates)$n
  screened <- screen_pairs(
    samples, candidates, settings$fdr, keep, execution,
    rank_candidates(samples, candidates, execution)
  )
  # R lets garbage grow with the data that it holds, and the ranking's tables are now garbage.
  if (n_stored(samples$values) > COLLECTED_VALUES) gc()
  screened$frequency <- pair_frequencies(screened, data, candidates, settings, execution)
  data <- replace(with_known_genes(data), "values", list(samples$values))
  passed <- which(!settings$screen | screened$selected)
  pairs <- select_pairs(take_edges(screened, passed), candidates, samples, settings, execution)
  fitted <- pairs_to_fit(pairs, settings, max_fits)
  result <- fit_pairs(take_edges(pairs, fitted), samples, settings, execution)
  edges <- fitted_edges(pairs, fitted, result$fits, data$genes, settings$fdr)
  settings$description <- describe_cdd_network(settings)
  fit <- new_network(
    "cdd_network", narrow_edges(screened, passed, edges, data$genes), data, settings,
    seed = execution$seed, n_tests = n_tests, model = list(samples = stored_samples(samples)),
    notes = c(notes, cdd_notes(pairs, screened, samples, settings, keep)),
    flagged = troubled_pairs(take_edges(pairs, fitted), result, data$genes),
    complete = keep$complete, threads = execution$threads
  )
  fit$edges <- widen_edges(fit$edges, edges)
  with_known_column(fit, data$known)
}

cdd_keep_rule <- function(candidates, settings) {
  limited <- settings$screen && is.null(candidates$listed)
  keep_rule(candidates, list(
    fdr = settings$fdr, max_edges = if (limited) settings$control$max_pairs else Inf,
    n_best = settings$control$keep
  ))
}

prepared_samples <- function(data, candidates, settings, keep, execution) {
  samples <- cdd_samples(data, settings$safeguards, execution)
  check_dependence_memory(samples, candidates, settings, keep, execution)
  samples <- c(with_scores(samples, execution$threads), list(regulons = data$known$regulons))
  samples <- adjust_unnamed(samples, data$regulators, settings$safeguards, execution)
  samples_with_activities(samples, data$known, execution)
}

pairs_to_fit <- function(pairs, settings, max_fits) {
  all <- !settings$screen || length(pairs$from) <= max_fits
  which((pairs$selected | all) & !isFALSE(settings$control$directions))
}

# The share of half-samples that select each of `pairs`, or NULL if none are asked for. Samples in
# time order are halved in blocks.
pair_frequencies <- function(pairs, data, candidates, settings, execution) {
  rows <- seq_len(nrow(data$values))
  series <- data$series %||% factor(0 * rows)
  groups <- if (is_ordered(data)) resampling_groups(list(series = series, samples = rows)) else rows
  keep <- list(n_best = 0, p = cdd_keep_rule(candidates, settings)$p, complete = FALSE)
  keys <- edge_keys(pairs, candidates$directed)
  half_sample_shares(keys, groups, settings$control$stability, execution$seed, function(rows) {
    samples <- prepared_samples(take_samples(data, rows), candidates, settings, keep, execution)
    ranking <- rank_candidates(samples, candidates, execution)
    found <- screen_pairs(samples, candidates, settings$fdr, keep, execution, ranking)
    found <- select_pairs(found, candidates, samples, settings, execution)
    edge_keys(found, candidates$directed)[found$selected]
  })
}

select_pairs <- function(pairs, candidates, samples, settings, execution) {
  if (!candidates$directed) pairs <- in_name_order(pairs, samples$genes)
  if (!settings$prune) {
    return(pairs)
  }
  dependent <- which(pairs$selected)
  n_tests <- count_tests(candidates)$n
  pruned <- prune_pairs(take_edges(pairs, dependent), n_tests, samples, settings$fdr, execution)
  row <- match(seq_along(pairs$from), dependent)
  pairs$q_direct <- pruned$q_direct[row]
  pairs$explained_by <- samples$genes[pruned$explained_by[row]]
  indirect <- dependent[pruned$q_direct > settings$fdr]
  pairs$selected[indirect] <- FALSE
  pairs
}

cdd_notes <- function(pairs, tested, samples, settings, keep) {
  n_pruned <- sum(pairs$q_value <= settings$fdr & !pairs$selected)
  effective <- if (!is.null(samples$known$series)) round(stats::median(tested$n / tested$serial))
  c(
    if (n_pruned > 0) paste(counted(n_pruned, "dependent pair"), "pruned as indirect."),
    sprintf("The samples are worth %s independent ones for a typical pair.", effective),
    if (!keep$complete) {
      paste("Dependent pairs and each target's", keep$n_best, "best candidates are kept.")
    }
  )
}
