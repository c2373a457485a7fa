drawn_points <- function(plot, panel) {
  plot$data[plot$data$panel == levels(plot$data$panel)[panel], ]
}

test_that("a same-time edge is drawn in the data's units, and again without its covariate", {
  withr::local_seed(1)
  age <- rnorm(200)
  x <- data.frame(age, type = c("B", "T"), a = exp(age + rnorm(200)), b = exp(age + rnorm(200)))
  fit <- suppressMessages(cdd_network(x, covariates = "age"))
  plot <- plot(fit, "edge", "a", "b")
  expect_equal(drawn_points(plot, 1)[c("x", "y")], x[c("a", "b")], ignore_attr = TRUE)
  expect_equal(as.character(drawn_points(plot, 1)$group), x$type)
  expect_lt(abs(cor(drawn_points(plot, 2)$x, drawn_points(plot, 2)$y)), 0.2)
  expect_match(plot$labels$subtitle, "not selected")
  expect_error(plot(fit, "edge", "a", "b", colour = "sex"), "type", class = "copulanet_error")
  expect_error(plot(fit, "edge", "a", "c"), "Not found", class = "copulanet_error")
})

test_that("a joined edge has two panels for each source, which show what was tested", {
  withr::local_seed(2)
  course <- cbind(time = 1:60, knock_outs(rep(NA, 60), 3))
  course$g2 <- 10 + course$g2 / 4 + c(0, course$g1[-60])
  steady <- shifted(knock_outs(rep(c("g1", "absent", NA), each = 20), 3), "g1", "g2", -2)
  fit <- infer_network(rbind(course, cbind(time = NA, steady)), "time", perturbed = "knocked")
  plot <- plot(fit, "edge", "g1", "g2")
  expect_equal(nlevels(plot$data$panel), 6)
  shifts <- drawn_points(plot, 2)
  edge <- sorted_edges(fit$sources$perturbation)
  expect_equal(
    mean(shifts$y[shifts$at == 1]) - mean(shifts$y[shifts$at == 0]),
    edge$estimate[edge$from == "g1" & edge$to == "g2"],
    tolerance = 1e-5
  )
  expect_equal(drawn_points(plot, 3)$x, course$g1[2:59])
  expect_equal(drawn_points(plot, 3)$y, course$g2[3:60])
  expect_s3_class(ggplot2::ggplot_build(plot), "ggplot_built")
  expect_equal(nlevels(plot(fit, "edge", "absent", "g2")$data$panel), 2)
})
