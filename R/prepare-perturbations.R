# Which genes were perturbed in which samples, and the regression that this calls for.

# label    each sample's label, from 1
# members  labels x perturbed genes, sparse: 1 where the label names the gene. The controls' label
#          names none.
read_perturbations <- function(labels, untreated, measured, call) {
  names <- c(levels(labels), "")
  parts <- lapply(strsplit(names, "+", fixed = TRUE), trimws)
  whole <- names %in% c(measured, untreated)
  parts[whole] <- names[whole]
  parts <- lapply(parts, function(part) sort_anywhere(setdiff(part, c(untreated, ""))))
  parts <- parts[replace(as.integer(labels), is.na(labels), length(names))]
  label <- as.integer(vctrs::vec_group_id(parts))
  parts <- parts[!duplicated(label)]
  genes <- sort_anywhere(unique(unlist(parts)))
  check_perturbed_genes(genes, measured, call)
  members <- Matrix::sparseMatrix(
    rep(seq_along(parts), lengths(parts)), match(unlist(parts), genes),
    x = 1, dims = c(length(parts), length(genes)), dimnames = list(NULL, genes)
  )
  list(label = label, members = members)
}

check_perturbed_genes <- function(genes, measured, call) {
  if (length(genes) == 0) {
    stop_input(c(
      "{.arg perturbed} must name a gene in some sample.",
      x = "Every label is missing or in {.arg untreated}."
    ), call)
  }
  cause <- other_spelling(setdiff(genes, measured), setdiff(measured, genes))$cause
  if (!is.null(cause)) {
    stop_input(c("{.arg perturbed} must spell genes as {.arg x} does.", x = "{cause}"), call)
  }
}

check_untreated <- function(untreated, labels, call) {
  if (length(untreated) == 0) {
    return(NULL)
  }
  if (!is.atomic(untreated)) {
    stop_argument(untreated, "labels of `perturbed`", "untreated", call)
  }
  untreated <- as_labels(untreated[!is.na(untreated)])
  used <- perturbed_genes(labels)
  if (!all(untreated %in% used)) {
    stop_input(c(
      "{.arg untreated} must be among the labels of {.arg perturbed}.",
      x = "Not found: {some(setdiff(untreated, used))}.",
      i = "The labels are {some(levels(labels), 8)}."
    ), call)
  }
  untreated
}

# Samples x perturbed genes.
perturbed_samples <- function(perturbations) {
  perturbations$members[perturbations$label, , drop = FALSE]
}

group_sizes <- function(perturbations) {
  counts <- tabulate(perturbations$label, nrow(perturbations$members))
  as.vector(Matrix::crossprod(perturbations$members, counts))
}

is_control <- function(perturbations) {
  (Matrix::rowSums(perturbations$members) == 0)[perturbations$label]
}

# A regression on the perturbations and on `nuisance`, a sparse matrix with a row a sample.
#   terms     the design, with a column a sample; the perturbations are its last rows
#   centred   whether effects are measured from the median perturbation, for want of controls
#   factor    the Cholesky factor of its Gram matrix
#   variance  of each effect, for noise of variance 1; Inf where the design cannot show it
#   df        the residual degrees of freedom
new_effects_design <- function(perturbations, nuisance, centred) {
  design <- c(perturbations[c("label", "members")], list(nuisance = nuisance, centred = centred))
  design$terms <- Matrix::t(cbind(nuisance, perturbed_samples(perturbations)))
  design$effects <- ncol(nuisance) + seq_len(ncol(design$members))
  gram <- Matrix::tcrossprod(design$terms)
  is_effect <- seq_len(nrow(gram)) %in% design$effects
  # One made-up sample holds the mean effect at 0, which sets the baseline.
  if (centred) gram <- gram + Matrix::tcrossprod(Matrix::Matrix(is_effect + 0, sparse = TRUE))
  ridge <- ALIASING_RIDGE * pmax(Matrix::diag(gram), 1)
  gram <- Matrix::forceSymmetric(gram + Matrix::Diagonal(x = ridge))
  design$factor <- Matrix::Cholesky(gram, LDL = FALSE)
  identity <- Matrix::sparseMatrix(seq_along(ridge), seq_along(ridge), x = 1)
  root <- Matrix::solve(design$factor, Matrix::solve(design$factor, identity, "P"), "L")
  variance <- Matrix::colSums(root^2)
  # The ridge alone decides a share `lost` of each coefficient.
  lost <- variance * ridge
  design$variance <- ifelse(lost > sqrt(ALIASING_RIDGE), Inf, variance)[is_effect]
  design$df <- length(design$label) - round(sum(1 - lost)) + centred
  design
}

design_of_rows <- function(design, rows) {
  design$label <- design$label[rows]
  new_effects_design(design, design$nuisance[rows, , drop = FALSE], design$centred)
}

# An intercept for each batch, and what `terms` add to them.
nuisance_columns <- function(batch, terms) {
  basis <- orthonormal_within(terms %||% matrix(0, length(batch), 0), batch)
  cbind(Matrix::sparseMatrix(seq_along(batch), batch, x = 1), basis)
}

sort_anywhere <- function(x) x[order_anywhere(x)]
