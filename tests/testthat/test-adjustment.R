# Fits a case of helper-cell-kinds.R, and counts its true and false edges.
case_counts <- function(seed, case, planted, ...) {
  set.seed(seed)
  made <- case(planted, nuisance = TRUE)
  args <- utils::modifyList(made$args, list(...))
  edges <- tidy(do.call(cdd_network, c(args, threads = 1)))
  keys <- function(table) paste(pmin(table$from, table$to), pmax(table$from, table$to))
  found <- sum(keys(edges) %in% keys(made$truth))
  c(false = nrow(edges) - found, power = found / max(1, nrow(made$truth)))
}

KINDS <- list(
  "raw counts" = cell_case(cell_depths(0.6), as_counts(), 100, 400),
  "estimated counts" = cell_case(cell_depths(0.6), as_counts(estimated), 100, 400),
  "log-normalised counts" = cell_case(cell_depths(0.6), as_counts(per_10000, mean = 2), 100, 400),
  "proportions" = cell_case(no_shift, as_proportions(20), 40, 400),
  "cell types" = cell_case(cell_types(4, 0.6), as_counts(), 150, 400),
  "hidden factors" = cell_case(shared_factors(3, 0.6), as_measured, 60, 300),
  "factors that move a fifth of the genes" =
    cell_case(shared_factors(2, 0.8, moved = 0.2), as_measured, 100, 300),
  "a hub beside a hidden factor" = cell_case(shared_factors(1, 0.6), as_measured, 60, 400, 0.3),
  "unnamed memory" = cell_case(no_shift, with_memory(0.7, 0.9), 30, 300),
  "a shared course" = cell_case(replicate_series(20, 1, 0), as_measured, 30, 200),
  "the levels of series" = cell_case(replicate_series(20, 0, 1), as_measured, 30, 200)
)

for (kind in names(KINDS)) {
  test_that(paste("edges are true beside", kind), {
    null <- vapply(1:3, case_counts, double(2), KINDS[[kind]], planted = FALSE)
    # Under the 5% rate, two of three runs give an edge once in 140.
    expect_lte(sum(null["false", ] > 0), 1)
    planted <- case_counts(1, KINDS[[kind]], planted = TRUE)
    expect_gte(planted[["power"]], 0.5)
    expect_lte(planted[["false"]], 2)
    off <- cdd_control(serial = FALSE, course = FALSE, levels = FALSE, draws = 16, min_ess = 0)
    set.seed(1)
    made <- KINDS[[kind]](planted = FALSE, nuisance = TRUE)$args
    made <- c(made[setdiff(names(made), c("time", "series"))], depth = FALSE, hidden = 0)
    expect_gt(nrow(tidy(do.call(cdd_network, c(made, list(control = off, prune = FALSE))))), 3)
  })
}

test_that("covariates that act through their sum, and many batches, give no edges", {
  counts <- as_counts(mean = 4, spread = 0)
  expect_equal(case_counts(1, cell_case(named_covariates(2), counts, 12, 5000), FALSE)[[1]], 0)
  expect_equal(case_counts(1, cell_case(named_covariates(1, 100), counts, 12, 8000), FALSE)[[1]], 0)
})

test_that("a gene's residual is that of its terms and its own curve in each batch", {
  set.seed(2)
  z <- cbind(a = rnorm(600), b = rnorm(600))
  batch <- rep(1:2, each = 300)
  values <- cbind(g = rpois(600, exp(rowSums(z) + batch)))
  values[1:30] <- NA
  samples <- list(values = values + 0, genes = "g", batch = batch)
  samples$tested <- new_adjustment(z, batch)
  score <- gene_scores(samples$values, "normal", batch)$values[, 1]
  terms <- samples$tested$terms
  shared <- lm(score ~ factor(batch) + terms)
  linear <- seq_len(samples$tested$n_linear)
  index <- drop(terms[, linear] %*% coef(shared)[-(1:2)][linear])
  whole <- lm(score ~ factor(batch) * splines::ns(index, 5) + terms)
  ours <- adjusted_scores(samples, 1L, 1L)[, 1]
  expect_equal(ours[1:30], double(30))
  # The two curves come from different families, and agree far better than no curve does.
  misfit <- function(model) 1 - cor(ours[-(1:30)], resid(model))
  expect_lt(misfit(whole), misfit(shared) / 4)
})

test_that("crossed groups are removed as lm() removes them", {
  set.seed(3)
  groups <- list(sample(8, 200, TRUE), sample(5, 200, TRUE))
  samples <- list(values = cbind(rnorm(200) + groups[[1]]), genes = "g", batch = rep(1L, 200))
  samples$tested <- new_adjustment(NULL, samples$batch, groups)
  score <- gene_scores(samples$values)$values[, 1]
  expected <- unname(resid(lm(score ~ factor(groups[[1]]) + factor(groups[[2]]))))
  ours <- adjusted_scores(samples, 1L, 1L)[, 1]
  expect_equal(ours, expected / sqrt(sum(expected^2)), tolerance = 1e-3)
})

test_that("factors are counted right, and their noise is that of factanal()", {
  set.seed(4)
  x <- random_normal(800, 30) + random_normal(800, 2) %*% (random_normal(2, 30) * c(2, 0.3))
  model <- fit_factors(cor(x), 799)
  expect_equal(ncol(model$loadings), 2)
  expect_equal(model$noise, unname(factanal(x, 2)$uniquenesses), tolerance = 0.01)
  expect_equal(ncol(fit_factors(cor(random_normal(800, 30)), 799)$loadings), 0)
})

test_that("a direct edge among few genes is fitted beside the factor, and does not bend it", {
  loadings <- c(0.7, 0.75, 0.8, 0.7, 0.85)
  for (correlation in c(-0.6, 0.5)) {
    correlations <- tcrossprod(loadings)
    excess <- correlation * sqrt(prod(1 - loadings[1:2]^2))
    correlations[1, 2] <- correlations[2, 1] <- correlations[1, 2] + excess
    diag(correlations) <- 1
    model <- fit_factors(correlations, 500)
    expect_equal(abs(drop(model$loadings)), loadings, tolerance = 0.01)
    expect_equal(drop(model$links), c(1, 2, correlation), tolerance = 0.02)
    expect_equal(abs(drop(model$weights)), abs(solve(correlations, loadings)), tolerance = 0.03)
  }
})

test_that("clear edges beside a weak or strong factor of few genes bring few false ones", {
  clear <- replace(as_measured, "effect", 10)
  for (shift in list(shared_factors(1, 0.1, 0.3), shared_factors(1, 0.3, 1.2))) {
    counts <- vapply(1:20, case_counts, double(2), cell_case(shift, clear, 10, 300), TRUE)
    n_selected <- counts["false", ] + 2 * counts["power", ]
    expect_lte(mean(counts["false", ] / pmax(n_selected, 1)), 0.15)
    expect_gte(mean(counts["power", ]), 0.85)
  }
})

test_that("a covariate leaves no correlation beside batches of four samples", {
  set.seed(17)
  made <- cell_case(named_covariates(1, 1000), as_counts(mean = 4, spread = 0), 20, 4000)
  edges <- tidy(do.call(cdd_network, made(FALSE, TRUE)$args), all = TRUE)
  # A slope that all batches share leaves 0.011.
  expect_lt(mean(edges$correlation), 0.006)
})

test_that("a measured hub and a chain are no hidden factors, but an unmeasured hub is", {
  set.seed(5)
  hub <- rnorm(400)
  x <- data.frame(hub, 0.7 * hub + random_normal(400, 40))
  edges <- tidy(cdd_network(x))
  expect_equal(sum(edges$from == "hub" | edges$to == "hub"), 40)
  unmeasured <- cdd_network(x[-1])
  # All 780 pairs depend through the hub. At the 5% rate, chance may leave one.
  expect_lte(nrow(tidy(unmeasured)), 1)
  expect_output(print(unmeasured), "Adjusted for 1 hidden factor")
  chain <- as.data.frame(t(apply(random_normal(400, 12), 1, stats::filter, 0.7, "recursive")))
  expect_equal(tidy(cdd_network(chain, seed = 1)), tidy(cdd_network(chain, hidden = 0, seed = 1)))
})

test_that("a noisy regulator keeps a module that no other regulator follows", {
  set.seed(12)
  x <- random_normal(500, 100)
  x[, 1:21] <- x[, 1:21] + outer(rnorm(500), c(0.9, rep(0.6, 20)))
  edges <- tidy(cdd_network(data.frame(x), regulators = paste0("X", c(1, 50:60))))
  expect_gte(sum(edges$from == "X1"), 18)
})

test_that("a hub is kept though it is measured with noise, or holds much of the total", {
  set.seed(13)
  hub <- rnorm(400)
  x <- random_normal(400, 100)
  x[, 1:31] <- cbind(hub + x[, 1] * 0.3, x[, 2:31] + outer(hub, runif(30, 0.4, 0.9)))
  edges <- tidy(cdd_network(data.frame(x), control = cdd_control(directions = FALSE)))
  expect_gte(sum(edges$from == "X1" | edges$to == "X1"), 28)
  x <- random_normal(1000, 100)
  x[, 2:21] <- x[, 2:21] + x[, 1]
  counts <- data.frame(matrix(rpois(length(x), exp(1 + x / 2 + rnorm(1000, sd = 0.4))), 1000))
  edges <- tidy(cdd_network(counts, regulators = paste0("X", c(1, 50:60))))
  true <- edges$from == "X1" & edges$to %in% paste0("X", 2:21)
  expect_gte(sum(true), 18)
  expect_lte(sum(!true), 4)
})

test_that("small stars are kept, in values and in counts whose regulators are named", {
  set.seed(14)
  x <- random_normal(600, 60)
  x[, 7:24] <- 0.8 * x[, 7:24] + 0.6 * x[, rep(1:6, each = 3)]
  n_true <- function(x, ...) {
    edges <- tidy(cdd_network(data.frame(x), control = cdd_control(directions = FALSE), ...))
    true <- paste0("X", rep(1:6, each = 3), "X", 7:24)
    sum(paste0(edges$from, edges$to) %in% true | paste0(edges$to, edges$from) %in% true)
  }
  expect_equal(n_true(x), 18)
  expect_equal(n_true(matrix(rpois(length(x), 5 * exp(x / 2)), 600), regulators = 1:6), 18)
})

test_that("the rotation gives a hub that follows a hidden factor a factor of its own", {
  set.seed(15)
  hidden <- rnorm(60, sd = 0.5)
  own <- c(1, rep(0.6, 20), double(39))
  loadings <- cbind(hidden + own * hidden[1], own)
  covariances <- tcrossprod(loadings) + diag(c(0.01, rep(1, 59)))
  found <- abs(fit_factors(cov2cor(covariances), 1e4)$loadings)
  expected <- abs(loadings) / sqrt(diag(covariances))
  expect_equal(found[, order(found[60, ], decreasing = TRUE)], unname(expected), tolerance = 0.02)
})

test_that("normalised counts give the tests of the counts, and a few without depth are refused", {
  set.seed(16)
  counts <- cell_case(cell_depths(0.6), as_counts(), 60, 300)(TRUE, TRUE)$args$x
  correlations <- function(x) {
    fit <- cdd_network(x, regulators = 1:5, depth = colSums(counts), hidden = 0)
    sort(tidy(fit, all = TRUE)$correlation)
  }
  for (finish in list(per_10000, by_size_factors, log1p)) {
    expect_equal(correlations(finish(counts)), correlations(counts))
  }
  few <- per_10000(counts)[order(-rowSums(counts))[5:9], ]
  expect_error(cdd_network(few), "few genes without their depth", class = "copulanet_error")
})

test_that("depth is recovered from counts on any scale, and is not invented", {
  set.seed(6)
  counts <- cell_case(cell_depths(0.5), as_counts(), 200, 150)(FALSE, TRUE)$args$x
  depth_of <- function(x) sample_depth(as_network_data(x, ordered = FALSE))$values
  for (finish in list(identity, log1p, per_10000, by_size_factors, estimated)) {
    expect_gt(cor(depth_of(finish(counts)), log(colSums(counts))), 0.999)
  }
  expect_null(depth_of(counts * 0 + rpois(length(counts), 2)))
  expect_null(depth_of(counts * 0 + exp(rnorm(length(counts)))))
})

test_that("the logcounts of a few genes take their depth from the counts beside them", {
  skip_if_not_installed("SingleCellExperiment")
  set.seed(7)
  counts <- cell_case(cell_depths(0.5), as_counts(), 200, 1000)(FALSE, TRUE)$args$x
  assays <- list(counts = counts, logcounts = per_10000(counts))
  cells <- SingleCellExperiment::SingleCellExperiment(assays)
  n_edges <- function(...) {
    nrow(tidy(cdd_network(cells, regulators = 1:5, targets = 1:20, assay = "logcounts", ...)))
  }
  expect_equal(n_edges(), 0)
  expect_gt(n_edges(depth = FALSE, hidden = 0), 0)
})

test_that("adjusted fits do not depend on gene order, threads or storage, past the probed genes", {
  set.seed(8)
  x <- cell_case(cell_types(3, 0.6, 0.4), as_counts(), 620, 150)(TRUE, TRUE)$args$x
  fit <- function(x, threads = 1) {
    cdd_network(x, regulators = paste0("g", 1:6), seed = 1, threads = threads)
  }
  p_values <- function(fit) with(tidy(fit, all = TRUE), p_value[order(from, to)])
  expected <- suppressWarnings(fit(x))
  expect_output(print(expected), "depth \\(from the total counts\\) and 2 hidden")
  others <- suppressWarnings(list(fit(x[620:1, ]), fit(Matrix::Matrix(x, sparse = TRUE), 2)))
  for (other in others) expect_equal(p_values(other), p_values(expected), tolerance = 1e-4)
})

test_that("samples that were sorted by one gene, in a few blocks, are not taken for a series", {
  set.seed(11)
  z <- normal_pair(2000, 0.9)
  z <- z[order(rep(1:4, 500), z[, 1]), ]
  expect_equal(tidy(cdd(z[, 1], z[, 2]))$n_effective, 2000)
})

test_that("the paper's call adjusts for nothing unless it is asked to", {
  set.seed(9)
  x <- cell_case(cell_types(3, 0.6, 0.5, sorted = TRUE), as_counts(mean = 5), 12, 200)(FALSE, TRUE)
  x <- x$args$x
  paper <- function(...) {
    cdd_network(x, model = "linear", control = cdd_control(match_ties = FALSE), seed = 1, ...)
  }
  edges <- tidy(paper(), all = TRUE)
  scores <- apply(x, 1, function(gene) qnorm(rank(gene) / 201))
  expect_equal(edges$correlation, cor(scores)[cbind(edges$from, edges$to)], tolerance = 1e-5)
  expect_false(any(grepl("Adjusted", paper()$notes)))
  expect_match(paper(hidden = 2, depth = colSums(x))$notes, "depth.*2 hidden", all = FALSE)
})

test_that("a few shares of which one outweighs the rest are refused by name", {
  set.seed(10)
  shares <- cell_case(no_shift, as_proportions(20), 10, 200)(FALSE, TRUE)$args$x
  expect_error(cdd_network(shares), "composition.*g10", class = "copulanet_error")
  opposites <- data.frame(a = shares[1, ], b = 1 - shares[1, ])
  edge <- tidy(cdd_network(opposites))
  expect_equal(edge$correlation, -1, tolerance = 1e-4)
  expect_equal(edge$sign, -1L)
})

test_that("`hidden` is checked", {
  x <- noise_genes(50, 9)
  for (hidden in list(-1, 1.5, NA, "yes", 1:2, 4)) {
    expect_error(cdd_network(x, hidden = hidden), "hidden", class = "copulanet_error")
  }
})
