# The regulator remembers its past, so that its two lags are strongly correlated.
two_lag_system <- function(n = 3000) {
  values <- independent_series(n, 3, 0)
  values$G1 <- independent_series(n, 2, 0.9)$G1
  as.data.frame(scale(plant_edge(plant_edge(values, "G1", "G2", 0.3), "G1", "G2", 0.3, lag = 2)))
}

test_that("every coefficient is that of lm() on all lags of the selected regulators", {
  withr::local_seed(1)
  samples <- list(two_lag_system(), two_lag_system())
  fits <- lapply(samples, granger_network, margins = "none", trend = "none", fdr = 1e-4)
  lagged <- embed(as.matrix(samples[[1]]), 3)
  model <- lm(lagged[, 2] ~ lagged[, c(4, 7, 5, 8)])
  oracle <- unname(summary(model)$coefficients[2:3, ])
  lags <- coef(fits[[1]], all_lags = TRUE)
  expect_equal(lags$estimate, oracle[, 1])
  # The corrections for serial correlation and uneven noise add about 1 / sqrt(n) by chance.
  expect_equal(lags$std_error, oracle[, 2], tolerance = 2 / sqrt(2998))
  edge <- tidy(fits[[1]])
  expect_equal(edge[names(lags)], lags[edge$lag, ])
  expect_equal(edge$n, 2998)
  expect_equal(coef(fits[[1]])$estimate, edge$estimate)
  expect_equal(plot(fits[[1]], "intervals")$data$estimate, edge$estimate)
  change <- tidy(compare_networks(fits[[1]], fits[[2]]), all = TRUE)
  expect_equal(change$estimate_a, oracle[change$lag, 1])
  residual <- granger_residuals(fits[[1]], "G2")$residual[-(1:2)]
  # The fit standardises with divisor n, and scale() with n - 1.
  expect_equal(residual * sqrt(2999 / 3000), unname(resid(model)))
})

test_that("an edge that is not selected also holds the regulator's other lags fixed", {
  withr::local_seed(2)
  values <- two_lag_system()
  edge <- edge_row(granger_network(values, margins = "none", trend = "none"), "G1", "G3")
  lagged <- embed(as.matrix(values), 3)
  oracle <- summary(lm(lagged[, 3] ~ lagged[, c(4, 7, 6, 9)]))$coefficients[1 + edge$lag, ]
  expect_false(edge$selected)
  expect_equal(edge$estimate, oracle[[1]], tolerance = 1e-4)
  # The test allows for the regulator's memory, which can only raise the error.
  expect_true(edge$std_error / oracle[[2]] > 0.999 && edge$std_error / oracle[[2]] < 1.1)
})

test_that("batches, covariates and missing values enter that regression as they do in lm()", {
  withr::local_seed(3)
  values <- two_lag_system(600)
  batch <- rep(1:3, each = 200)
  values$G1[c(50, 300)] <- NA
  dose <- rbinom(600, 1, 0.5)
  fit <- granger_network(
    values,
    series = batch, batch = batch, covariates = dose, margins = "none", trend = "none", lags = 1
  )
  standardise <- function(x) c(scale(x)) / sqrt(1 - 1 / sum(!is.na(x)))
  scores <- lapply(values, function(x) ave(x, batch, FUN = standardise))
  now <- which(duplicated(batch))
  oracle <- lm(
    scores$G2[now] ~ scores$G1[now - 1] + scores$G2[now - 1] + dose[now] + dose[now - 1] +
      factor(batch[now]),
    weights = fit$model$frame$scale^2
  )
  edge <- edge_row(fit, "G1", "G2")
  expect_equal(c(edge$estimate, edge$n), c(coef(oracle)[[2]], nobs(oracle)))
})

test_that("fits on different margins are not compared", {
  values <- var_genes(5, 100, seed = 1)
  expect_error(
    compare_networks(granger_network(values), granger_network(values, margins = "none")),
    "same `margins`",
    class = "copulanet_error_comparison"
  )
})
