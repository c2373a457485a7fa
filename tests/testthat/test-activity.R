unit_scores <- function(x) apply(x, 1, function(gene) qnorm(rank(gene) / (length(gene) + 1)))

test_that("every form of a known network gives the same edges", {
  expected <- list(
    from = c("A", "A", "B"), to = c("x", "y", "z"), sign = c(1L, -1L, 1L), weight = c(1, 1, 1)
  )
  signed <- rbind(A = c(x = 1, y = -1, z = 0), B = c(0, 0, 1))
  forms <- list(
    data.frame(to = expected$to, from = factor(expected$from), sign = c("+", "-", "Activation")),
    data.frame(source = expected$from, confidence = "A", target = expected$to, mor = c(1, -1, 1)),
    data.frame(TF = expected$from, Target = expected$to, weight = c(1, -1, 1)),
    data.frame(V1 = c("B", "A", "A", "B"), V2 = c("z", "y", "x", "x"), V3 = c(1, -1, 1, 0)),
    list("A(+)" = c("x", "A"), "A(-)" = "y", "B(+)" = c("z", "z"), C = character()),
    signed, as.data.frame(signed), Matrix::Matrix(signed, sparse = TRUE)
  )
  for (form in forms) expect_identical(read_known(form, NULL), expected)
  expect_message(turned <- read_known(t(signed), NULL), "columns are the regulators")
  expect_identical(turned, expected)
  expect_identical(read_known(abs(signed), NULL)$sign, integer(3))
  both <- data.frame(from = "A", to = "x", sign = c(1, -1), weight = c(0.5, 2))
  expect_identical(read_known(both, NULL)[c("sign", "weight")], list(sign = 0L, weight = 2))
})

test_that("a known network that cannot be used is refused by its cause", {
  x <- planted_regulons()$x
  refused <- function(known, cause, ...) {
    expect_error(regulator_activity(x, known, ...), cause, class = "copulanet_error")
  }
  refused(NULL, "a known network")
  refused("g001", "a table of edges")
  refused(list("g001"), "names each regulator")
  refused(data.frame(from = "A", to = NA), "a regulator, a target")
  refused(data.frame(from = "A", to = "g001", weight = "high"), "numbers")
  refused(list(A = "A"), "between two genes")
  refused(list(A = c("G001", "G002")), "upper and lower case")
  refused(list(A = "{absent}"), "0 of 1 match")
  refused(list(A = "g001"), "starts at one of", regulators = "B")
  refused(list(A = c("g001", "g002")), "at least 3 targets", min_targets = 3)
})

test_that("a signed activity is the weighted mean of normal scores", {
  x <- planted_regulons()$x
  known <- data.frame(from = "A", to = c("g001", "g002", "g050"), sign = c(1, -1, 1), weight = 3:1)
  activity <- regulator_activity(x, known)
  expect_identical(dimnames(activity), list("A", colnames(x)))
  expect_equal(activity[1, ], drop(unit_scores(x[known$to, ]) %*% c(3, -2, 1)) / 6)
})

test_that("without signs it is the first component, which plays down false targets", {
  planted <- planted_regulons()
  targets <- rownames(planted$x)[c(1:12, 41:70)]
  activity <- regulator_activity(planted$x, list(A = targets))[1, ]
  expect_gt(abs(cor(activity, prcomp(unit_scores(planted$x[targets, ]))$x[, 1])), 0.999)
  expect_gt(cor(activity, planted$active[, "A"]), 0.9)
  # Most targets rise with it, but a transcript that clearly falls has the last word.
  x <- rbind(planted$x, A = rnorm(300) - planted$active[, "A"])
  expect_equal(regulator_activity(x, list(A = targets))[1, ], -activity)
})

test_that("activity is the same from any container, gene order and threads", {
  planted <- planted_regulons()
  x <- pmax(planted$x, 0)
  x[1, 1:5] <- NA
  x[, 7] <- NA
  activity <- function(x, ...) regulator_activity(x, planted$known, depth = FALSE, ...)
  expected <- activity(x, threads = 1)
  expect_identical(which(colSums(is.na(expected)) > 0), c(s007 = 7L))
  expect_identical(activity(x[rev(rownames(x)), ]^2, threads = 2), expected)
  expect_equal(activity(Matrix::Matrix(x, sparse = TRUE)), expected)
  skip_if_not_installed("SingleCellExperiment")
  skip_if_not_installed("HDF5Array")
  on_disk <- HDF5Array::writeHDF5Array(x, withr::local_tempfile(), with.dimnames = TRUE)
  cells <- SingleCellExperiment::SingleCellExperiment(list(logcounts = on_disk))
  SingleCellExperiment::altExp(cells, "regulons") <-
    SummarizedExperiment::SummarizedExperiment(list(activity = activity(cells)))
  expect_equal(SummarizedExperiment::assay(SingleCellExperiment::altExp(cells)), expected)
})

test_that("depth and batch leave no trace in an activity", {
  withr::local_seed(1)
  depth <- exp(rnorm(600, sd = 0.7))
  batch <- rep(1:2, 300)
  counts <- matrix(rpois(600 * 200, rep(depth, each = 200)), 200)
  counts[1:20, batch == 2] <- 2 * counts[1:20, batch == 2]
  rownames(counts) <- paste0("g", 1:200)
  known <- list(A = paste0("g", 1:20))
  expect_gt(cor(regulator_activity(counts, known, depth = FALSE)[1, ], log(depth)), 0.8)
  activity <- regulator_activity(counts, known, batch = batch)[1, ]
  expect_lt(max(abs(cor(activity, cbind(log(depth), batch)))), 0.1)
})

test_that("specificity is the area under the ROC curve of a group against the rest", {
  withr::local_seed(1)
  groups <- c(NA, rep(c("T", "B", "NK"), c(20, 30, 9)))
  activity <- round(rbind(up = groups %in% "B", none = 0) + matrix(rnorm(120), 2), 1)
  activity["up", 2] <- NA
  table <- regulator_specificity(activity, groups)
  expect_identical(table$regulator[table$group == "B"], c("up", "none"))
  for (row in seq_len(nrow(table))) {
    values <- stats::na.omit(data.frame(x = activity[table$regulator[row], ], groups))
    sides <- split(values$x, values$groups != table$group[row])
    test <- wilcox.test(sides[[1]], sides[[2]], exact = FALSE)
    expect_equal(table$specificity[row], unname(test$statistic) / prod(lengths(sides)))
    expect_equal(table$difference[row], (mean(sides[[1]]) - mean(sides[[2]])) / sd(values$x))
    expect_equal(table$n[row], length(sides[[1]]))
  }
  drawn <- plot(table, n = 1)
  expect_setequal(drawn$data$specificity, table$specificity)
  expect_s3_class(ggplot2::ggplot_build(drawn), "ggplot_built")
  expect_error(regulator_specificity(activity, groups[-1]), "60", class = "copulanet_error")
  expect_error(regulator_specificity(activity, rep(1, 60)), "two", class = "copulanet_error")
})
