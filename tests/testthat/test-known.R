quick <- cdd_control(chains = 1, draws = 16, min_ess = 0)

known_fit <- function(x, known, ...) {
  suppressWarnings(cdd_network(x, known = known, control = quick, seed = 1, ...))
}

edge_names <- function(edges) paste(edges$from, edges$to)

test_that("known targets find the others, and false known edges get no support", {
  planted <- planted_regulons()
  known <- rbind(planted$known, data.frame(from = "A", to = c("g090", "g091")))
  fit <- known_fit(planted$x, known)
  edges <- tidy(fit)
  expect_identical(fit$regulators, c("A", "B"))
  expect_identical(fit$genes, c(rownames(planted$x), "A", "B"))
  expect_equal(fit$n_tests, 200)
  expect_true(all(edge_names(planted$truth) %in% edge_names(edges)))
  expect_lte(nrow(edges), 44)
  expect_false(any(c("g090", "g091") %in% edges$to))
  all <- tidy(fit, all = TRUE)
  expect_identical(all$known, edge_names(all) %in% edge_names(known))
  true <- match(edge_names(planted$truth), edge_names(all))
  expect_equal(all$sign[true], planted$truth$sign)
  expect_gt(min(all$score[true]), max(all$score[-true]))
  expect_output(print(fit), "support 20 of 22 known edges")
})

test_that("a target is tested against an activity that it has no part in", {
  planted <- planted_regulons(n_genes = 40)
  x <- rbind(planted$x, A = rnorm(300))
  fit <- known_fit(x, planted$known, hidden = 0)
  changed <- x
  changed["g003", ] <- x["g004", ]^2
  other <- known_fit(changed, planted$known, hidden = 0)
  activity <- function(fit, target) {
    fit$model$samples$values[, measured_as(fit$model$samples, "A", target)]
  }
  expect_equal(abs(cor(activity(other, "g003"), activity(fit, "g003"))), 1)
  expect_lt(abs(cor(activity(other, "g015"), activity(fit, "g015"))), 0.999)
  edge <- tidy(fit)[edge_names(tidy(fit)) == "A g003", ]
  scores <- qnorm(apply(cbind(activity(fit, "g003"), x["g003", ]), 2, rank) / 301)
  expect_equal(edge$correlation, cor(scores)[1, 2], tolerance = 1e-5)
  expect_equal(mean(cdd_pair(fit, "A", "g003")$draws$rho2_xy), edge$rho2, tolerance = 0.1)
  expect_equal(edge_effects(fit, "A", "g003")$estimate, atanh(edge$correlation), tolerance = 1e-5)
  expect_false("A A" %in% edge_names(tidy(fit, all = TRUE)))
})

test_that("a regulator with no known target keeps its transcript, and a prior still applies", {
  planted <- planted_regulons(n_genes = 60)
  x <- planted$x
  x["g051", ] <- x["g051", ] + x["g050", ]
  prior <- data.frame(from = "A", to = "g015", weight = 0)
  fit <- known_fit(
    x, planted$known,
    regulators = c("A", "g050"), targets = 11:60, prior = prior, hidden = 0
  )
  expect_setequal(fit$regulators, c("A", "g050"))
  expect_true(all(c("g050 g051", "A g016") %in% edge_names(tidy(fit))))
  expect_false("A g015" %in% edge_names(tidy(fit, all = TRUE)))
  expect_error(known_fit(x, planted$known, pairs = c("A", "g001")), class = "copulanet_error")
})

test_that("the result is the same for any gene order, threads and shards, and by group", {
  planted <- planted_regulons(n = 120, n_genes = 50)
  sorted <- function(fit) tidy(fit, all = TRUE)[order(edge_names(fit$edges)), ]
  expected <- sorted(known_fit(planted$x, planted$known, threads = 1))
  other <- known_fit(
    planted$x[50:1, ], planted$known[20:1, ],
    threads = 2, checkpoint = withr::local_tempdir()
  )
  expect_equal(sorted(other), expected)
  groups <- known_fit(cbind(planted$x, planted$x), planted$known, by = rep(1:2, each = 120))
  expect_equal(sorted(groups[[2]]), expected)
})

test_that("resemblance is kernel ridge regression on the other known targets", {
  planted <- planted_regulons(n = 80, n_genes = 40)
  planted$x <- planted$x[1:25, ]
  known <- planted$known[1:13, ]
  data <- plan_activities(as_network_data(planted$x, known = known, ordered = FALSE), NULL)
  samples <- scored_samples(data)
  roles <- list(regulators = 26:27, targets = 1:25)
  listed <- matrix(0, 2, 25)
  listed[cbind(match(known$from, c("A", "B")), match(known$to, data$genes))] <- 1
  kernel <- cor(qnorm(apply(planted$x, 1, rank) / 81))^4
  expected <- vapply(1:25, function(target) {
    others <- setdiff(which(colSums(listed) > 0), target)
    base <- rowSums(listed[, others]) / 25
    weights <- solve(kernel[others, others] + diag(length(others)), kernel[others, target])
    pmin(pmax(base + drop((listed[, others] - base) %*% weights), 0), 1)
  }, double(2))
  expect_equal(known_resemblance(samples, roles, data$known, 1L), expected, tolerance = 1e-4)
})

test_that("a made-up network on independent genes gives no edge, in either engine", {
  withr::local_seed(1)
  any_edge <- replicate(20, {
    x <- matrix(rnorm(30 * 100), 30, dimnames = list(paste0("g", 1:30), NULL))
    known <- made_up_network(rownames(x), c(2, 1, 1, 2, 3, 8, 20))
    fits <- list(known_fit(x, known), granger_network(x, known = known))
    vapply(fits, function(fit) nrow(tidy(fit)) > 0, NA)
  })
  # At a true rate of 0.05, more than 4 of 20 happens once in 400 times.
  expect_lte(max(rowSums(any_edge)), 4)
})

test_that("Granger finds what follows an activity that its fast targets show", {
  withr::local_seed(2)
  active <- as.vector(arima.sim(list(ar = 0.5), 301))
  x <- matrix(rnorm(40 * 300), 40, dimnames = list(sprintf("g%02d", 1:40), NULL))
  x[1:8, ] <- x[1:8, ] + rep(active[-1], each = 8)
  x[9:11, ] <- x[9:11, ] + rep(active[-301], each = 3)
  x <- rbind(x, TF = rnorm(300))
  fit <- granger_network(x, known = list(TF = rownames(x)[1:8]))
  edges <- tidy(fit)[match(rownames(x)[9:11], tidy(fit)$to), ]
  expect_identical(edges$known, logical(3))
  expect_true(all(edges$from == "TF" & edges$lag == 1 & edges$estimate > 0.4))
  expect_lte(sum(tidy(fit)$to %in% rownames(x)[12:40]), 1)
  for (type in c("series", "path", "residuals")) {
    expect_s3_class(ggplot2::ggplot_build(plot(fit, type)), "ggplot_built")
  }
})
