test_that("a pair prints its verdict in words that name no cause", {
  set.seed(1)
  x <- small_system()
  expect_snapshot(writeLines(vapply(
    list(
      cdd(x$b, x$a), cdd(x[["b"]], x[, "d"]), cdd(x$d, x$d + x$c),
      cdd_pair(cdd_network(x), "c", "a")
    ),
    function(pair) capture.output(print(pair))[1], ""
  )))
  expect_output(print(summary(cdd(x$a, x$b))), "kappa")
})

test_that("the curves are the fitted means over the ranks", {
  set.seed(2)
  z <- normal_pair(50)
  pair <- cdd(z[, 1], z[, 2], model = "linear", method = "mle")
  curve <- subset(cdd_curves(pair)$curves, direction == "yx")
  expect_equal(curve$mean, plogis(coef(pair)[2, "b0"] + coef(pair)[2, "b1"] * (1:50) / 51))
  expect_true(all(curve$low < curve$mean & curve$mean < curve$high))
})

test_that("bad arguments are refused by name", {
  x <- as.double(1:20)
  # The line that testthat writes above an error differs between its versions.
  said <- function(code) {
    error <- expect_error(code)
    writeLines(c(class(error)[1], conditionMessage(error)))
  }
  expect_snapshot({
    said(cdd(x, x[-1]))
    said(cdd(x, letters))
    said(cdd(x, rep(1, 20)))
    said(cdd(1:4, 4:1))
    said(cdd(x, x, model = "cubic"))
    said(cdd(x, x, draws = 10))
    said(cdd_control(draws = 101))
    said(cdd_network(data.frame(a = cos(x), b = sin(x)), batch = pmin(x, 17)))
    said(cdd_pair(cdd_network(data.frame(a = sin(3 * x), b = sin(2 * x))), "a", "z"))
  })
})

awkward_gene <- function(n, other) {
  switch(sample(12, 1),
    rnorm(n),
    other,
    -other,
    rbinom(n, 1, runif(1)),
    rpois(n, 0.3),
    replace(numeric(n), sample(n, 2), 1:2),
    replace(rnorm(n), runif(n) < runif(1), NA),
    sample(c(-Inf, 0, Inf, NaN), n, replace = TRUE),
    rnorm(n) * 10^sample(c(-310, 300), 1),
    as.double(other > 0),
    seq_len(n),
    1 + 1e-15 * sample(3, n, replace = TRUE)
  )
}

awkward_call <- function() {
  n <- sample(c(3, 5, 6, 8, 13, 40, 150), 1)
  first <- rnorm(n)
  genes <- sample(2:6, 1)
  x <- t(replicate(genes, awkward_gene(n, first)))
  rownames(x) <- paste0("g", seq_len(genes))
  sometimes <- function(value) if (runif(1) < 0.25) value
  list(
    x + 0,
    method = sample(c("bayes", "mle"), 1), model = sample(c("flexible", "linear", "linked"), 1),
    screen = runif(1) < 0.3, batch = sometimes(sample(3, n, replace = TRUE)),
    covariates = sometimes(cbind(u = awkward_gene(n, first), v = rnorm(n))),
    time = sometimes(seq_len(n)),
    series = sometimes(sample(2, n, replace = TRUE)), regulators = sometimes("g1"),
    control = cdd_control(bootstrap = 10, draws = 32, match_ties = runif(1) < 0.8)
  )
}

test_that("degenerate data give a sound result or a classed error", {
  fitted <- 0
  for (seed in 1:400) {
    set.seed(seed)
    fit <- tryCatch(
      suppressWarnings(do.call(cdd_network, awkward_call())), copulanet_error = function(error) NULL
    )
    if (is.null(fit)) next
    fitted <- fitted + 1
    edges <- tidy(fit, all = TRUE)
    numbers <- unlist(Filter(is.double, edges))
    shares <- unlist(edges[c("p_value", "q_value", "prob", "p_direction")])
    sound <- c(
      finite = !any(is.nan(numbers) | is.infinite(numbers)),
      shares = all(shares >= 0 & shares <= 1, na.rm = TRUE),
      known = !anyNA(edges[c("score", "sign", "q_value", "selected", "directed")]),
      positive = all(edges$score >= 0) && all(edges$rho2_low >= 0, na.rm = TRUE),
      converged = !any(grepl("not finite", set_aside(fit)$reason))
    )
    expect_equal(names(which(!sound)), character(), info = paste("seed", seed))
  }
  expect_gt(fitted, 200)
})
