test_that("edges come selected first, then by score", {
  edges <- data.frame(from = c("a", "b", "c"), to = "d", score = c(9, 1, 2))
  edges$selected <- c(FALSE, TRUE, TRUE)
  fit <- toy_network(edges, letters[1:4])
  expect_equal(tidy(fit)$from, c("c", "b"))
  expect_equal(tidy(fit, all = TRUE)$from, c("c", "b", "a"))
  expect_error(tidy(fit, al1 = TRUE), class = "copulanet_error_argument")
})

test_that("a CDD matrix has the evidence for each direction", {
  expected <- rbind(a = c(0, 6, 3, 0), b = c(2, 0, 1, 0), c = c(4, 0.5, 0, 0), d = 0)
  colnames(expected) <- letters[1:4]
  expect_equal(as.matrix(toy_cdd()), expected)
  expect_equal(coef(toy_cdd())$estimate, c(0.4, 0.1, 0.2, 0.19))
  expect_equal(coef(toy_cdd())$from, c("a", "b", "c", "a"))
})

test_that("exports send a pair without an arrow both ways, and mark an asymmetry", {
  fit <- toy_cdd()
  links <- data.frame(TF = c("a", "c", "a", "b"), Target = c("b", "a", "c", "a"))
  links$weight <- c(6, 4, 3, 2)
  expect_equal(link_list(fit, marks = TRUE)$mark, c("~>", "--", "--", "<~"))
  expect_equal(link_list(fit), links)
  expect_named(link_list(fit, "pyscenic"), c("TF", "target", "importance"))
  expect_equal(link_list(fit, all = TRUE)$weight, c(6, 4, 3, 2, 1, 0.5))
  expect_equal(regulons(fit), list(`a(+)` = "b", `c(-)` = "a", `a(-)` = "c", `b(+)` = "a"))
  expect_equal(regulons(fit, signed = FALSE, min_targets = 2), list(a = c("b", "c")))
  expect_equal(hub_table(tidy(fit)), tibble::tibble(
    gene = c("a", "c", "b"), n_targets = 0, n_regulators = 0, n_undirected = c(2, 1, 1),
    n_positive = c(1, 0, 1), n_negative = c(1, 1, 0), score = c(9, 4, 2)
  ))
})

test_that("igraph, GraphML and tidygraph keep genes, edges and names as typed", {
  skip_if_not_installed("igraph")
  genes <- c("Nkx2-1", "a<b&\"c\"", "1-Mar", "alone")
  fit <- toy_network(data.frame(from = genes[1:2], to = genes[3], score = 2:1 + 0.5), genes)
  file <- withr::local_tempfile()
  igraph::write_graph(igraph::as.igraph(fit), file, "graphml")
  graph <- igraph::read_graph(file, "graphml")
  expect_equal(igraph::as_edgelist(graph)[1, ], genes[c(1, 3)])
  expect_equal(igraph::E(graph)$score, c(2.5, 1.5))
  expect_equal(igraph::V(graph)$name, genes[1:3])
  expect_equal(igraph::V(igraph::as.igraph(fit, isolated = TRUE))$name, genes)
  columns <- function(...) igraph::edge_attr_names(igraph::as.igraph(toy_cdd(), ...))
  expect_setequal(columns(), c("score", "sign", "q_value", "selected", "arrow", "mark"))
  expect_setequal(columns(details = TRUE), c(names(tidy(toy_cdd()))[-(1:2)], "arrow", "mark"))
  expect_equal(igraph::E(igraph::as.igraph(toy_cdd()))$arrow, c(FALSE, FALSE))
  expect_equal(igraph::E(igraph::as.igraph(toy_cdd()))$mark, c("~>", "--"))
  skip_if_not_installed("tidygraph")
  expect_equal(tibble::as_tibble(tidygraph::as_tbl_graph(fit))$name, genes[1:3])
})

test_that("the exports of a `by` result are those of its groups", {
  sim <- simulate_var(5, 200, 2, seed = 1)
  fits <- granger_network(sim$data, time = "time", by = "series", threads = 1)
  links <- link_list(fits, "genie3")
  expect_equal(links[links$group == "2", 1:3], link_list(fits[[2]], "genie3"), ignore_attr = TRUE)
  expect_identical(regulons(fits, signed = FALSE)[["2"]], regulons(fits[[2]], signed = FALSE))
  expect_identical(coef(fits), tidy(fits)[c("group", "from", "to", "lag", "estimate")])
  edges <- igraph::as_data_frame(igraph::as.igraph(fits))
  expect_gt(nrow(edges), 2)
  expect_equal(edges[c("group", "from", "to")], as.data.frame(tidy(fits)[1:3]))
})

test_that("an arrow from `regulators` shows an asymmetry that points against it", {
  set.seed(11)
  fit <- cdd_network(small_system(), regulators = "b", targets = c("a", "d"))
  expect_equal(tidy(fit)$asymmetry, -1L)
  expect_output(print(fit), "b -> a +none +<~")
  layers <- lapply(plot(fit)$layers, `[[`, "data")
  drawn <- Filter(function(data) NROW(data) == 1 && "xend" %in% names(data), layers)
  ways <- vapply(drawn, function(data) complex(1, data$xend - data$x, data$yend - data$y), 0i)
  expect_equal(abs(Arg(ways[[1]] / ways[[2]])), pi)
})

test_that("what is set aside gives one warning, with names left as text", {
  lost <- data.frame(gene = c("{stop()}", paste0("z", 1:2000)), reason = "constant")
  odd <- data.frame(gene = "b", reason = "identical to another")
  edges <- data.frame(from = "a", to = "b", score = 1)
  warnings <- capture_warnings({
    fit <- toy_network(edges, c("a", "b"), set_aside = lost, flagged = odd)
  })
  expect_length(warnings, 1)
  expect_match(warnings, "2,001 set aside (constant): {stop()}, z1, z2, ...", fixed = TRUE)
  expect_equal(as.vector(table(set_aside(fit)$status)), c(1, 2001))
  expect_output(print(fit), "1 kept but flagged")
})

test_that("networks print and summarise", {
  empty <- toy_network(data.frame(from = "a", to = "b", score = 1, selected = FALSE), c("a", "b"))
  expect_snapshot({
    toy_cdd()
    summary(toy_cdd())
    empty
    new_network_list(list(wild = toy_cdd(), mutant = toy_cdd()))
  })
})

test_that("an empty network has typed, empty tables", {
  fit <- toy_network(data.frame(from = "a", to = "b", score = 1, selected = FALSE), c("a", "b"))
  expect_identical(tidy(fit), tidy(fit, all = TRUE)[0, ])
  expect_identical(hubs(fit)$n_targets, integer(length(fit$regulators)))
  expect_equal(suppressMessages(c(nrow(link_list(fit)), length(regulons(fit)))), c(0, 0))
  expect_equal(summary(fit)$overview$n_edges, 0)
})

test_that("a list of fits stacks its tables by group", {
  fits <- new_network_list(list(wild = toy_cdd(), mutant = toy_cdd()))
  expect_equal(tidy(fits)$group, rep(c("wild", "mutant"), each = 2))
  expect_equal(tidy(fits, all = TRUE)[4:6, -1], tidy(toy_cdd(), all = TRUE))
  expect_equal(glance(fits["mutant"])$n_directed, 1)
  expect_equal(nrow(hubs(fits)), 8)
  expect_equal(evaluate_network(fits, data.frame(from = "a", to = "b"))$fit, names(fits))
})

test_that("a fit from a newer format is refused", {
  fit <- toy_cdd()
  fit$format_version <- FORMAT_VERSION + 1L
  expect_error(tidy(fit), class = "copulanet_error_format")
})
