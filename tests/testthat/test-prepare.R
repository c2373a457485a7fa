test_that("scores are those of rank() and scale() within batches, dense or sparse", {
  values <- cbind(c(3, 1, 1, NA, -Inf, 3, 3, 0, 2), c(0, 0, 0, 0, Inf, NaN, -1, 5, 0))
  batch <- c(1, 1, 2, 1, 1, 2, 2, 1, 2)
  oracles <- list(
    normal = function(x) qnorm(rank(x, "keep") / (sum(!is.na(x)) + 1)),
    none = function(x) c(scale(x)) / sqrt(1 - 1 / sum(!is.na(x)))
  )
  for (margins in names(oracles)) {
    if (margins == "none") values[is.infinite(values)] <- 7
    dense <- gene_scores(values, margins, batch, 2)$values
    expect_equal(dense, apply(values, 2, function(x) ave(x, batch, FUN = oracles[[margins]])))
    sparse <- gene_scores(as_general_sparse(values), margins, batch)
    expect_s4_class(sparse$values, "dgCMatrix")
    expect_identical(unname(dense_scores(sparse, 1:2)), dense)
  }
})

test_engines("sparse input is never made dense as a whole", function(engine) {
  skip_on_cran()
  skip_if_not(capabilities("profmem"))
  withr::local_seed(1)
  values <- Matrix::rsparsematrix(3000, 2000, 0.01, dimnames = list(paste0("g", 1:3000), NULL))
  log <- withr::local_tempfile()
  # A dense copy takes 48 MB.
  utils::Rprofmem(log, threshold = 2e7)
  fit <- engine(values, regulators = 1:2)
  utils::Rprofmem(NULL)
  expect_equal(grep("^[0-9]", readLines(log), value = TRUE), character())
  expect_lt(object.size(fit), 5e6)
})
