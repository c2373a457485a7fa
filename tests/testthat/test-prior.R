weights_of <- function(prior, ...) {
  prior_weights(prior, as_network_data(example_counts(), ...), NULL)
}

test_that("a matrix and an edge table give the same weights, by gene name", {
  expected <- data.frame(from = c(1L, 3L), to = c(2L, 1L), weight = c(0, 2.5))
  table <- data.frame(
    weight = c(2.5, 0, 0, 1, 9, 9), from = c("g3", "g1", "g1", "g2", "g4", "other"),
    to = c("g1", "g2", "g2", "g3", "g4", "g1")
  )
  weights <- matrix(1, 3, 3, dimnames = list(c("g3", "g1", "other"), c("g2", "g1", "g5")))
  weights[cbind(c("g1", "g3", "g1"), c("g2", "g1", "g1"))] <- c(0, 2.5, NA)
  expect_identical(weights_of(table), expected)
  expect_identical(
    weights_of(stats::setNames(table[c(2, 3, 1)], c("tf", "gene", "score"))), expected
  )
  expect_identical(weights_of(weights), expected)
  expect_identical(weights_of(as_general_sparse(weights)), expected)
  expect_identical(weights_of(table, regulators = "g1"), expected[1, ])
  expect_identical(weights_of(table[0, ]), expected[0, ])
  expect_null(weights_of(NULL))
})

test_that("a prior that cannot be meant is refused", {
  edge <- function(from = "g1", to = "g2", weight = 2) data.frame(from, to, weight)
  expect_refusal(weights_of(edge(weight = -1)), "at least 0")
  expect_refusal(weights_of(edge(weight = NA)), "at least 0")
  expect_refusal(weights_of(edge(weight = "+")), "at least 0")
  expect_refusal(weights_of(edge(weight = 2:3)), "several to \"g1 -> g2\"")
  expect_refusal(weights_of(edge()[1:2]), "weight")
  expect_refusal(weights_of(edge("G1", "G2")), "upper and lower case")
  expect_refusal(weights_of(edge(), regulators = "g2"), "from the regulators")
  expect_refusal(weights_of(diag(5)), "row and column names")
})

test_that("a matrix of genes x regulators is turned, or refused where nothing tells", {
  weights <- matrix(1, 5, 2, dimnames = list(paste0("g", 1:5), c("g1", "g2")))
  weights[c("g2", "g5"), "g1"] <- c(3, 4)
  expect_message(turned <- weights_of(weights, regulators = c("g1", "g2")), "turned")
  expect_identical(turned, data.frame(from = 1L, to = c(2L, 5L), weight = c(3, 4)))
  expect_identical(weights_of(weights, targets = c("g1", "g2"))$from, c(2L, 5L))
  expect_refusal(weights_of(weights), "t\\(prior\\)")
})

test_that("a prior of ones is refused", {
  expect_refusal(weights_of(data.frame(from = "g1", to = "g2", weight = 1)), "`known`")
  expect_refusal(weights_of(matrix(1, 1, 2, dimnames = list("g1", c("g2", "g3")))), "`known`")
})

test_engines("print() says what a prior did", function(engine) {
  prior <- data.frame(from = "g1", to = paste0("g", 2:5), weight = c(0.9, 0.4, 0, 2))
  expect_output(
    print(engine(example_values(), prior = prior)),
    "raises 1 edge .*lowers 2.*forbids\\s+1"
  )
})
