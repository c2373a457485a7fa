# The strength of docs/granger-methods.md in plain R. `x` holds pooled lags of length 1, and it and
# `y` are free of the target's own past.
plain_strengths <- function(x, y, df, rivals, test_z) {
  y <- y / sqrt(sum(y^2))
  n <- nrow(x)
  given <- function(j, variances) {
    others <- setdiff(rivals, j)
    z <- x[, others]
    shrunk <- x[, j] - z %*% solve(crossprod(z) + diag(1 / variances[others]), crossprod(z, x[, j]))
    c(product = sum(shrunk * y), length = sum(shrunk * x[, j]))
  }
  noise_of <- function(variances) {
    products <- crossprod(x[, rivals], y)
    (1 - sum(products * solve(crossprod(x[, rivals]) + diag(1 / variances[rivals]), products))) / df
  }
  variances <- rep(1e-3 * n, ncol(x))
  for (round in 1:7) {
    moments <- vapply(seq_len(ncol(x)), function(j) {
      fit <- given(j, variances)
      posterior <- 1 / (1 / (c(0.01, 0.1) * n) + fit[["length"]])
      z2 <- fit[["product"]]^2 * posterior / noise_of(variances)
      odds <- 0.25 / 0.75 * mean(sqrt(posterior / (c(0.01, 0.1) * n)) * exp(pmin(z2 / 2, 50)))
      posterior[2] * (z2[2] + 1) * odds / (1 + odds)
    }, 0)
    variances <- (variances + moments) / 2
  }
  fits <- vapply(seq_len(ncol(x)), given, c(product = 0, length = 0), variances)
  alone <- df * cor(x, y)[, 1]^2
  0.7 * fits["product", ]^2 / fits["length", ] / noise_of(variances) +
    0.15 * alone / (1 + alone / 40) + 0.15 * test_z^2
}

test_that("a Granger edge's score is the documented blend of three regressions", {
  withr::local_seed(1)
  values <- independent_series(4000, 5)
  values$G2 <- values$G2 + values$G1 / 2
  for (k in 1:3) values <- plant_edge(values, paste0("G", k), "G5", c(0.5, 0.3, -0.2)[k])
  fit <- granger_network(values, regulators = 1:4, targets = "G5", margins = "none", trend = "none")
  edges <- fit$edges[order(fit$edges$from), ]
  lagged <- embed(as.matrix(values), 3)
  own <- qr(cbind(1, lagged[, c(10, 15)], lagged[, 10]^2))
  pooled <- scale(lagged[, 6:9] + 0.45 * lagged[, 11:14]) / sqrt(3997)
  strength <- plain_strengths(qr.resid(own, pooled), qr.resid(own, lagged[, 5]), 3994, 1:3, edges$z)
  # With one target there are no hubs. The engine works in single precision.
  expect_equal(edges$score / (strength / 2 + sqrt(strength^2 / 4 + 1)), rep(1, 4), tolerance = 1e-4)
})

test_that("the ranking recovers from ranks the excursions of a gene that mostly rests", {
  withr::local_seed(2)
  strength <- function(margins, values) {
    fit <- granger_network(values, regulators = "a", targets = "b", margins = margins, lags = 1)
    fit$edges$score
  }
  level <- pmax(c(stats::filter(rnorm(2000), 0.9, "recursive")) - 2, 0)
  values <- data.frame(a = level + rnorm(2000, sd = 0.1), b = c(0, level[-2000]) / 3 + rnorm(2000))
  scores <- as.data.frame(lapply(values, function(gene) qnorm(rank(gene) / 2001)))
  # The values are the truth here, and plain normal scores keep about half of their evidence.
  expect_lt(strength("none", scores), 0.65 * strength("none", values))
  expect_gt(strength("normal", values), 0.85 * strength("none", values))
  expect_equal(strength("normal", exp(values)), strength("normal", values))
})
