for (class in names(INPUT_CLASSES)) {
  test_engines(paste(class, "input gives the edges of a matrix"), function(engine) {
    counts <- example_counts(n = 150, seed = 2)
    expected <- engine(counts)
    expect_true(links(expected, "g1", "g2"))
    expect_equal(all_edges(engine(as_input_class(counts, class))), all_edges(expected))
  })
}

test_engines("stored zeros among negative values rank as zeros", function(engine) {
  values <- round(example_values())
  expect_equal(all_edges(engine(as_input_class(values, "stored_zeros"))), all_edges(engine(values)))
})

test_engines("an increasing map changes nothing, even when it makes zeros -Inf", function(engine) {
  counts <- example_counts(n = 150)
  expected <- all_edges(engine(log1p(counts)))
  expect_equal(all_edges(engine(log(counts))), expected)
  expect_equal(all_edges(engine(counts^3 - 5)), expected)
  expect_equal(all_edges(engine(counts)), expected)
})

test_engines("20 genes of a sparse 20,000 x 200,000 matrix take little memory", function(engine) {
  withr::local_seed(1)
  rows <- c(sample.int(2e4, 2e5, TRUE), sample.int(20, 2e5, TRUE))
  x <- Matrix::sparseMatrix(
    rows, sample.int(2e5, 4e5, TRUE),
    x = stats::rexp(4e5), dims = c(2e4, 2e5), dimnames = list(paste0("g", 1:2e4), NULL)
  )
  genes <- paste0("g", 1:20)
  # The dense matrix would take 32 GB.
  expect_lt(peak_bytes(fit <- engine(x, regulators = genes, targets = genes)), 1e9)
  expect_identical(dimnames(as.matrix(fit)), list(genes, genes))
})

test_engines("50,000 genes with 2 regulators need no square matrix", function(engine) {
  values <- example_values(5e4, n = 60)
  # One target follows at once, for CDD, and one at lag 1, for Granger.
  values[49998:49999, ] <- 0.2 * values[49998:49999, ] +
    rbind(values[5e4, ], c(0, values[5e4, -60]))
  expect_lt(peak_bytes(fit <- engine(values, regulators = c("g3", "g50000"))), 1e9)
  scores <- as.matrix(fit)
  expect_identical(dim(scores), c(2L, 50000L))
  expect_match(names(which.max(scores["g50000", ])), "^g4999[89]$")
})

test_engines("thousands of all-zero genes are one count, and change nothing", function(engine) {
  values <- example_values()
  padded <- rbind(values, matrix(0, 5000, 150, dimnames = list(paste0("z", 1:5000), NULL)))
  warnings <- capture_warnings(fit <- engine(padded))
  expect_length(warnings, 1)
  expect_match(warnings, "5,000")
  expect_identical(all_edges(fit), all_edges(engine(values)))
})

test_engines("degenerate genes are flagged and the rest is fitted", function(engine) {
  values <- example_values()
  values <- rbind(values, flat = 1, once = c(1, rep(0, 149)), twin = values["g4", ])
  expect_warning(fit <- engine(values), class = "copulanet_warning_set_aside")
  expect_true(all(c("flat", "once", "twin", "g4") %in% set_aside(fit)$gene))
  expect_true(links(fit, "g1", "g2"))
  expect_false(any(is.nan(unlist(Filter(is.double, all_edges(fit))))))
})

test_engines("missing values are counted, and cost only their own gene", function(engine) {
  values <- example_values()
  complete <- all_edges(engine(values, regulators = "g1", targets = "g2"))
  values["g5", seq(1, 150, by = 5)] <- c(NA, NaN)
  fit <- engine(values)
  expect_output(print(fit), "30 values are missing")
  expect_equal(log(tidy(fit)$p_value[1]), log(complete$p_value), tolerance = 0.1)
})

test_engines("faulty tables stop the call and name the cause", function(engine) {
  values <- example_values()
  table <- as.data.frame(t(values))
  expect_refusal(engine(t(values)), "features")
  expect_refusal(engine(cbind(table, pseudotime = 1:150)), "\"pseudotime\"")
  expect_refusal(engine(cbind(table, condition = 1:2)), "\"condition\"")
  expect_refusal(engine(cbind(table, g7 = c("1,5", "2,5"))), "\"1,5\"")
  expect_refusal(engine(values[c(1, 1, 2), ]), "\"g1\".*make.unique")
  expect_refusal(engine(values, regulators = c("G1", "g2")), "1 of 2.*case")
  error <- expect_error(engine(t(values)))
  expect_match(as.character(conditionCall(error)[[1]]), "_network$")
})

test_engines("text times in shuffled rows give the same network", function(engine) {
  table <- data.frame(time = 1:150, t(example_values()))
  shuffled <- withr::with_seed(1, table[sample(150), ])
  shuffled$time <- factor(paste0(shuffled$time, "h"))
  expect_identical(
    all_edges(engine(shuffled, time = "time")), all_edges(engine(table, time = "time"))
  )
})

test_engines("`by` gives the fits of the groups alone", function(engine) {
  table <- data.frame(condition = rep(c("wt", "ko"), each = 75), t(example_values()))
  table$g1[table$condition == "ko"] <- 0
  prior <- data.frame(from = c("g1", "g3"), to = c("g3", "g4"), weight = 0)
  expect_warning(fits <- engine(table, by = "condition", prior = prior), "g1")
  expect_named(fits, c("ko", "wt"))
  for (group in names(fits)) {
    alone <- suppressWarnings(engine(table[table$condition == group, -1], prior = prior))
    expect_identical(all_edges(fits[[group]]), all_edges(alone))
  }
})
