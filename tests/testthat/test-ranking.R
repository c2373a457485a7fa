# Genes of three programmes, with a regulator's own effect on each and one curved response.
programme_genes <- function(n, n_genes, seed = 1) {
  withr::local_seed(seed)
  factors <- matrix(rnorm(n * 3), n)
  x <- factors[, rep_len(1:3, n_genes)] * runif(n_genes, -1, 2)[col(matrix(0, n, n_genes))] +
    rnorm(n * n_genes)
  x[, n_genes] <- x[, 1]^2 + rnorm(n)
  x[, 5] <- pmax(x[, 5], stats::quantile(x[, 5], 0.7))
  structure(x, dimnames = list(NULL, sprintf("g%03d", seq_len(n_genes))))
}

ranking_of <- function(x, regulators = NULL, threads = 1L) {
  data <- as_network_data(x, regulators = regulators, features = "columns", ordered = FALSE)
  candidates <- cdd_candidates(data, NULL, NULL, NULL)
  ranking <- rank_candidates(scored_samples(data), candidates, list(threads = threads))
  structure(ranking$values, dimnames = unname(lapply(ranking[1:2], function(i) data$genes[i])))
}

test_that("the score is that of its formulas, with few samples or many", {
  # Up to 32 genes or samples the components are exact, which leaves single precision.
  for (size in list(c(200, 25, 8), c(200, 12, 12), c(20, 60, 40))) {
    x <- programme_genes(size[1], size[2])
    regulators <- colnames(x)[seq_len(size[3])]
    expected <- reference_score(reference_parts(x, regulators))
    expect_lt(max(abs(ranking_of(x, regulators) - expected)), 1e-4)
  }
  x <- programme_genes(150, 200)
  expected <- reference_score(reference_parts(x, colnames(x)[1:20]))
  expect_gt(cor(c(ranking_of(x, colnames(x)[1:20])), c(expected)), 0.98)
})

test_that("the oracle's ridge term is each target's own regression", {
  x <- programme_genes(100, 10)
  z <- reference_features(x)$scores
  ridge <- reference_ridge(reference_parts(x, colnames(x)[1:4]), 1)
  contrasts <- solve(crossprod(z[, 1:4]) + diag(4), t(z[, 1:4]))
  lengths <- sqrt(colSums(z[, 1:4]^2) / rowSums(contrasts^2))
  expect_equal(ridge[, 8], drop(contrasts %*% z[, 8]) * lengths)
  others <- solve(crossprod(z[, 2:4]) + diag(3), crossprod(z[, 2:4], z[, 1]))
  expect_equal(ridge[2:4, 1], drop(others) * lengths[2:4])
})

test_that("the score is the same for any gene order, threads, storage and increasing map", {
  x <- programme_genes(60, 250)
  x <- pmax(x, 0)
  regulators <- colnames(x)[1:70]
  expected <- ranking_of(x, regulators)
  expect_identical(ranking_of(x[, rev(colnames(x))], regulators, threads = 2L), expected)
  expect_identical(ranking_of(x^3, regulators), expected)
  expect_equal(ranking_of(Matrix::Matrix(x, sparse = TRUE), regulators), expected, tolerance = 1e-4)
})

test_that("a regulator's own effect outranks a programme that many regulators follow", {
  withr::local_seed(2)
  x <- matrix(rnorm(400 * 60), 400, dimnames = list(NULL, sprintf("g%02d", 1:60)))
  x[, -c(1, 60)] <- x[, -c(1, 60)] + 1.5 * rnorm(400)
  x[, 60] <- x[, 1] + 1.6 * x[, 60]
  plain <- abs(cor(x[, 1:20], x[, 21:60]))
  expect_gt(mean(plain > plain["g01", "g60"]), 0.9)
  scores <- ranking_of(x, colnames(x)[1:20])[, 21:60]
  expect_identical(scores["g01", "g60"], max(scores))
})

test_that("responses of any shape rank above unrelated pairs", {
  withr::local_seed(3)
  x <- as.data.frame(matrix(rnorm(400 * 30), 400))
  x[28:30] <- list(x$V1^2, 1.5 * sin(3.5 * x$V2), -x$V3) |> lapply(`+`, rnorm(400, sd = 0.3))
  scores <- as.matrix(cdd_network(x, regulators = 1:10, targets = 11:30, seed = 1))
  expect_setequal(order(-scores)[1:3], which(row(scores) == col(scores) - 17))
})

test_that("scores have one scale, whatever else is in the fit", {
  withr::local_seed(4)
  scores <- vapply(list(c(300, 2), c(300, 20), c(300, 150), c(3000, 20)), function(size) {
    x <- matrix(rnorm(prod(size)), size[1], dimnames = list(NULL, paste0("g", seq_len(size[2]))))
    x[, 2] <- 0.6 * x[, 1] + 0.8 * x[, 2]
    ranking_of(x)["g1", "g2"]
  }, 0)
  # The correlation is 0.6 in each.
  expect_true(all(scores > 0.35 & scores < 0.65))
})

test_that("two genes that share one of their few cells do not lead the ranking", {
  withr::local_seed(5)
  x <- matrix(rpois(1000 * 20, 1), 1000, dimnames = list(NULL, letters[1:20]))
  x[, "b"] <- rpois(1000, 0.7 + 0.3 * x[, "a"])
  x[, c("c", "d")] <- 0
  x[1:2, "c"] <- x[2:3, "d"] <- 1
  expect_gt(cor(x[, "c"], x[, "d"]), cor(x[, "a"], x[, "b"]))
  scores <- ranking_of(x)
  expect_lt(scores["c", "d"], scores["a", "b"] / 2)
})

test_that("a large fit keeps each target's best scores, under its prior", {
  x <- programme_genes(80, 30)
  prior <- data.frame(from = "g002", to = "g020", weight = 100)
  fit <- function(...) {
    as.matrix(suppressWarnings(cdd_network(
      x,
      regulators = 1:12, targets = 13:30, prior = prior, features = "columns", seed = 1, ...
    )))
  }
  whole <- fit()
  kept <- as.matrix(fit(control = cdd_control(max_pairs = 10, keep = 3)))
  best <- apply(-whole, 2, rank) <= 3
  expect_true(best["g002", "g020"])
  expect_identical(kept[best], whole[best])
  expect_lt(mean(kept > 0), 0.7)
})

test_that("a fit without directions has the same tests", {
  x <- t(programme_genes(80, 10))
  fits <- lapply(c(TRUE, FALSE), function(directions) {
    control <- cdd_control(directions = directions)
    tidy(cdd_network(x, regulators = 1:3, targets = 4:10, control = control))
  })
  columns <- c("from", "to", "score", "q_value", "q_direct")
  expect_identical(fits[[2]][columns], fits[[1]][columns])
  expect_identical(is.na(c(fits[[1]]$rho2[1], fits[[2]]$rho2[1])), c(FALSE, TRUE))
})

test_that("a pair that a crowd of regulators explains is pruned, and a direct one stays", {
  withr::local_seed(6)
  x <- matrix(rnorm(100 * 160), 160, dimnames = list(sprintf("g%03d", 1:160), NULL))
  x[160, ] <- 0.5 * x[160, ] + x[1, ]
  x <- x + rep(rnorm(100), each = 160)
  control <- cdd_control(directions = FALSE)
  fit <- cdd_network(x, regulators = 1:80, targets = 81:160, hidden = 0, control = control)
  edges <- tidy(fit)
  expect_identical(c(edges$from[1], edges$to[1]), c("g001", "g160"))
  # Pruning by a few regulators alone leaves each of the 80 targets at least one.
  expect_lt(nrow(edges), 8)
})
