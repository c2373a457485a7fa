# Evidence from perturbations: each perturbed gene's samples against the unperturbed ones.

# `model` comes from perturbation_model(), and `genes` names the candidates' indices.
perturbation_evidence <- function(model, candidates, genes, keep, execution) {
  rows <- match(genes[candidates$regulators], colnames(model$design$members))
  slice <- function(part) {
    c(part, list(model = model_genes(model, part$genes[part$targets]), rows = rows, keep = keep))
  }
  gather_evidence("Testing targets", candidates, slice, run_perturbation_evidence, execution)
}

run_perturbation_evidence <- function(input, threads, progress) {
  blocks <- by_model_blocks(input$model, function(model, genes) {
    tests <- lapply(test_effects(model, threads), take_rows, input$rows)
    progress(max(genes) / length(input$targets))
    prior <- take_edges(input$prior, input$prior$to %in% genes)
    prior$to <- match(prior$to, genes)
    block <- replace(input, c("targets", "prior"), list(input$targets[genes], prior))
    tabulate_tests_cpp(block, tests)
  })
  result <- list(
    edges = as.list(stack_columns(lapply(blocks, `[[`, "edges"))), by_target = list(),
    hub_sums = Reduce(`+`, lapply(blocks, `[[`, "hub_sums"))
  )
  in_fit_numbering(result, input)
}

model_genes <- function(model, genes) {
  model$scores <- take_scores(model$scores, genes)
  model["noise"] <- list(if (!is.null(model$noise)) take_edges(model$noise, genes))
  model
}

# `use(part, block)` for one block of `genes` after another, so that memory follows a block.
by_model_blocks <- function(model, use, genes = seq_len(ncol(model$scores$values))) {
  size <- ceiling(EFFECTS_PER_BLOCK / max(nrow(model$design$terms), LEAST_BLOCK_TERMS))
  blocks <- unname(split(genes, (seq_along(genes) - 1L) %/% size))
  lapply(blocks, function(block) {
    collect_garbage(model$scores$values)
    use(model_genes(model, block), block)
  })
}

# R lets garbage grow with what is alive, which beside large `values` is gigabytes.
collect_garbage <- function(values) if (n_stored(values) > LARGE_BLOCKS * BLOCK_VALUES) gc()

# Least squares for each gene, on the samples in which it is known. Every part of the result has a
# column a gene, and a row for each perturbation or else one row.
fit_effects <- function(design, scores, threads) {
  if (!anyNA(scores$values)) {
    return(fit_complete_effects(design, scores, threads))
  }
  missing <- Matrix::which(is.na(scores$values), arr.ind = TRUE)
  gaps <- unname(split(missing[, 1], factor(missing[, 2], seq_len(ncol(scores$values)))))
  alike <- unname(split(seq_along(gaps), vctrs::vec_group_id(gaps)))
  fits <- lapply(alike, function(genes) {
    rows <- setdiff(seq_along(design$label), gaps[[genes[1]]])
    part <- take_scores(scores, genes)
    part[c("values", "batch")] <- lapply(part[c("values", "batch")], take_rows, rows)
    fit_complete_effects(design_of_rows(design, rows), part, threads)
  })
  lapply(do.call(Map, c(cbind, fits)), take_columns, order(unlist(alike)))
}

fit_complete_effects <- function(design, scores, threads) {
  coefficients <- as.matrix(Matrix::solve(design$factor, design_products(design, scores)))
  moments <- residual_moments_cpp(
    scores, design$terms, coefficients, design$label, nrow(design$members), threads
  )
  for_genes <- function(x) matrix(as.double(x), length(x), ncol(coefficients))
  estimate <- unname(coefficients[design$effects, , drop = FALSE])
  shown <- is.finite(design$variance)
  if (design$centred) estimate <- sweep(estimate, 2, column_medians(take_rows(estimate, shown)))
  controls <- Matrix::rowSums(design$members) == 0
  list(
    estimate = estimate * shown, unit_variance = for_genes(design$variance),
    n = for_genes(group_sizes(design)), n_controls = for_genes(sum(is_control(design))),
    n_all = for_genes(length(design$label)), df = for_genes(design$df),
    squares = as.matrix(Matrix::crossprod(design$members, moments$squares)),
    control_squares = t(colSums(take_rows(moments$squares, controls))),
    all_squares = t(colSums(moments$squares)), cubes = t(moments$cubes),
    nuisance = coefficients[-design$effects, , drop = FALSE]
  )
}

design_products <- function(design, scores) {
  products <- as.matrix(design$terms %*% scores$values)
  if (is.matrix(scores$values)) {
    return(products)
  }
  batches <- Matrix::sparseMatrix(
    seq_along(scores$batch), scores$batch,
    x = 1, dims = c(length(scores$batch), nrow(scores$zeros))
  )
  products + as.matrix(design$terms %*% batches %*% scores$zeros)
}

# Of the known values, by one sort for all columns.
column_medians <- function(x) {
  sorted <- x[order(col(x), x)]
  middle <- (seq_len(ncol(x)) - 1) * nrow(x) + (pmax(colSums(!is.na(x)), 1) + 1) / 2
  (sorted[floor(middle)] + sorted[ceiling(middle)]) / 2
}

# Perturbations x genes matrices of the columns of an evidence table.
test_effects <- function(model, threads) {
  fit <- fit_effects(model$design, model$scores, threads)
  each <- function(by_gene) rep(as.vector(by_gene), each = nrow(fit$estimate))
  noise <- model$noise %||% residual_noise(fit)
  by_effect <- lapply(noise, each)
  std_error <- sqrt(effect_variance(fit, by_effect, each))
  ratio <- fit$estimate / std_error
  # A skewed gene gives a skewed estimate, whose long tail is heavier than Student's.
  pooled <- fit$estimate / sqrt(fit$unit_variance * by_effect$variance)
  deviate <- pmin(abs(ratio), unskewed(pooled, effect_skewness(fit, noise, each)))
  deviate[is.na(deviate) | by_effect$df < 1] <- 0
  log_tail <- stats::pt(-deviate, pmax(by_effect$df, 1), log.p = TRUE)
  if (!is.null(model$tail)) log_tail <- pmax(log_tail, panel_tail(deviate, model$tail, by_effect))
  unit <- by_effect$unit %||% 1
  list(
    estimate = fit$estimate / unit, std_error = std_error / unit,
    z = -sign(fit$estimate) * stats::qnorm(log_tail, log.p = TRUE), p_value = 2 * exp(log_tail),
    strength = deviate^2 * each(noise_share(fit, noise)), n = fit$n
  )
}

residual_noise <- function(fit) {
  list(variance = pmax(drop(fit$all_squares / pmax(fit$df, 1)), LEAST_VARIANCE), df = drop(fit$df))
}

# An effect is a group's mean less a baseline. Either is given its own spread where that is clearly
# the larger, as it is for an outlier, or where only some of the cells took up a guide.
effect_variance <- function(fit, noise, each) {
  spread <- function(squares, n) {
    df <- pmax(n - 1, 1)
    sizes <- unique(as.vector(df))
    chance <- (stats::qchisq(OWN_SPREAD_LEVEL, sizes, lower.tail = FALSE))[match(df, sizes)]
    clear <- squares > chance * noise$variance & is.null(noise$least_p)
    ifelse(clear, squares / df, noise$variance)
  }
  of_group <- pmin(1 / fit$n, fit$unit_variance)
  variance <- spread(fit$squares, fit$n) * of_group +
    spread(each(fit$control_squares), each(fit$n_controls)) * (fit$unit_variance - of_group)
  if (!is.null(noise$log_count)) {
    # Counting gives a log count the variance 1 / count. This adds what it gains half way to the
    # perturbed level, and lets no gene have less than it.
    counting <- function(shift) exp(-pmax(noise$log_count + shift, 0)) * fit$unit_variance
    variance <- pmax(variance - counting(0), 0) + pmax(counting(fit$estimate / 2), counting(0))
  }
  replace(variance, is.na(variance), Inf)
}

effect_skewness <- function(fit, noise, each) {
  if (!is.null(noise$least_p)) {
    return(0)
  }
  squares <- pmax(fit$all_squares, fit$df * noise$variance)
  of_baseline <- pmax(fit$unit_variance - 1 / fit$n, 0)
  each(sqrt(fit$n_all) * fit$cubes / squares^1.5) *
    (1 / fit$n^2 - of_baseline^2) / fit$unit_variance^1.5
}

# The size of a normal deviate that is as rare as `ratio` is under a gamma law with this skewness,
# by Wilson and Hilferty's (1931) cube root. The short tail is left as it is.
unskewed <- function(ratio, skewness) {
  skewness <- pmax(skewness * sign(ratio), LEAST_SKEWNESS)
  6 / skewness * ((1 + skewness * abs(ratio) / 2)^(1 / 3) - 1) + skewness / 6
}

# The share of each gene's variance that is noise. It discounts the ranking of a gene that many
# perturbations move, since most of them do so from afar.
noise_share <- function(fit, noise) {
  total <- (fit$all_squares + colSums(fit$estimate^2 / fit$unit_variance)) / fit$n_all
  pmin(noise$variance / total, 1)
}

# The `estimate` and `z` of each perturbation on its own gene; NA if that was not measured.
own_effects <- function(model, threads) {
  own <- match(colnames(model$design$members), colnames(model$scores$values))
  blocks <- by_model_blocks(model, genes = own[!is.na(own)], function(part, genes) {
    cells <- cbind(match(genes, own), seq_along(genes))
    lapply(test_effects(part, threads)[c("estimate", "z")], `[`, cells)
  })
  lapply(c(estimate = "estimate", z = "z"), function(column) {
    replace(rep(NA_real_, length(own)), !is.na(own), unlist(lapply(blocks, `[[`, column)))
  })
}
