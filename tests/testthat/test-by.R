test_that("each group is fitted on its own samples and genes, and no warning repeats", {
  table <- example_table()
  table$c[table$dish == "B"] <- 0
  table$a[table$dish == "A"] <- 1
  data <- as_network_data(table, "time", by = "dish", covariates = "dish")
  fit <- function(data, execution) {
    warn_set_aside(data)
    warn_copulanet("The same in every group.", "depth")
    data
  }
  warnings <- capture_warnings(
    groups <- fit_by_group(data, list(), new_execution(1, 1, NULL, NULL), fit)
  )
  expect_length(warnings, 2)
  expect_named(groups, c("A", "B"))
  alone <- as_network_data(table[7:12, -2], "time")
  alone$annotations <- data.frame(dish = factor(table$dish)[7:12])
  expect_identical(groups$B, c(alone, group = "B"))
})

test_that("a group that cannot be fitted is named before any is fitted", {
  data <- as_network_data(example_counts(), by = rep(c("many", "too few"), c(58, 2)))
  expect_refusal(
    fit_by_group(data, list(), new_execution(1, 1, NULL, NULL), function(...) stop("fitted")),
    "In group \"too few\".*at least 3 samples", "copulanet_error_input"
  )
})
