#' Infer a network from knock-outs, knock-downs or overexpression
#'
#' Tests the effect of each perturbed gene on every other gene, selects effects at a false discovery
#' rate, and marks those that pass through another perturbed gene. The direction of each edge comes
#' from the experiment. It takes Perturb-seq cells, replicated bulk samples, and panels with one
#' sample a gene.
#'
#' @section How each design is tested:
#' | design | uses | compared with | noise is estimated from |
#' | --- | --- | --- | --- |
#' | 15 or more samples a gene, or mostly zeros | ranks | the controls | each gene alone |
#' | a few replicates | values | the controls | each gene and those like it, as in limma |
#' | one sample a gene; two without controls | values | most other samples | those samples |
#'
#' With fewer than two controls, eight or more perturbed genes are compared with their median. This
#' assumes that most of them leave any one gene alone.
#'
#' Ranks cannot show how far three samples lie from the rest, so small groups use the values. Counts
#' are logged, and other values are logged or rooted if their spread grows with their level.
#'
#' With one sample a gene, an effect cannot be told from an accident that befell that sample alone.
#' The test allows for noisy samples and for heavy tails, but only replicates prove an effect.
#'
#' @section Direct effects:
#' An effect of `a` on `c` is marked as indirect if `a` moves a gene `b` that was perturbed too, and
#' the effect of `b` on `c` then accounts for most of it. A path through a gene that was not both
#' perturbed and measured cannot be seen, so `direct` means only that no path was found.
#'
#' @inheritParams copulanet-input
#' @inheritParams copulanet-execution
#' @param perturbed The gene that was perturbed in each sample: a column name, or a vector. Several
#'   genes are joined by `+`, and their effects are taken to add up. `NA` marks a control. A
#'   perturbed gene need not be measured.
#' @param ... Must be empty. Later arguments must be named.
#' @param untreated The labels of `perturbed` that also mark controls, such as `"non-targeting"`.
#' @param guide The guide or construct of each sample: a column name, or a vector. The samples of a
#'   guide that lacks the effects on which the gene's other guides agree are then left out.
#' @param overexpressed The perturbed genes that were raised; the others were lowered. With `NULL`,
#'   those whose own measurement clearly rose. It decides `sign`, and no test.
#' @param regulators,targets Character vectors of the perturbed genes that edges may start from, and
#'   of the measured genes that they may end at. `NULL` means all.
#' @param margins `"normal"` scores of the ranks, `"none"` for the values, or `"auto"` to choose by
#'   the design.
#' @param fdr The false discovery rate, a number between 0 and 1.
#' @return A network of class `perturbation_network` and `copula_network`, or with `by` a list of
#'   them. [tidy()][tidy.copula_network] gives its edges:
#'   * `from`, `to`: the perturbed gene and the gene that responds.
#'   * `score`: for ranking. It favours direct effects, and perturbations that move many genes.
#'   * `sign`: 1 if `from` activates `to` (its loss lowers `to`), and -1 if it represses it.
#'   * `estimate`, `std_error`: how far the perturbation moves `to`, in normal scores, or for small
#'     groups in standard deviations of its noise.
#'   * `z`, `p_value`, `q_value`, `selected`: the test of that effect, direct or not.
#'   * `direct`, `explained_by`: whether no path explains it, or else the gene that does.
#'   * `n`: the number of samples in which `from` was perturbed.
#'
#'   `fit$perturbations` has a row for each perturbed gene: its samples (`n`), the effect on its own
#'   measurement (`own_estimate`, `own_z`), whether it was `overexpressed`, the genes that it moved
#'   (`n_moved`), and whether anything shows that it `worked`.
#' @references
#' Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression
#' in microarray experiments. *Statistical Applications in Genetics and Molecular Biology* 3:3.
#' \doi{10.2202/1544-6115.1027}
#'
#' Wilson EB, Hilferty MM (1931). The distribution of chi-square. *PNAS* 17:684-688.
#' @seealso [infer_network()], which joins these effects with other evidence.
#' @examples
#' set.seed(1)
#' knocked <- rep(c("a", "b", "control"), each = 50)
#' a <- rnorm(150) - 3 * (knocked == "a")
#' b <- ifelse(knocked == "b", -3, a) + rnorm(150)
#' cells <- data.frame(knocked, a, b, c = b + rnorm(150), d = rnorm(150))
#' fit <- perturbation_network(cells, "knocked", untreated = "control")
#' fit
#' fit$perturbations
#' @export
perturbation_network <- function(x, perturbed, ..., untreated = NULL, guide = NULL,
                                 overexpressed = NULL, regulators = NULL, targets = NULL,
                                 covariates = NULL, batch = NULL, depth = "auto", prior = NULL,
                                 margins = c("auto", "normal", "none"), fdr = 0.05, by = NULL,
                                 assay = NULL, features = NULL, ignore = NULL, gene_names = NULL,
                                 seed = NULL, threads = NULL,
                                 BPPARAM = NULL, checkpoint = NULL) { # nolint: object_name_linter.
  check_no_dots(...)
  call <- current_env()
  if (missing(perturbed) || is.null(perturbed)) {
    stop_argument(NULL, "a column name, or a label for each sample", "perturbed", call)
  }
  settings <- perturbation_settings(margins, fdr, regulators, overexpressed)
  settings$depth <- !isFALSE(depth)
  execution <- new_execution(seed, threads, BPPARAM, checkpoint, call)
  data <- as_network_data(
    x,
    perturbed = perturbed, guide = guide, regulators = targets, targets = targets,
    covariates = covariates, batch = batch, by = by, assay = assay, features = features,
    ignore = ignore, gene_names = gene_names, depth = depth, ordered = FALSE,
    threads = execution$threads, call = call
  )
  settings$untreated <- check_untreated(untreated, data$perturbed, call)
  fit_by_group(data, list(settings, prior), execution, function(data, execution) {
    fit_perturbations(data, prior, settings, execution)
  })
}

perturbation_settings <- function(margins, fdr, regulators, overexpressed, call = caller_env()) {
  gene_list <- function(x, arg) {
    if (!is.null(x) && (!is_text(x) || anyNA(x))) stop_argument(x, "gene names", arg, call)
    if (!is.null(x)) as.character(x)
  }
  list(
    margins = check_choice(margins, c("auto", "normal", "none"), call = call),
    fdr = check_number(fdr, min = 0, max = 1, open = c("min", "max"), call = call),
    regulators = gene_list(regulators, "regulators"),
    overexpressed = gene_list(overexpressed, "overexpressed"),
    max_edges = MOST_KEPT_EDGES, n_best = BEST_KEPT_EDGES
  )
}

fit_perturbations <- function(data, prior, settings, execution) {
  if (!is.null(data$covariates)) {
    known <- stats::complete.cases(data$covariates)
    data <- take_samples(data, which(known))
    data$notes <- c(data$notes, missing_covariate_note(sum(!known)))
  }
  labels_of <- function(data) {
    read_perturbations(data$perturbed, settings$untreated, data$genes, execution$call)
  }
  labels <- labels_of(data)
  if (!is.null(data$guide)) {
    data <- without_failed_guides(data, labels, settings, execution)
    labels <- labels_of(data)
  }
  model <- perturbation_model(data, labels, settings, execution)
  data <- with_perturbed_regulators(data, model$design, settings, execution$call)
  perturbations <- describe_perturbations(model, settings, execution)
  candidates <- new_candidates(data, prior, execution$call)
  keep <- keep_rule(candidates, settings, LEAST_SELECTABLE)
  evidence <- perturbation_evidence(model, candidates, data$genes, keep, execution)
  # Normal scores are as large as the data, and are made again for the genes that a plot shows.
  if (is.null(model$noise)) model$scores <- NULL
  collect_garbage(data$values)
  edges <- perturbation_edges(evidence, candidates, perturbations, data$genes, settings$fdr)
  perturbations <- with_outcomes(perturbations, edges, data)
  settings$description <- describe_perturbation_model(model, settings)
  fit <- new_network(
    "perturbation_network", edges, data, settings, execution$seed, count_tests(candidates)$n,
    model = stored_perturbations(model, data),
    notes = perturbation_notes(perturbations, model, data),
    complete = keep$complete
  )
  fit$perturbations <- perturbations
  fit
}

stored_perturbations <- function(model, data) {
  list(
    design = model$design, unit = model$unit, scores = model[["scores"]],
    data = data[c("values", LABEL_FIELDS)],
    has_controls = is.null(model$tail) && !model$design$centred
  )
}

# The regulators become the perturbed genes whose effect the design can show. Those that were not
# measured join the genes, after the last that has values.
with_perturbed_regulators <- function(data, design, settings, call) {
  perturbed <- colnames(design$members)
  wanted <- perturbed %in% (settings$regulators %||% perturbed)
  shown <- is.finite(design$variance)
  if (!any(wanted)) {
    stop_untestable("no regulator was perturbed", "The labels name {some(perturbed)}.", call)
  }
  if (!any(wanted & shown)) {
    stop_untestable(
      "batches, covariates or other perturbations account for every perturbed gene",
      "Each batch needs controls of its own.", call
    )
  }
  reason <- "as a regulator: not told apart from a batch, a covariate or another perturbation"
  data$set_aside <- bind_reasons(data$set_aside, gene_reasons(perturbed[wanted & !shown], reason))
  data$genes <- union(data$genes, perturbed[wanted & shown])
  data$regulators <- which(data$genes %in% perturbed[wanted & shown])
  data
}

describe_perturbations <- function(model, settings, execution) {
  genes <- colnames(model$design$members)
  own <- own_effects(model, execution$threads)
  raised <- settings$overexpressed %||% genes[which(own$z > PATH_Z)]
  if (!all(raised %in% genes)) {
    stop_input(c(
      "{.arg overexpressed} must be among the perturbed genes.",
      x = "Not found: {some(setdiff(raised, genes))}."
    ), execution$call)
  }
  tibble::tibble(
    gene = genes, n = as.integer(group_sizes(model$design)), own_estimate = own$estimate,
    own_z = own$z, overexpressed = genes %in% raised
  )
}

perturbation_edges <- function(evidence, candidates, perturbations, genes, fdr) {
  of_gene <- take_edges(perturbations, match(genes, perturbations$gene))
  push <- ifelse(of_gene$overexpressed, 1L, -1L)
  # A knock-out can leave its transcript as it was, which then gives no scale for a partial loss.
  own <- ifelse(of_gene$own_z * push > UNMOVED_Z, of_gene$own_estimate, NA)
  evidence$edges <- discount_indirect(evidence$edges, own)
  edges <- decide_edges(evidence, candidates, fdr)
  edges$sign <- edge_signs(edges$estimate) * push[edges$from]
  edges$direct <- replace(is.na(edges$explained_by), !edges$selected, NA)
  edges$explained_by <- genes[edges$explained_by]
  edges[c(
    "from", "to", "score", "sign", "estimate", "std_error", "p_value", "q_value", "selected",
    "direct", "explained_by", "z", "n"
  )]
}

with_outcomes <- function(perturbations, edges, data) {
  perturbations <- perturbations[perturbations$gene %in% data$genes[data$regulators], ]
  moved <- tabulate(edges$from[edges$selected], length(data$genes))
  perturbations$n_moved <- moved[match(perturbations$gene, data$genes)]
  perturbations$worked <- perturbations$n_moved > 0 | (abs(perturbations$own_z) > PATH_Z) %in% TRUE
  perturbations
}

describe_perturbation_model <- function(model, settings) {
  baseline <- if (!is.null(model$tail)) {
    "the bulk of the panel"
  } else if (model$design$centred) {
    "the median perturbation"
  } else {
    counted(sum(is_control(model$design)), "control")
  }
  paste0(model$scale, " against ", baseline, "; selected at FDR ", settings$fdr)
}

perturbation_notes <- function(perturbations, model, data) {
  listed <- function(names, one, words) {
    if (length(names) > 0) paste0(counted(length(names), one), words, first_few(names))
  }
  with_flag <- function(flag) perturbations$gene[flag]
  c(
    adjusted_note(c(model$depth, design_words(data))),
    listed(data$failed_guides, "guide", " did not work, and the samples were left out: "),
    listed(with_flag(perturbations$overexpressed), "gene", " taken as overexpressed: "),
    listed(with_flag(!perturbations$worked), "perturbation", " with no sign of having worked: ")
  )
}

#' @export
network_kind.perturbation_network <- function(fit) { # nolint: object_name_linter.
  new_kind(
    source = "perturbation", orients = "perturbation",
    effect = paste("the shift in", fit$model$unit),
    engine = "perturbation", title = "Perturbation network", signs = c("activates", "represses"),
    columns = c("estimate", "direct", "score", "q_value"),
    plots = list(intervals = plot_coefficients, edge = plot_edge)
  )
}
