# Where the nodes of a graph go: a data frame with `gene`, `x` and `y`.

# Stress majorisation, which gives the same picture of a fit each time. Where the labels are long,
# fewer components stand side by side. The result is stretched, up to threefold, to fill a page.
layout_graph <- function(edges, genes) {
  graph <- igraph::graph_from_data_frame(edges[c("from", "to")], FALSE, data.frame(genes))
  width <- 1.5 * sqrt(length(genes) * min(1, 6 / label_width(genes)))
  points <- withr::with_preserve_seed(
    graphlayouts::layout_with_stress(igraph::simplify(graph), bbox = width)
  )
  spans <- pmax(apply(points, 2, function(axis) diff(range(axis))), 1)
  stretch <- min(max(1.6 * spans[2] / spans[1], 1 / 3), 3)
  data.frame(gene = genes, x = stretch * points[, 1], y = points[, 2])
}

label_width <- function(genes) stats::median(nchar(genes, "width"))

check_coordinates <- function(coordinates, genes, call) {
  if (!is.matrix(coordinates) && !is.data.frame(coordinates)) {
    stop_argument(coordinates, "a matrix or a data frame", "coordinates", call)
  }
  table <- as.data.frame(coordinates)
  axes <- Filter(is.numeric, table)
  axis <- function(letter) grep(paste0("^", letter, "|[._ ]", letter, "$"), names(axes), TRUE)[1]
  named <- c(axis("x"), axis("y"), stats::na.omit(axis("z")))
  if (ncol(axes) > 2 && !anyNA(named)) axes <- axes[named]
  axes <- axes[coordinate_rows(table, genes, call), , drop = FALSE]
  if (!ncol(axes) %in% 2:3 || !all(is.finite(as.matrix(axes)))) {
    stop_copulanet(c(
      "{.arg coordinates} must give each gene two or three finite numbers.",
      i = "Pass only those columns, or name them {.field x}, {.field y} and {.field z}."
    ), "argument", call = call)
  }
  list2DF(c(list(gene = genes), rlang::set_names(as.list(axes), c("x", "y", "z")[seq_along(axes)])))
}

coordinate_rows <- function(table, genes, call) {
  labels <- Filter(function(column) is.character(column) || is.factor(column), table)
  if (.row_names_info(table) > 0) labels <- c(list(rownames(table)), labels)
  matches <- lapply(labels, function(label) match(genes, label))
  rows <- Find(Negate(anyNA), matches)
  if (is.null(rows) && (nrow(table) != length(genes) || !all(is.na(unlist(matches))))) {
    stop_copulanet(c(
      "{.arg coordinates} must have a row for each of the {length(genes)} genes of the fit.",
      i = "Name its rows after them: {some(genes)}"
    ), "argument", call = call)
  }
  rows %||% seq_along(genes)
}
