for (class in names(INPUT_CLASSES)) {
  test_that(paste(class, "input gives the same values and depth as a matrix"), {
    counts <- example_counts()
    data <- as_network_data(
      as_input_class(counts, class),
      regulators = "g4", targets = c("g2", "g1")
    )
    expect_identical(as.matrix(data$values), `rownames<-`(t(counts[c(1, 2, 4), ]), NULL))
    expect_identical(data[c("regulators", "targets")], list(regulators = 3L, targets = 1:2))
    expect_equal(data$depth, unname(colSums(counts)))
  })
}

test_that("sparse and on-disk input stays sparse, without stored zeros", {
  counts <- example_counts()
  for (class in c("stored_zeros", "dgTMatrix", "HDF5Matrix", "SingleCellExperiment")) {
    values <- as_network_data(as_input_class(counts, class))$values
    expect_s4_class(values, "dgCMatrix")
    expect_length(values@x, sum(counts != 0))
  }
})

test_that("values that are not counts have no depth", {
  expect_null(as_network_data(log1p(example_counts()))$depth)
  expect_null(as_network_data(example_counts() - 1)$depth)
})

test_that("the design is read from an object's sample metadata", {
  skip_if_not_installed("SummarizedExperiment")
  skip_if_not_installed("SeuratObject")
  counts <- example_counts(n = 12)
  design <- data.frame(example_table()[c("time", "dish")], row.names = colnames(counts))
  objects <- list(
    SummarizedExperiment::SummarizedExperiment(counts, colData = design),
    Biobase::ExpressionSet(counts, Biobase::AnnotatedDataFrame(design)),
    SeuratObject::CreateSeuratObject(as_general_sparse(counts), meta.data = design)
  )
  for (object in objects) {
    data <- as_network_data(object, time = "time", series = "dish", covariates = "dish")
    expect_identical(data$time, design$time)
    expect_identical(data$series, factor(design$dish))
    expect_identical(data$covariates, cbind(dishB = rep(c(0, 1), each = 6)))
    expect_refusal(as_network_data(object), "Column \"time\" says otherwise")
    expect_refusal(as_network_data(object, time = "Time"), "upper and lower case")
  }
})

test_that("logcounts are preferred, and the choice is announced", {
  skip_if_not_installed("SummarizedExperiment")
  counts <- example_counts()
  both <- SummarizedExperiment::SummarizedExperiment(
    list(counts = counts, logcounts = log1p(counts))
  )
  expect_message(data <- as_network_data(both), "Using assay \"logcounts\"")
  expect_identical(data$values, as_network_data(log1p(counts))$values)
  expect_identical(as_network_data(both, assay = "counts"), as_network_data(counts))
  expect_refusal(as_network_data(both, assay = "tpm"), "\"counts\", \"logcounts\"")
  expect_refusal(as_network_data(counts, assay = "counts"), "needs an object with assays")
})

test_that("a ts carries its times", {
  values <- t(example_counts())
  data <- as_network_data(stats::ts(values, start = 10, deltat = 2))
  expect_identical(data$time, seq(10, by = 2, length.out = 60))
  expect_identical(data$values, `rownames<-`(values, NULL))
})

test_that("a longitudinal object carries its times and replicates", {
  skip_if_not_installed("longitudinal")
  tcell <- get(
    utils::data("tcell", package = "longitudinal", envir = environment()) |> paste0(".34")
  )
  data <- as_network_data(tcell)
  expect_identical(data$time, rep(c(0, 2, 4, 6, 8, 18, 24, 32, 48, 72), 34))
  expect_identical(data$values[[12, "RB1"]], unclass(tcell)[["2-2", "RB1"]])
  averaged <- as_network_data(tcell, replicates = "average")
  expect_equal(averaged$values[[1, "RB1"]], mean(unclass(tcell)[1:34, "RB1"]))
})

test_that("the elements of a list or array are series, matched by gene name", {
  counts <- example_counts(n = 12)
  expected <- as_network_data(counts, time = rep(1:6, 2), series = rep(c("A", "B"), each = 6))
  pieces <- list(A = counts[, 1:6], B = data.frame(t(counts[5:1, 7:12]), row.names = NULL))
  expect_identical(as_network_data(pieces, time = 1:6), expected)
  expect_identical(as_network_data(pieces, time = list(1:6, 1:6)), expected)
  cube <- array(counts, c(5, 6, 2), list(rownames(counts), NULL, c("A", "B")))
  expect_identical(as_network_data(cube, time = 1:6), expected)
  expect_identical(as_network_data(cube, batch = "series")$batch, expected$series)
  expect_identical(levels(as_network_data(cube, by = c("wt", "ko"))$by), c("ko", "wt"))

  pieces$A <- as_general_sparse(pieces$A)
  expect_identical(as.matrix(as_network_data(pieces)$values), expected$values)
  pieces$B$g3 <- NULL
  expect_identical(as_network_data(pieces)$set_aside, gene_reasons("g3", "not in every series"))
  pieces$B <- "text"
  expect_refusal(as_network_data(pieces), "In series \"B\"")
})

test_that("anything else is refused by its class", {
  for (x in list(
    NULL, 1:10, "counts.csv", list(), matrix("1", 3, 3), data.frame(), mean, array(1, rep(2, 4))
  )) {
    expect_error(as_network_data(x), class = "copulanet_error_input")
  }
})

test_that("20 genes of a sparse 20,000 x 200,000 matrix are read without the rest", {
  withr::local_seed(1)
  stored <- 5e5
  x <- Matrix::sparseMatrix(
    sample.int(2e4, stored, TRUE), sample.int(2e5, stored, TRUE),
    x = 1, dims = c(2e4, 2e5), dimnames = list(paste0("g", 1:2e4), NULL)
  )
  genes <- paste0("g", 1:20)
  data <- as_network_data(x, regulators = genes, targets = genes, ordered = FALSE)
  expect_identical(data$values, Matrix::t(x[genes, ]))
  expect_identical(data$depth, pmax(Matrix::colSums(x), 1))
})

test_that("a gene is kept when a column of metadata has its name", {
  skip_if_not_installed("SummarizedExperiment")
  counts <- example_counts()
  x <- SummarizedExperiment::SummarizedExperiment(counts, colData = data.frame(g2 = rep(1:2, 30)))
  expect_identical(as_network_data(x, batch = "g2"), as_network_data(counts, batch = rep(1:2, 30)))
})
