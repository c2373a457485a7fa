#' Infer a network from independent samples or single cells
#'
#' Tests every candidate pair of genes for dependence of any shape, drops the pairs that other genes
#' explain, and fits copula directional dependence (CDD) in both directions to those that depend.
#' Only ranks are used, so any increasing transformation of a gene gives the same result.
#'
#' An asymmetry is not a cause. A direction says that one gene's ranks predict the other's better
#' than the other way round. That follows regulation when the response is not monotone, and is
#' close to a coin toss on many gene networks. Give `regulators` when they are known.
#'
#' @section Models:
#' With `u` and `v` the ranks of two genes over `n + 1`, `v` given `u` follows a beta distribution
#' with mean `mu(u)` and precision `kappa`, and `rho2 = 12 Var(mu(u))`, which can pass 1 by a
#' little when the fit is nearly perfect.
#' * `"flexible"`: `logit(mu)` is a polynomial of degree 5 whose curved terms are shrunk.
#' * `"linear"`: `logit(mu) = b0 + b1 u`, as in the paper.
#' * `"linked"`: the same with `kappa = 1 + exp(b0 + b1 u)`, as in the paper. Its answer changes
#'   when a gene's sign is flipped.
#'
#' Both genes of a pair are first given the same ties, so that zeros do not decide the direction.
#'
#' @inheritParams copulanet-input
#' @inheritParams copulanet-execution
#' @inheritParams copulanet-known
#' @param ... Must be empty: it makes the later arguments be named.
#' @param pairs The only pairs to consider: a data frame or matrix with two columns of gene names
#'   (`from` and `to`, or else the first two), in either order. `NULL` means all.
#' @param hidden The number of unmeasured factors, such as cell types, to adjust the tests for.
#'   `"auto"` finds those that move many genes and that neither a measured regulator nor a few
#'   direct edges account for. `0` turns this off.
#' @param method `"bayes"` gives posterior means and credible intervals. `"mle"` is the frequentist
#'   CDD of Kim and Hwang: maximum likelihood, `rho2 = var(fitted) / var(v)`, and percentile
#'   intervals from a bootstrap that ranks each resample again.
#' @param model The regression of one gene's ranks on the other's; see Models.
#' @param screen `TRUE` fits only the pairs whose `q_value` is at most `fdr`, and of very many
#'   only those that are not pruned (see [cdd_control()]); `FALSE` fits all.
#' @param prune Whether to unselect a dependent pair that other regulators explain.
#' @param fdr The false discovery rate of the selected pairs, and of the directions among them.
#' @param time,series Either says that the samples are not independent: they are put in order of
#'   time within each series, and tests and intervals use the effective number of samples. Each is
#'   the name of a column or a vector, as for [granger_network()]; times may tie.
#' @param control Priors, sampler and limits, from [cdd_control()].
#' @return A [copula_network] of class `cdd_network`, or with `by` a named list of them.
#'   [tidy()][tidy.copula_network] gives one row for each pair, turned so that `from -> to` is the
#'   stronger direction, or the only one that `regulators`, `targets` and `prior` allow.
#'
#' * `score`, `score_reverse`: the evidence for `from -> to` and for `to -> from` (`NA` if that is
#'   no candidate), for ranking. It runs from 0 to 1 like a correlation, and says how much of the
#'   dependence is left when the other regulators and broad expression programmes have had their
#'   share. `prior` multiplies it. With `pairs`, each pair is scored alone.
#' * `sign`: `1` if the genes rise together and `-1` if one falls as the other rises. It is
#'   `0` where a curve, such as a U, shows their dependence better than a line.
#' * `correlation`, `z`: the correlation of their normal scores, and the z of the line or curve.
#' * `p_value`, `q_value`: the test of dependence, and its Benjamini-Hochberg q-value. `prior`
#'   weights a pair as it does the likelier of its two directions.
#' * `q_direct`, `explained_by` (with `prune`): the q-value of a dependent pair given other genes,
#'   and for a pruned pair the gene that explains most of it (`NA` if no one gene does).
#' * `selected`: `q_value`, and with `prune` also `q_direct`, is at most `fdr`.
#' * `rho2`, `rho2_low`, `rho2_high`: the directional dependence of `from -> to`, with its interval.
#'   `rho2_reverse`, `rho2_reverse_low`, `rho2_reverse_high`: that of `to -> from`.
#' * `delta`, `delta_low`, `delta_high`: `rho2 - rho2_reverse`, with its interval.
#' * `prob`: the share of draws, or of resamples, with `delta > 0`. The paper calls a direction by
#'   it. The two posteriors are drawn independently though they share their data, so `prob` and the
#'   credible interval of `delta` are no test of direction.
#' * `delta_se`, `p_direction`: the standard error of `delta` from both fits together, and the
#'   two-sided p-value of the hypothesis that the pair is symmetric. It is 1 where an asymmetry
#'   cannot be trusted: the genes are merely off or on, or it vanishes without their zeros.
#' * `asymmetry`: `1` where a selected pair is asymmetric at `fdr` in favour of `from -> to`, `-1`
#'   where it is so against the only way that the pair may run, and otherwise `0`. `directed` says
#'   that it is `1`. Print, plots and exports give it a [mark][print.copula_network], not an arrow.
#' * `ess`, `rhat`: the smaller bulk effective sample size and the larger split R-hat of the two
#'   rho2; `NA` with `method = "mle"`.
#' * `known` (with `known`): whether the edge was given.
#' * `frequency` (with `cdd_control(stability =)`): the share of half-samples that select the pair.
#' * `n`, `n_effective`: the samples that have both genes, and their worth given serial correlation.
#'
#' A pair that was screened out has `NA` in the columns that need a fit.
#' @references Vamvaka V, Grazian C (2022). Bayesian copula directional dependence for causal
#'   inference on gene expression data. \doi{10.48550/arXiv.2203.05133}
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
    known = known, call = call
  )
  fit_by_group(data, list(settings, pairs, prior), execution, function(data, execution) {
    data <- plan_activities(data, call)
    fit_cdd_network(data, cdd_candidates(data, pairs, prior, call), settings, execution)
  })
}

describe_cdd_network <- function(settings) {
  model <- if (isFALSE(settings$control$directions)) "ranks" else describe_cdd_model(settings)
  paste0(model, "; dependent", if (settings$prune) ", direct", " pairs at FDR ", settings$fdr)
}

fit_cdd_network <- function(data, candidates, settings, execution) {
  keep <- cdd_keep_rule(candidates, settings)
  samples <- prepared_samples(data, candidates, settings, keep, execution)
  notes <- c(candidates$notes, samples$notes, cdd_adjusted_note(samples))
  n_tests <- count_tests(candidates)$n
  screened <- screen_pairs(
    samples, candidates, settings$fdr, keep, execution,
    rank_candidates(samples, candidates, execution)
  )
  screened$frequency <- pair_frequencies(screened, data, candidates, settings, execution)
  data <- replace(with_known_genes(data), "values", list(samples$values))
  passed <- which(!settings$screen | screened$selected)
  pairs <- select_pairs(take_edges(screened, passed), candidates, samples, settings, execution)
  fitted <- pairs_to_fit(pairs, settings)
  result <- fit_pairs(take_edges(pairs, fitted), samples, settings, execution)
  edges <- fitted_edges(pairs, fitted, result$fits, data$genes, settings$fdr)
  settings$description <- describe_cdd_network(settings)
  fit <- new_network(
    "cdd_network", narrow_edges(screened, passed, edges, data$genes), data, settings,
    seed = execution$seed, n_tests = n_tests, model = list(samples = stored_samples(samples)),
    notes = c(notes, cdd_notes(pairs, screened, samples, settings, keep)),
    flagged = troubled_pairs(take_edges(pairs, fitted), result, data$genes),
    complete = keep$complete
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

pairs_to_fit <- function(pairs, settings) {
  all <- !settings$screen || length(pairs$from) <= settings$control$max_fits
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
