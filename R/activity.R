#' The activity of regulators in each sample
#'
#' A regulator's own transcript says little about whether it is at work; the genes that it is known
#' to regulate say much. Its activity is the weighted mean of their normal scores, freed of depth,
#' batches and covariates. It takes raw counts as well as normalised values.
#'
#' A target that is known to be repressed counts negatively. A target with no known sign is weighted
#' by how closely it follows the rest, which also plays down false targets. A regulator with no
#' signs at all is turned to rise with its own transcript if that clearly follows it, and otherwise
#' with most of its targets. A missing value counts as an average one.
#'
#' Activities compare the samples of `x` with each other: 0 is average, within each `batch`. To
#' compare two data sets, join them first.
#'
#' @inheritParams copulanet-input
#' @inheritParams copulanet-execution
#' @inheritParams copulanet-known
#' @param ... Must be empty. Later arguments must be named.
#' @param regulators The regulators of `known` to measure. `NULL` means all.
#' @param min_targets A regulator with fewer known targets that vary in `x` is left out.
#' @return A numeric matrix with a row for each regulator and a column for each sample of `x`.
#'   `vignette("bioconductor")` shows how to keep it in a `SingleCellExperiment` or `Seurat` object.
#' @seealso [regulator_specificity()] for the regulators that mark each group of cells.
#' @examples
#' set.seed(1)
#' active <- rnorm(200)
#' cells <- rbind(a = active, b = active, c = -active, d = 0) + rnorm(800)
#' known <- data.frame(from = "TF", to = c("a", "b", "c"), sign = c(1, 1, -1))
#' activity <- regulator_activity(cells, known)
#' cor(activity["TF", ], active)
#' @export
regulator_activity <- function(x, known, ..., regulators = NULL, min_targets = 1,
                               covariates = NULL, batch = NULL, depth = "auto", assay = NULL,
                               features = NULL, ignore = NULL, gene_names = NULL, threads = NULL) {
  check_no_dots(...)
  call <- current_env()
  min_targets <- check_count(min_targets)
  if (missing(known) || is.null(known)) stop_argument(NULL, "a known network", "known", call)
  execution <- new_execution(1, threads, NULL, NULL, call)
  data <- as_network_data(
    x,
    regulators = regulators, targets = NO_GENES, known = known, covariates = covariates,
    batch = batch, depth = depth, assay = assay, features = features, ignore = ignore,
    gene_names = gene_names, ordered = FALSE, threads = execution$threads, call = call
  )
  sets <- measured_regulons(data)
  enough <- vapply(sets, function(set) length(set$gene), 0) >= min_targets
  check_some_regulon(enough, min_targets, call)
  check_memory(32 * data$known$n_samples * sum(enough), "Name fewer {.arg regulators}.", execution)
  data <- take_samples(data, usable_rows(data))
  activity <- matrix(NA_real_, sum(enough), data$known$n_samples)
  values <- adjusted_activities(data, sets[enough], !isFALSE(depth), execution)
  activity[, data$position] <- t(values)
  dimnames(activity) <- list(names(sets)[enough], data$known$samples)
  replace(activity, is.nan(activity), NA)
}

adjusted_activities <- function(data, sets, depth, execution) {
  scores <- gene_scores(data$values, "normal", data$batch, execution$threads)
  depth <- if (depth) sample_depth(data, execution$threads)$values
  terms <- new_adjustment(cbind(data$covariates, depth), scores$batch)$terms
  activities_cpp(scores, unname(sets), terms, execution$threads)
}
