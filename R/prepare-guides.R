# Guides that did not work. Their cells would dilute the effect of the gene.

# Gives `data` without those cells, and a note that names the guides.
without_failed_guides <- function(data, perturbations, settings, execution) {
  treated <- !is_control(perturbations)
  guide <- cross_labels(list(factor(ifelse(treated, perturbations$label, NA)), data$guide))
  if (nlevels(guide) == 0) {
    return(data)
  }
  first <- match(levels(guide), guide)
  judged <- which(!treated | !is.na(guide))
  by_guide <- list(
    label = replace(as.integer(guide), !treated, nlevels(guide) + 1L)[judged],
    members = rbind(Matrix::sparseMatrix(seq_along(first), seq_along(first), x = 1), 0)
  )
  model <- perturbation_model(take_samples(data, judged), by_guide, settings, execution)
  aims <- perturbed_samples(perturbations)[first, , drop = FALSE]
  failed <- which(guides_failed(model, perturbations$label[first], aims, execution$threads))
  if (length(failed) > 0) {
    names <- sort_anywhere(as.character(data$guide[first[failed]]))
    data <- take_samples(data, which(!as.integer(guide) %in% failed))
    data$failed_guides <- names
  }
  data
}

# A guide has failed if it clearly has only a small part of the effects on which the other guides of
# its `group` agree. They agree where two of them move a gene, or one moves the gene that it `aims`
# at (guides x perturbed genes). One guide alone could be acting elsewhere.
guides_failed <- function(model, group, aims, threads) {
  group <- match(group, unique(group))
  of_others <- function(x) rowsum(x + 0, group)[group, , drop = FALSE] - x
  sums <- Reduce(`+`, by_model_blocks(model, function(part, genes) {
    tests <- test_effects(part, threads)
    aimed <- match(colnames(part$scores$values), colnames(aims), ncol(aims) + 1L)
    needed <- 2 - as.matrix(take_columns(cbind(aims, 0), aimed))
    agreed <- function(moved) {
      n <- of_others(moved)
      ifelse(n >= needed, of_others(moved * tests$estimate) / n, 0)
    }
    expected <- agreed(tests$z > CLEAR_EFFECT_Z) + agreed(tests$z < -CLEAR_EFFECT_Z)
    weight <- expected / tests$std_error^2
    cbind(rowSums(weight * tests$estimate), rowSums(weight * expected))
  }))
  sums[, 2] > 0 & (sums[, 1] + UNMOVED_Z * sqrt(sums[, 2])) / sums[, 2] < WORKING_GUIDE_SHARE
}
