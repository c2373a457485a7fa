# Whole analyses of public data, as a new user would write them.

test_that("the A549 time course runs from a SummarizedExperiment", {
  skip_if_not_installed("SummarizedExperiment")
  withr::local_pdf(NULL)
  table <- read.csv(public_data("a549", "dexamethasone.csv.gz"))
  a549 <- SummarizedExperiment::SummarizedExperiment(t(table[-(1:2)]), colData = table[1:2])
  fit <- granger_network(a549, time = "time_h", series = "replicate")

  expect_output(print(fit), "2,768 genes, 48 samples in 4 series")
  expect_equal(glance(fit)$n_tests, 2768 * 2767)
  expect_silent(print(plot(fit)))
  expect_setequal(plot(fit, "series")$data$time, table$time_h)
})

test_that("the lung cells run from a sparse SingleCellExperiment, static and along pseudotime", {
  skip_if_not_installed("SingleCellExperiment")
  withr::local_pdf(NULL)
  cells <- read.csv(public_data("lung", "monocle_lung_185cells_218genes.csv"), row.names = 1)
  logcounts <- Matrix::Matrix(log1p(t(cells[-(1:2)])), sparse = TRUE)
  lung <- SingleCellExperiment::SingleCellExperiment(
    list(logcounts = logcounts),
    colData = cells[1:2]
  )
  factors <- c("Etv5", "Hopx", "Foxj1")
  expect_warning(
    static <- cdd_network(lung, regulators = factors, batch = "stage", hidden = 0), "Qk"
  )
  course <- bin_pseudotime(lung, "pseudotime")
  expect_warning(dynamic <- granger_network(course, time = "time", series = "series"), "Qk")

  # Markers of the two alveolar cell types, which are a hidden factor unless that is turned off.
  expect_true("Sftpc" %in% regulons(static)$`Etv5(+)`)
  expect_true("Ager" %in% regulons(static)$`Hopx(+)`)
  expect_equal(glance(dynamic)$n_samples, nrow(course))
  expect_silent(print(plot(static, focus = "Etv5")))
  expect_silent(print(plot(dynamic)))
})

test_that("NetSim's 50 subjects run from one long data frame, pooled and one by one", {
  withr::local_pdf(NULL)
  netsim <- read.csv(public_data("netsim", "timeseries.csv.gz"))
  truth <- read.csv(public_data("netsim", "edges.csv"))
  pooled <- granger_network(netsim, time = "t", series = "subject", batch = "subject")
  static <- cdd_network(netsim, time = "t", series = "subject", batch = "subject")
  each <- granger_network(netsim, time = "t", by = "subject")

  scores <- evaluate_network(list(granger = pooled, cdd = static), truth, directed = FALSE)
  expect_gt(min(scores$auroc), 0.9)
  expect_equal(glance(each)$group, as.character(1:50))
  expect_silent(print(plot(each)))
  expect_silent(print(plot(evaluate_network(each, truth), "roc")))
})
