# One quick member of each kind in bench/false-edges-series.R. Each must fake edges once its
# safeguard is off, so that no case passes for want of a nuisance.

fit_case <- function(case, seed, planted = FALSE, ...) {
  made <- withr::with_seed(seed, case(planted, nuisance = TRUE))
  fit <- suppressMessages(do.call(granger_network, c(made$args, list(...), threads = 1)))
  keys <- paste(tidy(fit)$from, tidy(fit)$to)
  true <- paste(made$truth$from, made$truth$to)
  list(fit = fit, false = sum(!keys %in% true), found = mean(true %in% keys))
}

unguarded <- list(
  trend = "none", hidden = 0, depth = FALSE,
  control = granger_control(levels = FALSE, same_time = FALSE)
)

quick_cases <- list(
  "the shared time course" = series_case(shared_course(6), 20, 10, 30, effect = 0.5),
  "2 groups of like series" = series_case(shared_course(6, 0:1), 20, 10, 30, effect = 0.5),
  "1 hidden factor" = series_case(sample_offset(1), 20, 400, effect = 0.4, own = 0.7),
  "1 hidden factor" = series_case(hidden_drivers(0.6), 20, 600, effect = 0.4, own = 0.3),
  "10 batches and 1 hidden factor" =
    series_case(global_signal(1), 10, 100, 10, effect = 0.4, own = 0.3, args = as_batches),
  "the season" = series_case(season(1, 12), 6, 480, effect = 0.4, own = 0),
  "a cycle of length 12" = series_case(season(1, 12, FALSE), 6, 480, effect = 0.4, own = 0),
  "each series' own level" = series_case(series_levels(1.5), 4, 40, 30, effect = 0.4, own = 0),
  "depth" = series_case(varying_depth(0.7, 50), 20, 400, effect = 0.6, own = 0.7),
  "move together" =
    series_case(correlated(1, 5, with_noise(1.4)), 10, 2000, effect = 0.15, own = c(0.7, 0.9)),
  "move together" =
    series_case(correlated(1, 5), 10, 8, 500, effect = 0.5, own = c(0.1, 0.9), args = as_batches),
  "move together" = series_case(
    correlated(2, 5, band_pass(0.8)), 10, 156, 10,
    effect = 1, own = 0, args = as_batches
  )
)

test_that("each nuisance fakes edges, which the plain call drops, and print() names it", {
  n_false <- 0
  for (k in seq_along(quick_cases)) {
    said <- names(quick_cases)[k]
    faked <- do.call(fit_case, c(list(quick_cases[[k]], k), unguarded))
    expect_gt(faked$false, 2, label = said)
    runs <- lapply(k + c(0, 100), fit_case, case = quick_cases[[k]])
    expect_match(paste(runs[[1]]$fit$notes, collapse = " "), said, fixed = TRUE)
    false <- vapply(runs, `[[`, 0, "false")
    expect_lte(max(false), 2, label = said)
    n_false <- n_false + sum(false > 0)
  }
  # At 5% a run, more than 4 of 24 has a chance of 0.006.
  expect_lte(n_false, 4)
})

test_that("true edges are found beside each nuisance", {
  runs <- Map(fit_case, quick_cases, seq_along(quick_cases), planted = TRUE)
  found <- vapply(runs, `[[`, 0, "found")
  expect_gte(min(found), 0.5)
  expect_gte(mean(found), 0.9)
  n_false <- sum(vapply(runs, `[[`, 0, "false"))
  n_true <- sum(vapply(runs, function(run) nrow(tidy(run$fit)), 0)) - n_false
  # Twice the share that the benchmark allows, as there are only about 40 edges.
  expect_lte(n_false / (n_false + n_true), 0.2)
})

test_that("a second cycle, and series that respond more than others, fake no edges", {
  cases <- list(
    "length 7.*length 2[34]|length 2[34].*length 7" =
      series_case(season(1, c(7, 24), FALSE), 8, 300, own = 0),
    "how strongly each series responds" = series_case(uneven_course(8), 40, 15, 12, own = 0)
  )
  for (said in names(cases)) {
    expect_gt(do.call(fit_case, c(list(cases[[said]], 1), unguarded))$false, 2)
    run <- fit_case(cases[[said]], 1)
    expect_match(run$fit$notes, said, all = FALSE)
    expect_lte(run$false, 1)
  }
})

test_that("a cycle that no gene shows alone is found in them together, and none in noise", {
  withr::local_seed(1)
  waves <- function() 0.6 * sin(outer(2 * pi * seq_len(48) / 16, stats::runif(20, 0, 6), `+`))
  frequency <- function(x) shared_frequency(x, x)
  expect_equal(frequency(waves() + white(48, 20)), 1 / 16, tolerance = 0.1)
  found <- replicate(50, length(frequency(white(48, 20) + stats::rnorm(48))))
  expect_lte(sum(found), 2)
  filtered <- fit_case(series_case(list(observe = band_pass(2.5)), 30, 156, own = 0), 1, lags = 5)
  expect_no_match(filtered$fit$notes, "cycle")
})

test_that("the largest eigenvalue is that of eigen()", {
  x <- withr::with_seed(1, white(200, 3) %*% white(3, 80) + white(200, 80))
  expect_equal(largest_eigenvalue_cpp(stats::cor(x)), eigen(stats::cor(x))$values[1])
})

test_that("a measured hub is not taken for a hidden factor, and an unmeasured one is", {
  made <- withr::with_seed(1, series_case(list(), 30, 200, effect = 0.5, hub = 0.6)(TRUE, FALSE))
  fit <- granger_network(made$args$x)
  expect_identical(fit$model$frame$n_hidden, 0L)
  expect_setequal(tidy(fit)$to[tidy(fit)$from == "g1"], made$truth$to)
  expect_identical(granger_network(made$args$x[-1])$model$frame$n_hidden, 1L)
  beside <- fit_case(series_case(hidden_drivers(0.6), 30, 300, effect = 0.5, hub = 0.5), 1, TRUE)
  expect_identical(beside$found, 1)
  expect_lte(beside$false, 2)
})

test_that("`hidden` takes a number, within what the data can hold", {
  x <- withr::with_seed(1, as.data.frame(white(100, 9)))
  expect_match(granger_network(x, hidden = 2)$notes, "2 hidden factors", all = FALSE)
  expect_error(granger_network(x, hidden = 4), "at most 3", class = "copulanet_error")
  expect_error(granger_network(x, hidden = "all"), "hidden", class = "copulanet_error")
  expect_error(granger_control(season = -1), "season", class = "copulanet_error")
})

test_that("ranks that coincide in short monotone series are no evidence", {
  time <- rep(1:10, 3)
  x <- withr::with_seed(1, t(courses(time, 1000, 2) + white(30, 1000, 0.15)))
  rownames(x) <- paste0("g", 1:1000)
  expect_warning(
    fit <- suppressMessages(granger_network(x, time, replicates = "average", regulators = 1:100)),
    class = "copulanet_warning_set_aside"
  )
  expect_gt(min(fit$edges$p_value), 1e-6)
})

test_that("conditions are recovered from the courses, and alike series are not split", {
  time <- rep(1:10, 12)
  series <- rep(1:12, each = 10)
  withr::local_seed(1)
  values <- own_courses(5, 3)$add(white(120, 50), time, series)
  expect_identical(series_conditions(values, time, series), (series - 1L) %% 3L + 1L)
  n_found <- replicate(40, {
    alike <- hidden_drivers(1)$add(remembered(white(120, 20), 0.8), time, series)
    max(series_conditions(alike, time, series))
  })
  expect_lte(sum(n_found > 1), 1)
})

test_that("Wilks' lambda is tested as by manova(), and group means only beyond coarser ones", {
  withr::local_seed(1)
  x <- white(30, 3) + rep(0:2, 10)
  group <- factor(rep(1:3, 10))
  oracle <- summary(stats::manova(x ~ group), test = "Wilks")$stats[1, ]
  expect_equal(exp(wilks_log_p(oracle[["Wilks"]], dim(x), 3)), oracle[["Pr(>F)"]])
  expect_true(has_group_means(x, group))
  expect_false(has_group_means(x, group, within = group))
  expect_false(has_group_means(x, rep(1:3, each = 10)))
})

test_that("crossed intercepts leave the residuals of lm()", {
  case <- series_case(shared_course(6), 8, 10, 20)
  made <- withr::with_seed(1, case(FALSE, TRUE))$args
  frame <- do.call(granger_network, c(made, list(batch = made$series, trend = "time")))$model$frame
  y <- lagged(frame$scores$values, frame, 0)
  rows <- data.frame(time = factor(frame$time), series = frame$series)[frame$samples, ]
  oracle <- stats::resid(stats::lm(y ~ time + series, rows))
  frame$scale[] <- 1
  expect_equal(adjusted_cpp(frame, y, 1L), oracle, ignore_attr = TRUE)
})

test_that("the lead is the asymmetry of the lagged covariance, with a standard error that holds", {
  withr::local_seed(1)
  case <- series_case(correlated(1, 100, with_noise(1)), 200, 500, own = 0.8)
  x <- case(FALSE, TRUE)$args$x
  frame <- granger_network(x, regulators = 1:2, trend = "none", hidden = 0)$model$frame
  frame$scale[] <- 1
  pairs <- same_time_pairs(frame, names(x)[1:100], names(x)[101:200], 1)
  scores <- lagged(frame$scores$values, frame, 0)
  asymmetry <- vapply(1:100, function(k) {
    lagged <- stats::ccf(scores[, k], scores[, k + 100], 1, plot = FALSE)$acf
    lagged[1] - lagged[3]
  }, 0)
  expect_gt(stats::cor(pairs$lead, asymmetry), 0.99)
  expect_gt(min(pairs$correlation), 0.05)
  # The spread of 100 standard normal numbers has a standard error of 0.07.
  expect_equal(stats::sd((pairs$lead - pairs$by_memory) / pairs$std_error), 0.9, tolerance = 0.25)
})

test_that("a lead is shared out among the pairs that show none", {
  edges <- list(p_value = c(1e-6, 1e-6, 0.01), p_lead = c(0, 0.02, 0.02))
  p_values <- function(n_doubtful) {
    with_leads(list(edges = edges, by_target = list(n_doubtful = n_doubtful)), 1000)$edges$p_value
  }
  expect_equal(p_values(c(0, 0)), c(1e-6, 0.02 * 2 / 1000, 0.01))
  expect_equal(p_values(c(40, 9)), c(1e-6, 0.02 * 100 / 1000, 0.01))
  expect_equal(p_values(c(400, 400)), c(1e-6, 0.02, 0.02))
})

test_that("true edges between genes that also move together keep most of their power", {
  along_edges <- function(values, ...) {
    values[, 2 * 1:10] <- values[, 2 * 1:10] + 0.4 * values[, 2 * 1:10 - 1]
    values
  }
  case <- series_case(list(shock = along_edges), 40, 300, effect = 0.33)
  found <- function(...) sum(vapply(1:3, function(seed) fit_case(case, seed, TRUE, ...)$found, 0))
  unchecked <- found(hidden = 0, control = granger_control(same_time = FALSE))
  expect_gt(unchecked, 1.5)
  expect_gte(found(hidden = 0), 0.8 * unchecked)
})

test_that("the paper's rule takes no safeguard", {
  made <- withr::with_seed(1, quick_cases[[3]](TRUE, TRUE))$args
  paper <- c(made, margins = "winsor", trend = "none", select = "aic")
  plain <- do.call(granger_network, paper)
  expect_identical(do.call(granger_network, c(paper, unguarded[-1]))$edges, plain$edges)
  expect_false(any(grepl("Adjusted|together", plain$notes)))
})

test_that("lags = \"auto\" is not led by false edges, and says when it reached its cap", {
  filtered <- fit_case(quick_cases[[12]], 1, lags = "auto")
  expect_identical(filtered$false, 0L)
  expect_identical(filtered$fit$model$lag_table$p_edges < 0.01, logical(5))
  expect_match(filtered$fit$notes, "reached its cap of 5.*max_lags", all = FALSE)
  x <- withr::with_seed(1, white(400, 5))
  x[-(1:3), 2] <- x[-(1:3), 2] + 0.3 * x[1:397, 1] + 0.6 * x[3:399, 1]
  fit <- granger_network(as.data.frame(x), lags = "auto")
  expect_identical(fit$settings$lags, 3L)
  expect_false(any(grepl("cap", fit$notes)))
})

test_that("parents that a filter lets in by chance do not sharpen the other tests", {
  case <- series_case(list(observe = band_pass(2.5)), 50, 156, own = 0)
  p <- unlist(lapply(1:3, function(seed) fit_case(case, seed, hidden = 0)$fit$edges$p_value))
  expect_lt(mean(p < 0.001), 0.002)
})
