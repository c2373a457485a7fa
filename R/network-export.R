#' The hubs of a network
#'
#' @inheritParams set_aside
#' @return A tibble with a row for each gene that has a selected edge, most targets and partners
#'   first, after `group` for a list.
#'   * `gene`: its name.
#'   * `n_targets`, `n_regulators`: the edges that leave it and that reach it.
#'   * `n_undirected`: its partners in pairs without an arrow, asymmetric or not.
#'   * `n_positive`, `n_negative`: its targets and partners that have each sign.
#'   * `score`: the summed scores of the edges to them.
#' @examples
#' sim <- simulate_expression(n_genes = 20, seed = 1)
#' hubs(granger_network(sim$data, time = "time", series = "series"))
#' @export
hubs <- function(fit) {
  if (inherits(fit, "copula_network_list")) {
    return(stack_groups(fit, hubs))
  }
  hub_table(selected_edges(check_network(fit)))
}

hub_table <- function(edges) {
  genes <- unique(c(edges$from, edges$to))
  count <- function(names) tabulate(match(names, genes), length(genes))
  arrow <- has_arrow(edges)
  edges$selected[] <- TRUE
  out <- ordered_edges(edges)
  out <- out[out$selected, ]
  table <- tibble::tibble(
    gene = genes,
    n_targets = count(edges$from[arrow]), n_regulators = count(edges$to[arrow]),
    n_undirected = count(c(edges$from[!arrow], edges$to[!arrow])),
    n_positive = count(out$from[out$sign > 0]), n_negative = count(out$from[out$sign < 0]),
    score = vapply(split(out$score, factor(out$from, genes)), sum, 1, USE.NAMES = FALSE)
  )
  table[order(-table$n_targets - table$n_undirected, -table$score), ]
}

#' Link lists and regulons for SCENIC and AUCell
#'
#' A pair without an arrow appears both ways, also when it is asymmetric.
#'
#' @param fit A [copula_network], or the list that `by` gives. Then `link_list()` adds a last column
#'   `group`, and `regulons()` gives one list for each group.
#' @param format The column names: `"scenic"` (`TF`, `Target`, `weight`), `"pyscenic"` (`TF`,
#'   `target`, `importance`) or `"genie3"` (`regulatoryGene`, `targetGene`, `weight`).
#' @param all `TRUE` adds the candidates that were not selected.
#' @param marks `TRUE` adds a column `mark`, as [print()][print.copula_network] shows it: `"->"`,
#'   `"--"`, or for an asymmetry `"~>"` or `"<~"`. SCENIC takes no fourth column.
#' @param ... Must be empty.
#' @return `link_list()`: a data frame of regulator, target and score, by falling score.
#'
#'   `regulons()`: a named list with the selected targets of each regulator, best first, as
#'   `AUCell::AUCell_run()` takes gene sets.
#' @examples
#' sim <- simulate_expression(n_genes = 20, seed = 1)
#' fit <- granger_network(sim$data, time = "time", series = "series")
#' head(link_list(fit))
#' regulons(fit, min_targets = 2)
#' @export
link_list <- function(fit, format = c("scenic", "pyscenic", "genie3"), ..., all = FALSE,
                      marks = FALSE) {
  check_no_dots(...)
  columns <- list(
    scenic = c("TF", "Target", "weight"), pyscenic = c("TF", "target", "importance"),
    genie3 = c("regulatoryGene", "targetGene", "weight")
  )
  format <- check_choice(format, names(columns))
  if (inherits(fit, "copula_network_list")) {
    links <- stack_groups(fit, link_list, format, all = all, marks = marks)
    return(as.data.frame(links[c(names(links)[-1], "group")]))
  }
  links <- ranked_links(check_network(fit), check_flag(all), check_flag(marks))
  links <- links[c("from", "to", "score", if (marks) "mark")]
  stats::setNames(links, c(columns[[format]], if (marks) "mark"))
}

#' @rdname link_list
#' @param signed `TRUE` splits a regulator's targets by sign into `"name(+)"` and `"name(-)"`, since
#'   targets that rise and targets that fall would cancel in one activity score. Targets that do
#'   both, as in a U, go under the plain name. `FALSE` gives one set, under the plain name.
#' @param min_targets The size of the smallest set to keep.
#' @export
regulons <- function(fit, ..., signed = TRUE, min_targets = 1) {
  check_no_dots(...)
  if (inherits(fit, "copula_network_list")) {
    return(lapply(fit, regulons, signed = signed, min_targets = min_targets))
  }
  links <- ranked_links(check_network(fit), all = FALSE)
  name <- links$from
  if (check_flag(signed)) name <- paste0(name, c("(-)", "", "(+)")[links$sign + 2])
  sets <- split(links$to, factor(name, unique(name)))
  sets <- sets[order(-lengths(sets))]
  sets[lengths(sets) >= check_count(min_targets)]
}

ranked_links <- function(fit, all, marks = FALSE) {
  links <- ordered_edges(if (all) fit$edges else selected_edges(fit), marks)
  rows <- order(links$score, decreasing = TRUE, method = "radix")
  list2DF(lapply(links, `[`, rows[all | links$selected[rows]]))
}

#' Convert a network to igraph or tidygraph
#'
#' From there, `igraph::write_graph(graph, "network.graphml", "graphml")` writes a file that
#' Cytoscape and Gephi open.
#'
#' @inheritParams tidy.copula_network
#' @param x A [copula_network], or the list that `by` gives.
#' @param isolated `TRUE` adds the genes that have no edge.
#' @param details `TRUE` keeps every column of [tidy()][tidy.copula_network].
#' @return A directed graph with an edge for each row of [tidy()][tidy.copula_network].
#'   * Vertices have the logical attributes `regulator` and `target`, their roles.
#'   * Edges have `score`, `sign`, `q_value` and `selected`; `lag`, `estimate`, `correlation`,
#'     `difference` and `oriented_by` where the fit has them; and for a list, `group`. `arrow` is
#'     `FALSE` for a pair that may run either way, and `mark` is the edge as
#'     [print()][print.copula_network] shows it: `"->"`, `"--"` or `"~>"`.
#' @examples
#' sim <- simulate_var(n_genes = 6, n_points = 150, seed = 1)
#' fit <- granger_network(sim$data, time = "time", series = "series")
#' igraph::degree(igraph::as.igraph(fit), mode = "out")
#' @exportS3Method igraph::as.igraph
as.igraph.copula_network <- function(x, all = FALSE, ..., # nolint: object_name_linter.
                                     isolated = FALSE, details = FALSE) {
  edges <- as.data.frame(tidy(x, all = all, ...))
  marks <- list(arrow = has_arrow(edges), mark = edge_marks(edges))
  columns <- if (check_flag(details)) names(edges) else intersect(names(edges), GRAPH_COLUMNS)
  roles <- if (inherits(x, "copula_network_list")) pooled_roles(x) else x
  genes <- roles$genes[check_flag(isolated) | roles$genes %in% c(edges$from, edges$to)]
  vertices <- data.frame(
    name = genes, regulator = genes %in% roles$regulators, target = genes %in% roles$targets
  )
  edges <- cbind(edges[union(c("from", "to"), columns)], marks)
  igraph::graph_from_data_frame(edges, vertices = vertices)
}

GRAPH_COLUMNS <- c(
  "group", "score", "sign", "q_value", "selected", "lag", "estimate", "correlation", "difference",
  "oriented_by"
)

#' @rdname as.igraph.copula_network
#' @exportS3Method igraph::as.igraph
as.igraph.copula_network_list <- as.igraph.copula_network # nolint: object_name_linter.

#' @rdname as.igraph.copula_network
#' @exportS3Method tidygraph::as_tbl_graph
as_tbl_graph.copula_network <- function(x, all = FALSE, ..., # nolint: object_name_linter.
                                        isolated = FALSE, details = FALSE) {
  graph <- as.igraph.copula_network(x, all = all, ..., isolated = isolated, details = details)
  tidygraph::as_tbl_graph(graph)
}

#' @rdname as.igraph.copula_network
#' @exportS3Method tidygraph::as_tbl_graph
as_tbl_graph.copula_network_list <- as_tbl_graph.copula_network # nolint: object_name_linter.
