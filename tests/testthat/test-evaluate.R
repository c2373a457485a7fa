square <- function(values, genes = letters[seq_len(sqrt(length(values)))]) {
  matrix(values, length(genes), dimnames = list(genes, genes))
}

test_that("areas match their definitions, with ties, zeros and negative scores", {
  withr::local_seed(1)
  for (directed in rep(c(TRUE, FALSE), 10)) {
    scores <- square(round(rnorm(64), sample(0:2, 1)))
    truth <- square(runif(64) < 0.25)
    result <- evaluate_network(scores, truth, directed = directed)
    candidate <- if (directed) row(scores) != col(scores) else upper.tri(scores)
    score <- (if (directed) scores else pmax(scores, t(scores)))[candidate]
    true <- (if (directed) truth else truth | t(truth))[candidate]
    wins <- wilcox.test(score[true], score[!true], exact = FALSE)$statistic[[1]]
    expect_equal(result$auroc, wins / (sum(true) * sum(!true)))
    precisions <- vapply(score[true], function(cut) mean(true[score >= cut]), 1)
    expect_equal(result$average_precision, mean(precisions))
    expect_equal(result$early_precision, mean(ave(true + 0, score)[order(-score)][1:sum(true)]))
    expect_equal(result$chance_precision, mean(true))
  }
})

test_that("scores that all tie are at chance", {
  result <- evaluate_network(square(rep(1, 16)), data.frame(from = "a", to = c("b", "c")))
  expect_equal(c(result$auroc, result$average_precision, result$early_precision), c(6, 2, 2) / 12)
})

test_that("selected edges are counted, and a pair without an arrow counts both ways", {
  truth <- data.frame(from = c("a", "a", "d"), to = c("b", "c", "a"))
  result <- evaluate_network(toy_cdd(), truth)
  expect_equal(unlist(result[1:4]), c(precision = 2 / 4, recall = 2 / 3, fdr = 2 / 4, f1 = 4 / 7))
  expect_equal(result$auroc, evaluate_network(as.matrix(toy_cdd()), truth)$auroc)
  expect_equal(evaluate_network(toy_cdd(), truth, directed = FALSE)$precision, 1)
  empty <- toy_network(data.frame(from = "a", to = "b", score = 1, selected = FALSE), letters[1:4])
  expect_equal(unlist(evaluate_network(empty, truth)[1:4], use.names = FALSE), c(NA, 0, 0, 0))
})

test_that("a reference gives the same result however it is held", {
  clean <- data.frame(from = c("a", "b"), to = c("b", "c"))
  adjacency <- square(rep(0, 16))
  adjacency[cbind(clean$from, clean$to)] <- c(1, -1)
  references <- list(
    adjacency, Matrix::Matrix(adjacency, sparse = TRUE), as.data.frame(adjacency), as.matrix(clean),
    data.frame(V1 = c("a", "b", "c"), V2 = c("b", "c", "d"), V3 = c(1, 1, 0)),
    data.frame(Gene1 = clean$from, Gene2 = clean$to, Type = c("+", "-"), stringsAsFactors = TRUE),
    data.frame(X = 0:1, target = clean$to, regulator = clean$from),
    rbind(clean, clean, data.frame(from = "a", to = "a"))
  )
  expected <- evaluate_network(toy_cdd(), clean)
  for (truth in references) expect_equal(evaluate_network(toy_cdd(), truth), expected)
  wider <- evaluate_network(toy_cdd(), rbind(clean, data.frame(from = "z", to = c("a", "y"))))
  expect_equal(c(wider$n_outside, wider$auroc), c(2, expected$auroc))
})

test_that("a reference that cannot be meant is refused", {
  fit <- toy_cdd()
  expect_error(evaluate_network(fit, data.frame(from = "A", to = "B")), "Its genes: .A., .B.")
  expect_error(evaluate_network(fit, data.frame(a = "a", b = "c", X1 = 1)), "header = FALSE")
  expect_error(evaluate_network(fit, data.frame(from = "a", to = NA)), "missing")
  expect_error(evaluate_network(fit, diag(4)), "must name", class = "copulanet_error")
  expect_error(evaluate_network(list(fit, fit), square(1:16)), "name of its own")
  expect_error(evaluate_network("fit", square(1:16)), class = "copulanet_error_argument")
})

test_that("50,000 genes with few kept edges neither overflow nor go dense", {
  genes <- paste0("g", 1:50000)
  edges <- data.frame(from = genes[50000:49999], to = genes[49998], score = 2:1)
  fit <- toy_network(edges, genes, complete = FALSE)
  result <- evaluate_network(fit, data.frame(from = genes[c(50000, 1)], to = genes[49998]))
  expect_equal(result$n_candidates, 50000 * 49999)
  expect_equal(c(result$recall, result$auroc), c(0.5, 0.75), tolerance = 1e-8)
  expect_s4_class(as.matrix(fit), "dgCMatrix")
  expect_equal(as.matrix(fit)["g50000", "g49998"], 2)
})
