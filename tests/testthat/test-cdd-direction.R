quick <- cdd_control(chains = 1, draws = 64, min_ess = 0)
no_bootstrap <- cdd_control(bootstrap = 0)

test_that("delta_se is the standard deviation of delta over repeated samples", {
  set.seed(1)
  shapes <- list(
    function() normal_pair(500),
    function() parabola(500),
    function() (function(x) cbind(round(2 * x), exp(x) + rnorm(500)))(rnorm(500))
  )
  for (model in c("flexible", "linear", "linked")) {
    for (shape in if (model == "flexible") shapes else shapes[1]) {
      rows <- fit_many(300, shape, method = "mle", model = model, control = no_bootstrap)
      # The standard deviation of 300 runs is itself 4% uncertain.
      expect_equal(sd(rows$delta) / sqrt(mean(rows$delta_se^2)), 1, tolerance = 0.15)
    }
  }
})

test_that("zeros, dropout and counting noise do not decide the direction", {
  set.seed(2)
  margins <- list(
    none = identity,
    zeros = function(z) cbind(censor(z[, 1], 0.7), exp(z[, 2])),
    falling = function(z) cbind(censor(z[, 1], 0.6), censor(-z[, 2], 0.2)),
    all_tied = function(z) cbind(censor(z[, 1], 0.9), censor(-z[, 2], 0.5)),
    dropout = function(z) cbind(exp(z[, 1]) * (runif(nrow(z)) > 0.4), exp(z[, 2])),
    counts = function(z) cbind(rpois(1000, 0.6 * exp(z[, 1])), rpois(1000, 15 * exp(z[, 2])))
  )
  for (margin in margins) {
    rows <- fit_many(150, function() margin(normal_pair(1000, 0.7)), control = quick)
    expect_lte(mean(rows$p_direction <= 0.05), 0.08)
  }
})

test_that("without matching, the sparser gene wins, as in the paper", {
  set.seed(3)
  draw <- function() (function(z) cbind(censor(z[, 1], 0.7), z[, 2]))(normal_pair(1000))
  unmatched <- fit_many(40, draw, model = "linear", control = cdd_control(match_ties = FALSE))
  expect_true(all(unmatched$prob > 0.5))
  expect_lt(abs(mean(fit_many(40, draw, model = "linear")$delta)), mean(unmatched$delta) / 10)
})

test_that("matching ties the lowest share of both genes, at opposite ends if one falls", {
  x <- c(0, 0, 0, 0, 1:6)
  y <- c(2, 1, 4, 3, 6, 5, 8, 7, 10, 9)
  expect_equal(cdd_curves(cdd(x, y))$points, data.frame(u = rank(x), v = rank(pmax(y, 4))) / 11)
  expect_equal(cdd_curves(cdd(x, -y))$points$v, rank(-pmax(y, 4)) / 11)
})

test_that("y = x^2 + noise is found and directed, with or without zeros", {
  set.seed(4)
  for (observe in list(identity, function(y) pmax(y, 0.5), function(y) rpois(500, exp(y / 2)))) {
    rows <- fit_many(60, function() parabola(500, observe), control = quick)
    expect_gte(mean(rows$directed), 0.95)
  }
})

test_that("genes that are off or on get no direction, however many cells there are", {
  set.seed(5)
  stage <- runif(20000)
  level <- function(on) rnorm(20000, 2 * on, 0.2)
  row <- tidy(cdd(level(stage > 0.1), level(stage > 0.5)))
  expect_gt(row$delta / row$delta_se, 3)
  expect_false(row$directed)
})

test_that("flipping signs or swapping the genes leaves the flexible fit alone", {
  set.seed(6)
  a <- rnorm(300)
  b <- pmax(exp(a) + rnorm(300), 0)
  fit <- function(x, y, names = c("a", "b")) {
    row <- tidy(cdd(x, y, names = names, method = "mle", control = no_bootstrap))
    row[c("from", "rho2", "rho2_reverse", "delta_se", "p_value")]
  }
  for (other in list(fit(-a, b), fit(a, -b), fit(-a, -b), fit(b, a, c("b", "a")))) {
    expect_equal(other, fit(a, b), tolerance = 1e-5)
  }
})

test_that("a shared covariate makes neither dependence nor direction", {
  set.seed(7)
  depth <- exp(runif(3000, 0, log(10)))
  pairs <- list(
    list(rpois(3000, depth / 20), rpois(3000, 3 * depth)),
    list(log(depth) + rnorm(3000, sd = 0.2), (log(depth) - 1)^2 + rnorm(3000, sd = 0.2))
  )
  for (pair in pairs) {
    fit <- function(...) cdd(pair[[1]], pair[[2]], ..., method = "mle", control = no_bootstrap)
    before <- tidy(fit())
    after <- tidy(fit(covariates = depth))
    expect_true(before$selected)
    expect_false(after$selected)
    expect_lt(after$rho2, before$rho2 / 10)
  }
})

test_that("a true direction survives batches and covariates", {
  set.seed(8)
  batch <- rep_len(1:3, 900)
  drift <- rnorm(900)
  a <- rnorm(900)
  row <- tidy(
    cdd(a + 5 * batch, a^2 + rnorm(900) + drift - 3 * batch, batch = batch, covariates = drift)
  )
  expect_true(row$directed)
  expect_equal(row$from, "x")
})

test_that("serial correlation widens the intervals by the effective sample size", {
  set.seed(9)
  z <- apply(normal_pair(4000), 2, stats::filter, 0.8, "recursive")
  naive <- tidy(cdd(z[, 1], z[, 2], control = cdd_control(serial = FALSE)))
  row <- tidy(cdd(z[, 1], z[, 2], time = 1:4000))
  # Bartlett's factor for two AR(1) series, which the sample autocorrelations give to about 15%.
  factor <- (1 + 0.8^2) / (1 - 0.8^2)
  expect_equal(4000 / row$n_effective, factor, tolerance = 0.25)
  width <- function(row) row$rho2_high - row$rho2_low
  expect_equal(width(row) / width(naive), sqrt(factor), tolerance = 0.25)
})
