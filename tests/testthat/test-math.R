test_that("the matrix product matches crossprod() at every edge of a tile", {
  withr::local_seed(1)
  for (shape in list(c(1, 1, 1), c(7, 13, 5), c(257, 25, 97), c(600, 49, 9))) {
    a <- matrix(rnorm(shape[1] * shape[2]), shape[1])
    b <- matrix(rnorm(shape[1] * shape[3]), shape[1])
    for_each_isa(function() {
      expect_equal(crossprod_cpp(a, b, 2), crossprod(a, b), tolerance = 1e-12)
    })
  }
})

test_that("an entry of the product does not depend on the other columns", {
  withr::local_seed(2)
  a <- matrix(rnorm(300 * 30), 300)
  expect_identical(crossprod_cpp(a[, 26:30], a[, 2:4], 1), crossprod_cpp(a, a, 2)[26:30, 2:4])
})
