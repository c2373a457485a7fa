noise_genes <- function(n, n_genes) {
  matrix(rnorm(n * n_genes), n_genes, dimnames = list(sprintf("g%03d", seq_len(n_genes)), NULL))
}

test_that("many weak effects make a hub although no edge is selected", {
  withr::local_seed(3)
  x <- noise_genes(100, 150)
  x[51:150, ] <- x[51:150, ] + 0.16 * rep(x[7, ], each = 100)
  lagged <- noise_genes(100, 150)
  lagged[51:150, -1] <- lagged[51:150, -1] + 0.16 * rep(lagged[7, -100], each = 100)
  fits <- list(
    cdd_network(x, regulators = 1:30, fdr = 0.001, seed = 1),
    granger_network(lagged, regulators = 1:30, lags = 1, fdr = 0.001)
  )
  for (fit in fits) {
    table <- hubs(fit)
    expect_equal(nrow(tidy(fit)), 0)
    expect_setequal(table$gene, fit$regulators)
    expect_identical(table$gene[table$q_value <= 0.05], "g007")
    expect_identical(table$gene[1], "g007")
  }
})

test_that("the test holds its level when the targets form a module", {
  withr::local_seed(1)
  x <- noise_genes(80, 460)
  x[401:430, ] <- x[401:430, ] + 3 * rep(rnorm(80), each = 30)
  fit <- cdd_network(x, regulators = 1:400, targets = 401:460, hidden = 0, fdr = 1e-4, seed = 1)
  tests <- hub_tests(fit)
  # Bounds that 400 exact tests pass 998 times in 1,000.
  expect_lte(sum(tests$p_value <= 0.05), 33)
  expect_lte(sum(tests$p_value <= 0.001), 3)
  unaware <- truncated_product_tail(tests$evidence * 3, 60, 1)
  expect_gt(sum(unaware <= 0.001), 3)
})

test_that("the gamma tail is no lighter than that of independent terms", {
  # Of k terms that are not 0, the sum is a gamma with shape k.
  exact <- function(sum, n) sum(dbinom(1:n, n, 0.05) * pgamma(sum, 1:n, lower.tail = FALSE))
  for (case in list(c(5, 3), c(15, 100), c(85, 1000))) {
    ratio <- truncated_product_tail(case[1], case[2], 1) / exact(case[1], case[2])
    expect_true(ratio > 1 && ratio < 6)
  }
})

test_that("an empty network says why it has no regulons, and gives the top of its ranking", {
  withr::local_seed(1)
  fit <- cdd_network(noise_genes(60, 12), regulators = 1:3, fdr = 0.001, seed = 1)
  expect_message(none <- regulons(fit), "No edge is selected.*top")
  expect_length(none, 0)
  expect_message(link_list(fit), "No edge is selected.*top")
  scores <- as.matrix(fit)
  expect_equal(link_list(fit, top = 5)$weight, sort(scores, decreasing = TRUE)[1:5])
  best <- regulons(fit, top = 4, signed = FALSE)
  expect_identical(best$g002, names(sort(scores["g002", ], decreasing = TRUE))[1:4])
  expect_message(regulons(fit, top = 4, signed = FALSE, min_targets = 5), "largest has 4")
})

test_that("CDD's stability is the share of half-samples that select a pair", {
  withr::local_seed(1)
  x <- noise_genes(120, 8)
  x[2, ] <- x[2, ] + 2 * x[1, ]
  x[4, ] <- x[4, ] + 0.4 * x[3, ]
  fit <- cdd_network(x, control = cdd_control(stability = 10), seed = 1)
  pair <- function(edges) paste(pmin(edges$from, edges$to), pmax(edges$from, edges$to))
  selected <- lapply(half_samples(1:120, 10, 1), function(rows) {
    pair(tidy(cdd_network(x[, rows], seed = 1)))
  })
  edges <- tidy(fit, all = TRUE)
  expect_equal(edges$frequency, tabulate(match(unlist(selected), pair(edges)), 28) / 10)
  expect_equal(edges$frequency[1], 1)
  expect_true(any(edges$frequency > 0 & edges$frequency < 1))
})
