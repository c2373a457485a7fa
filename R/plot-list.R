#' @rdname copula_network_list
#' @export
plot.copula_network_list <- function(x, ...) autoplot(x, ...)

#' @rdname copula_network_list
#' @param type `"graph"` draws each group on one shared layout, and is the default for up to six
#'   groups. `"heatmap"` shows the share of the groups that select each edge.
#' @inheritParams plot.copula_network
#' @method autoplot copula_network_list
#' @export
autoplot.copula_network_list <- function(object, type = NULL, ..., n = NULL, focus = NULL,
                                         coordinates = NULL) {
  check_no_dots(...)
  draw_plot(
    object, list(graph = plot_group_graphs, heatmap = plot_group_shares),
    type %||% if (length(object) <= 6) "graph" else "heatmap",
    list(n = n, focus = focus, coordinates = coordinates), pooled_roles(object)
  )
}

pooled_roles <- function(fits) {
  roles <- rlang::set_names(c("genes", "regulators", "targets"))
  lapply(roles, function(role) unique(unlist(lapply(fits, `[[`, role), use.names = FALSE)))
}

plot_group_graphs <- function(fits, n = max(10, 75 %/% length(fits)), focus = NULL,
                              coordinates = NULL) {
  shown <- lapply(fits, shown_edges, n, focus, neighbours = TRUE)
  counts <- sub(";.*", "", vapply(shown, attr, "", "subtitle"))
  edges <- stack_groups(shown, identity)
  edges$group <- factor(edges$group, names(fits), paste0(names(fits), ": ", tolower(counts)))
  nodes <- graph_nodes(edges, pooled_roles(fits)$genes, focus, coordinates)
  across <- ceiling(sqrt(length(fits)))
  draw_graph(edges, nodes, sign_levels(fits[[1]]), across) +
    ggplot2::facet_wrap(ggplot2::vars(.data$group), ncol = across, drop = FALSE)
}

plot_group_shares <- function(fits, n = 40) {
  roles <- pooled_roles(fits)
  links <- stack_columns(lapply(fits, ranked_links, all = FALSE))
  commonest <- function(names, genes) {
    count <- tabulate(match(names, genes), length(genes))
    genes[sort(utils::head(order(-count), n))]
  }
  rows <- commonest(links$from, roles$regulators)
  columns <- commonest(links$to[links$from %in% rows], roles$targets)
  counts <- table(from = factor(links$from, rows), to = factor(links$to, columns))
  cells <- as.data.frame(counts / length(fits), responseName = "value", stringsAsFactors = FALSE)
  largest <- max(counts, 1) / length(fits)
  heatmap_tiles(cells[cells$from != cells$to, ], rows, columns) +
    ggplot2::scale_fill_gradient("share", low = "white", high = COOL, limits = c(0, largest)) +
    ggplot2::labs(subtitle = paste0(
      "The share of ", counted(length(fits), "group"), " with each edge; ",
      heatmap_extent(rows, columns, roles)
    ))
}
