test_that("effects are those of lm() on normal scores, with combinations, batches and gaps", {
  withr::local_seed(1)
  x <- knock_outs(sample(c("g1", "other", "g1+other", "ctrl"), 400, TRUE), 3)
  x$plate <- sample(c("p", "q"), 400, TRUE)
  x$dose <- rbinom(400, 1, 0.5)
  x$g2[1:30] <- NA
  fit <- perturbation_network(
    x, "knocked",
    untreated = "ctrl", batch = "plate", covariates = "dose"
  )
  expect_equal(fit$n_tests, 5)
  score <- function(v) qnorm(rank(v, "keep") / (sum(!is.na(v)) + 1))
  for (to in c("g2", "g3")) {
    y <- ave(x[[to]], x$plate, FUN = score)
    oracle <- lm(y ~ grepl("g1", knocked) + grepl("other", knocked) + plate + dose, x)
    oracle <- coef(summary(oracle))
    edges <- sorted_edges(fit)
    edges <- edges[edges$to == to, ]
    # The table holds single precision.
    expect_equal(edges$estimate, unname(oracle[2:3, 1]), tolerance = 1e-5)
    expect_equal(edges$std_error, unname(oracle[2:3, 2]), tolerance = 1e-5)
    expect_equal(edges$p_value, unname(oracle[2:3, 4]), tolerance = 1e-2)
    expect_equal(edges$n[1], sum(grepl("g1", x$knocked) & !is.na(y)))
  }
  expect_equal(fit$edges$q_value, p.adjust(fit$edges$p_value, "BH"))
})

test_that("small groups get limma's moderated variances", {
  skip_if_not_installed("limma")
  withr::local_seed(2)
  variance <- rchisq(150, 4) / rchisq(150, 6)
  ours <- moderate_variances(variance, rep(4, 150), rnorm(150))
  oracle <- limma::squeezeVar(variance, 4)
  expect_equal(ours$variance, oracle$var.post, tolerance = 1e-6)
  expect_equal(ours$df, rep(4 + oracle$df.prior, 150), tolerance = 1e-6)
})

test_that("a rare gene's p-value is no smaller than the hypergeometric one allows", {
  x <- data.frame(knocked = rep(c("a", NA), c(20, 1980)), rare = 0, other = sin(1:2000))
  x$rare[c(1:3, 21:37)] <- 1
  edges <- sorted_edges(perturbation_network(x, "knocked", depth = FALSE))
  expect_lt(t.test(rare ~ is.na(knocked), x, var.equal = TRUE)$p.value, 1e-9)
  expect_gt(edges$p_value[edges$to == "rare"], phyper(2, 20, 1980, 20, lower.tail = FALSE))
})

test_that("an effect through another perturbed gene is marked, and a shortcut is not", {
  withr::local_seed(3)
  x <- knocked_chain(300)
  edges <- sorted_edges(perturbation_network(x, "knocked", fdr = 0.001))
  edges <- edges[edges$selected, ]
  expect_equal(paste(edges$from, edges$to), c("g1 g2", "g1 g3", "g2 g3"))
  expect_equal(edges$direct, c(TRUE, FALSE, TRUE))
  expect_equal(edges$explained_by, c(NA, "g2", NA))
  expect_equal(edges$sign, c(1, 1, 1))
  x$g3 <- x$g3 + 2 * x$g1
  expect_true(all(tidy(perturbation_network(x, "knocked", fdr = 0.001))$direct))
})

test_that("the sign is that of the regulation, for a loss and for a gain", {
  withr::local_seed(4)
  x <- knock_outs(rep(c("g1", "g2", "absent", NA), each = 40), 4)
  x <- shifted(shifted(x, "g1", c("g1", "g3"), 3), "g2", c("g2", "g3"), -3)
  x <- shifted(x, "absent", "g4", 3)
  signs <- function(...) {
    edges <- sorted_edges(perturbation_network(x, "knocked", fdr = 0.001, ...))
    edges$sign[edges$selected]
  }
  expect_equal(signs(), c(-1, 1, 1))
  expect_equal(signs(overexpressed = c("g1", "absent")), c(1, 1, 1))
})

test_that("a panel with one sample a gene finds its effects, and a poor sample is no hub", {
  withr::local_seed(5)
  x <- knock_outs(paste0("g", 1:30), 60)
  x <- shifted(shifted(x, "g1", c("g40", "g41"), -9), "g2", "g40", 9)
  x[3, -1] <- 4 * x[3, -1]
  x[5, 7] <- NA
  fit <- perturbation_network(x, "knocked", fdr = 0.01)
  expect_equal(selected_pairs(fit), c("g1 g40", "g1 g41", "g2 g40"))
  expect_equal(fit$perturbations$gene[fit$perturbations$worked], c("g1", "g2"))
})

test_that("triplicates are tested on the log of skewed values, and one outlier is no effect", {
  withr::local_seed(6)
  x <- shifted(knock_outs(rep(c("g1", "g2", NA), each = 3), 150), "g1", c("g10", "g11"), 8)
  x$g12[4] <- 30
  x[-1] <- 0.2 * x[-1] + rep(rnorm(150, 0, 2), each = 9)
  logged <- perturbation_network(x, "knocked", fdr = 0.01)
  expect_equal(selected_pairs(logged), c("g1 g10", "g1 g11"))
  x[-1] <- exp(x[-1])
  expect_equal(sorted_edges(perturbation_network(x, "knocked", fdr = 0.01)), sorted_edges(logged))
})

test_that("without controls, a strong perturbation does not make the others seem to act", {
  withr::local_seed(7)
  x <- shifted(knock_outs(rep(paste0("k", 1:9), each = 200), 5), "k1", "g1", 4)
  expect_equal(selected_pairs(perturbation_network(x, "knocked", fdr = 0.01)), "k1 g1")
})

test_that("a rise in abundant genes does not make the others seem to fall", {
  withr::local_seed(8)
  knocked <- rep(c("a", NA), each = 400)
  means <- outer(rep(c(30, 4), c(4, 36)), exp(rnorm(800, sd = 0.4)))
  means[1:4, 1:400] <- 3 * means[1:4, 1:400]
  counts <- matrix(rpois(32000, means), 40, dimnames = list(paste0("g", 1:40), NULL))
  fit <- perturbation_network(counts, knocked, fdr = 0.001)
  expect_equal(selected_pairs(fit), paste0("a g", 1:4))
  sparse <- perturbation_network(Matrix::Matrix(counts, sparse = TRUE), knocked, fdr = 0.001)
  expect_equal(sorted_edges(sparse), sorted_edges(fit), tolerance = 1e-5)
})

test_that("a guide that did not work is left out, and a lone active guide is not trusted", {
  withr::local_seed(9)
  x <- knock_outs(rep(c("a", "b", NA), each = 180), 6)
  x$guide <- paste0(x$knocked, 1:3)
  x$g1 <- x$g1 - 2 * x$guide %in% c("a1", "a2")
  x$g2 <- x$g2 - 2 * x$guide %in% "b1"
  fit <- perturbation_network(x, "knocked", guide = "guide")
  expect_equal(fit$perturbations$n, c(120, 180))
  expect_output(print(fit), "left out: a3")
})

test_that("gene order, threads, shards and increasing maps change nothing", {
  withr::local_seed(10)
  x <- knocked_chain(30)
  prior <- data.frame(from = c("g1", "g2"), to = c("g5", "g6"), weight = c(0, 3))
  fit <- function(x, ...) sorted_edges(perturbation_network(x, "knocked", prior = prior, ...))
  whole <- fit(x, threads = 1)
  expect_equal(nrow(whole), 9)
  expect_identical(fit(x, threads = 2, checkpoint = withr::local_tempdir()), whole)
  expect_identical(fit(x[c(1, 7:2)]), whole)
  expect_identical(fit(cbind(x[1], exp(x[-1]))), whole)
  some <- fit(x, targets = c("g3", "g5", "g6"))
  expect_equal(some$p_value, whole$p_value[whole$to %in% some$to])
})

test_that("designs that cannot be tested are named", {
  withr::local_seed(11)
  x <- knock_outs(rep(c("g1", "g2", "ctrl"), each = 20), 4)
  refused <- function(pattern, ...) {
    expect_error(perturbation_network(...), pattern, class = "copulanet_error")
  }
  refused("perturbed", x)
  refused("no control", x, "knocked")
  refused("Not found: \"control\"", x, "knocked", untreated = "control")
  refused("Every label", x, "knocked", untreated = c("g1", "g2", "ctrl"))
  refused("upper and lower case", x[-1], toupper(x$knocked), untreated = "CTRL")
  refused("controls of its own", x, "knocked", untreated = "ctrl", batch = x$knocked)
  refused("no replicates", x[c(1, 21, 41), ], "knocked", untreated = "ctrl", features = "columns")
  refused("no regulator", x, "knocked", untreated = "ctrl", regulators = "g3")
  expect_warning(
    fit <- perturbation_network(x, "knocked", untreated = "ctrl", batch = x$knocked == "g1"),
    "not told apart"
  )
  expect_equal(fit$regulators, "g2")
})
