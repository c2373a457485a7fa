# A network with the given edges and no engine behind it. `edges` names its genes.
toy_network <- function(edges, genes, subclass = "granger_network", regulators = genes, ...) {
  defaults <- list(sign = 1L, p_value = 0.01, q_value = 0.02, selected = TRUE)
  edges[setdiff(names(defaults), names(edges))] <- defaults[setdiff(names(defaults), names(edges))]
  edges[c("from", "to")] <- lapply(edges[c("from", "to")], match, genes)
  data <- list(
    values = matrix(0, 10, 1), genes = genes, regulators = match(regulators, genes),
    targets = seq_along(genes)
  )
  settings <- list(fdr = 0.05, description = "given edges")
  new_network(subclass, edges, data, settings, 1L, nrow(edges), list(), ...)
}

# a ~> b is asymmetric, a - c has no direction, and b - c is not selected.
toy_cdd <- function() {
  edges <- data.frame(
    from = c("b", "a", "c"), to = c("c", "b", "a"),
    score = c(1, 6, 4), score_reverse = c(0.5, 2, 3),
    sign = c(1L, 1L, -1L), selected = c(FALSE, TRUE, TRUE), directed = c(NA, TRUE, FALSE),
    rho2 = c(NA, 0.4, 0.2), rho2_reverse = c(NA, 0.1, 0.19)
  )
  toy_network(edges, c("a", "b", "c", "d"), "cdd_network")
}

fit_series <- function(sim, ...) {
  granger_network(sim$data, time = "time", series = "series", threads = 1, ...)
}
