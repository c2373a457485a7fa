test_that("a chain keeps its links, with their signs, and loses its shortcut", {
  set.seed(1)
  x <- small_system()
  edges <- tidy(cdd_network(x), all = TRUE)
  expect_equal(pair_labels(edges[edges$selected, ]), c("a b", "b c"))
  row <- function(label) {
    edges[paste(pmin(edges$from, edges$to), pmax(edges$from, edges$to)) == label, ]
  }
  expect_equal(as.list(row("a b")[c("from", "directed")]), list(from = "a", directed = TRUE))
  expect_equal(row("b c")$sign, -1L)
  expect_equal(row("a c")$explained_by, "b")
  expect_true(is.na(row("a d")$rho2))
  expect_true(all(edges$delta >= 0, na.rm = TRUE))
  expect_equal(pair_labels(tidy(cdd_network(x, prune = FALSE))), c("a b", "a c", "b c"))
  expect_false(anyNA(tidy(cdd_network(x, screen = FALSE), all = TRUE)$rho2))
  limited <- tidy(cdd_network(x, control = cdd_control(max_fits = 2)), all = TRUE)
  expect_equal(!is.na(limited$rho2), limited$selected)
})

test_that("a tight chain is pruned in a large sample", {
  set.seed(2)
  a <- rnorm(5000)
  b <- a + rnorm(5000, sd = 0.3)
  expect_equal(
    pair_labels(tidy(cdd_network(data.frame(a, b, c = b + rnorm(5000, sd = 0.3))))), c("a b", "b c")
  )
})

test_that("pruning finds the neighbours of a sparse Gaussian network, and of a hub", {
  set.seed(3)
  weights <- upper.tri(diag(80)) * (runif(6400) < 0.03) * runif(6400, 0.4, 0.7)
  weights[, 1:40] <- 0
  weights[1, 2:40] <- 0.6
  dimnames(weights) <- rep(list(paste0("g", 1:80)), 2)
  x <- as.data.frame(exp(as.matrix(noise_genes(1000, 80)) %*% solve(diag(80) - weights)))
  scores <- evaluate_network(
    cdd_network(x, control = cdd_control(max_fits = 0)), weights != 0, directed = FALSE
  )
  expect_gte(min(scores$precision, scores$recall), 0.85)
})

test_that("near copies do not explain away each other's partner", {
  set.seed(4)
  a <- rnorm(200)
  x <- data.frame(a, copy = a + rnorm(200, sd = 0.02), c = a + rnorm(200))
  expect_true("c" %in% unlist(tidy(cdd_network(x))[c("from", "to")]))
})

test_that("a monotone p-value is the t test of normal scores, over its share of the error rate", {
  set.seed(5)
  z <- normal_pair(500, 0.06)
  scores <- qnorm(apply(z, 2, rank) / 501)
  expected <- cor.test(scores[, 1], scores[, 2])$p.value / 0.7
  expect_equal(tidy(cdd(z[, 1], z[, 2]))$p_value, expected, tolerance = 0.05)
  edges <- tidy(cdd_network(cbind(small_system(), noise_genes(400, 10))), all = TRUE)
  expect_equal(edges$q_value, p.adjust(edges$p_value, "BH"))
})

test_that("independent genes seldom give an edge, with zeros, gaps, depth, batches or memory", {
  set.seed(6)
  counts <- function(scale) {
    as.data.frame(matrix(rpois(300 * 20, outer(scale, exp(seq(-3, 2, length.out = 20)))), 300))
  }
  depth <- exp(runif(300, 0, log(10)))
  batch <- rep(1:2, 150)
  donor <- rep(1:30, each = 10)
  draws <- list(
    function() list(as.data.frame(lapply(noise_genes(40, 20), censor, 0.9))),
    function() list(as.data.frame(lapply(noise_genes(500, 20), censor, 0.98))),
    function() list(replace(noise_genes(40, 20), matrix(runif(800) < 0.4, 40), NA)),
    function() list(counts(depth), covariates = depth),
    function() list(counts(depth * batch^2), covariates = depth, batch = batch),
    function() list(noise_genes(300, 20) + 3 * batch, batch = batch),
    function() list(cumsum(noise_genes(500, 20)), time = 1:500),
    function() list(noise_genes(300, 20) + noise_genes(30, 20)[donor, ], series = donor)
  )
  for (draw in draws) {
    edges <- replicate(25, nrow(tidy(suppressWarnings(do.call(cdd_network, draw())))))
    # At a true rate of 5%, more than 4 of 25 has probability 0.007.
    expect_lte(sum(edges > 0), 4)
  }
})

test_that("fMRI regions shifted apart in time have no edges, whether or not time is given", {
  regions <- read.csv(public_data("fmri", "nyu_AAL90.csv"))[1:30]
  n <- nrow(regions)
  shifted <- as.data.frame(
    Map(function(x, shift) x[(seq_len(n) + shift) %% n + 1], regions, 6 * 1:30)
  )
  naive <- cdd_network(shifted, hidden = 0, control = cdd_control(serial = FALSE))
  expect_gt(nrow(tidy(naive)), 10)
  expect_equal(nrow(tidy(cdd_network(shifted))), 0)
  expect_equal(nrow(tidy(cdd_network(shifted, time = seq_len(n)))), 0)
})

test_that("an empty network has typed columns and prints", {
  set.seed(8)
  fit <- cdd_network(noise_genes(100, 30))
  expect_equal(nrow(tidy(fit)), 0)
  expect_equal(lapply(tidy(fit), class), lapply(tidy(cdd_network(small_system())), class))
  expect_output(print(fit), "not selected")
})

test_that("a pair has one estimate: alone, in a network, and from cdd_pair()", {
  set.seed(9)
  x <- cbind(small_system(), noise_genes(400, 46))
  x$b[1:20] <- NA
  columns <- c("from", "to", "sign", "p_value", FIT_COLUMNS, "n")
  for (method in c("bayes", "mle")) {
    fit <- cdd_network(x, method = method, seed = 1)
    alone <- cdd(x$b, x$a, method = method, seed = 1)
    expect_equal(tidy(fit)[tidy(fit)$from == "a", columns], tidy(alone)[columns])
    expect_identical(cdd_pair(fit, "b", "a")$draws, alone$draws)
  }
  expect_equal(tidy(alone)$n, 380)
})

test_that("results do not depend on threads, increasing maps, storage, or the order of the input", {
  set.seed(10)
  x <- round(pmax(t(as.matrix(cbind(small_system(), noise_genes(400, 20)))), 0), 1)
  fit <- function(x, threads = 1) tidy(cdd_network(x, seed = 1, threads = threads), all = TRUE)
  expected <- fit(x)
  expect_identical(fit(x, threads = 2), expected)
  expect_identical(fit(log(x)), expected)
  expect_identical(fit(Matrix::Matrix(x, sparse = TRUE)), expected)
  expect_equal(fit(x[24:1, ]), expected, tolerance = 1e-5)
  by_name <- function(edges) edges[order(edges$from, edges$to), ]
  expect_equal(by_name(fit(x[, sample(400)])), by_name(expected), tolerance = 1e-4)
  expect_false(identical(tidy(cdd_network(x, seed = 2))$rho2, tidy(cdd_network(x, seed = 1))$rho2))
})

test_that("regulators fix the orientation, and the direction columns say whether the data agree", {
  set.seed(11)
  x <- small_system()
  against <- tidy(cdd_network(x, regulators = "b", targets = c("a", "d")))
  expect_equal(
    as.list(against[c("from", "to", "directed")]), list(from = "b", to = "a", directed = FALSE)
  )
  expect_true(against$delta < 0 && against$prob < 0.01 && against$p_direction < 1e-6)
  expect_true(tidy(cdd_network(x, regulators = "a", targets = "b"))$directed)
  scores <- as.matrix(cdd_network(x))
  expect_gt(scores["a", "b"], scores["b", "a"])
  expect_lt(max(scores[, "d"], scores["d", ]), min(scores["a", "b"], scores["b", "c"]))
})

test_that("a prior raises the scores, forbids edges, and leaves the p-values alone", {
  set.seed(12)
  x <- small_system()
  plain <- cdd_network(x, prune = FALSE, seed = 1)
  prior <- data.frame(
    from = c("d", "a", "b", "c"), to = c("a", "b", "c", "b"), weight = c(3, 0, 0, 0)
  )
  fit <- cdd_network(x, prior = prior, prune = FALSE, seed = 1)
  expect_gt(as.matrix(fit)["d", "a"], as.matrix(plain)["d", "a"])
  expect_equal(sort(paste(tidy(fit)$from, tidy(fit)$to)), c("a c", "b a"))
  expect_equal(fit$n_tests, 5)
  expect_true(all(fit$edges$p_value %in% plain$edges$p_value))
  everything <- matrix(0, 4, 4, dimnames = list(names(x), names(x)))
  expect_equal(nrow(tidy(cdd_network(x, prior = everything), all = TRUE)), 0)
})

test_that("`pairs` limits the candidates, in either order and once each", {
  set.seed(13)
  x <- small_system()
  fit <- cdd_network(x, pairs = rbind(c("b", "a"), c("a", "b"), c("c", "d"), c("d", "d")))
  expect_equal(pair_labels(tidy(fit, all = TRUE)), c("a b", "c d"))
  expect_equal(tidy(fit)$from, "a")
  expect_error(cdd_network(x, pairs = cbind("a", "B")), "`pairs` match", class = "copulanet_error")
  expect_warning(fit <- cdd_network(x, pairs = cbind("a", c("b", "zz"))), "zz")
  expect_equal(fit$genes, c("a", "b"))
  expect_output(print(fit), "1 pair lacked")
  expect_error(cdd_network(x, pairs = "a"), "two columns", class = "copulanet_error")
})

test_that("keeping the best candidates changes neither the selected edges nor their q-values", {
  set.seed(14)
  x <- cbind(small_system(), noise_genes(400, 36))
  for (regulators in list(NULL, names(x)[1:10])) {
    full <- cdd_network(x, regulators = regulators, seed = 1)
    lean <- cdd_network(
      x, regulators = regulators, seed = 1, control = cdd_control(max_pairs = 10, keep = 3)
    )
    expect_equal(tidy(lean), tidy(full))
    expect_equal(lean$n_tests, full$n_tests)
    expect_lte(nrow(lean$edges), 3 * 40 + 3)
    expect_s4_class(as.matrix(lean), "sparseMatrix")
  }
})

test_that("a job that cannot fit is refused with a way out", {
  withr::local_options(copulanet.memory = 1e6)
  expect_error(
    cdd_network(noise_genes(20, 200), screen = FALSE), "screen = TRUE",
    class = "copulanet_error_memory"
  )
})

test_that("a pair that cannot be fitted is named with its cause, and the rest go on", {
  set.seed(15)
  x <- small_system()
  x$a[1:200] <- NA
  x$d[203:400] <- NA
  for (backend in c("tbb", "tinythread")) {
    withr::local_envvar(RCPP_PARALLEL_BACKEND = backend)
    expect_warning(fit <- cdd_network(x, screen = FALSE, threads = 2), "a -- d")
    expect_match(set_aside(fit)$reason, "too few samples")
    expect_equal(sum(is.na(fit$edges$rho2)), 1)
  }
})

test_that("identical genes are flagged, and fitted as a symmetric pair", {
  set.seed(17)
  x <- noise_genes(200, 4)
  x$copy <- x$g1
  expect_warning(edges <- tidy(cdd_network(x)), "identical")
  expect_equal(pair_labels(edges), "copy g1")
  expect_true(edges$rho2 > 0.95 && !edges$directed)
})

test_that("an edge's effect is Fisher's z of normal scores, and a few shared cells count as few", {
  set.seed(16)
  x <- as.data.frame(normal_pair(2000))
  x$rare <- c(1, 2, numeric(1998))
  x$also <- c(5, 3, numeric(1998))
  effects <- edge_effects(suppressWarnings(cdd_network(x)), c("x", "rare"), c("y", "also"))
  expect_equal(
    effects$estimate[1], atanh(cor(qnorm(apply(x, 2, rank) / 2001))[1, 2]), tolerance = 1e-5
  )
  expect_equal(effects$std_error[1], 1 / sqrt(1997), tolerance = 0.1)
  expect_lt(effects$df[2], 5)
})
