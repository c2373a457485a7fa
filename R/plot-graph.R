plot_graph <- function(fit, n = 75, focus = NULL, coordinates = NULL) {
  edges <- shown_edges(fit, n, focus, neighbours = TRUE)
  draw_graph(edges, graph_nodes(edges, fit$genes, focus, coordinates), sign_levels(fit)) +
    ggplot2::labs(subtitle = attr(edges, "subtitle"))
}

# Best connected first, which is the order in which labels claim room. A small network or a map
# shows its unconnected genes too.
graph_nodes <- function(edges, genes, focus, coordinates) {
  shown <- c(focus, edges$from, edges$to)
  if ((length(genes) <= 20 && is.null(focus)) || length(shown) == 0) {
    shown <- c(shown, utils::head(genes, 20))
  }
  nodes <- coordinates %||% layout_graph(edges, unique(shown))
  nodes$degree <- tabulate(match(c(edges$from, edges$to), nodes$gene), nrow(nodes))
  nodes$focus <- nodes$gene %in% focus
  nodes[order(!nodes$focus, -nodes$degree), ]
}

# `panels` is the number of facets across the page, which shrinks the marks.
draw_graph <- function(edges, nodes, signs, panels = 1) {
  span <- max(diff(range(nodes$x)) / 1.5, diff(range(nodes$y)))
  if (span == 0) span <- 1
  zoom <- max(0.45, min(1, sqrt(25 / nrow(nodes))))
  gap <- 0.024 * span * zoom * sqrt(panels)
  segments <- edge_segments(edges, nodes, gap)
  segments$kind <- edge_kinds(edges, signs)
  size <- zoom / sqrt(panels)
  margin <- 0.08 + 0.018 * size * panels * min(label_width(nodes$gene), 12)
  new_plot(nodes, aes(.data$x, .data$y)) +
    edge_layers(segments, size) +
    ggplot2::geom_point(
      shape = 21, size = 3.6 * size, colour = "grey25",
      fill = rep(ifelse(nodes$focus, "#F0E442", "grey88"), max(1, nlevels(edges[["group"]])))
    ) +
    node_labels(nodes, label_sides(edges, nodes), 1.2 * gap, size) +
    scale_edge_kinds(signs) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(add = margin * span)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(add = 0.08 * span)) +
    ggplot2::coord_equal(clip = "off") +
    ggplot2::theme(
      axis.text = ggplot2::element_blank(), axis.title = ggplot2::element_blank(),
      axis.ticks = ggplot2::element_blank(), panel.grid.major = ggplot2::element_blank(),
      panel.border = if (panels == 1) ggplot2::element_blank() else ggplot2::element_rect()
    )
}

# A segment stops `gap` short of its nodes, and moves aside where an edge runs each way.
edge_segments <- function(edges, nodes, gap) {
  from <- match(edges$from, nodes$gene)
  to <- match(edges$to, nodes$gene)
  place <- complex(real = nodes$x, imaginary = nodes$y)
  along <- place[to] - place[from]
  inset <- along * pmin(gap / Mod(along), 0.3)
  group <- as.integer(edges[["group"]] %||% integer(nrow(edges)))
  mutual <- paste(group, to, from) %in% paste(group, from, to)
  start <- place[from] + inset + 0.4i * inset * mutual
  end <- start + along - 2 * inset
  segments <- tibble::tibble(
    from = edges$from, to = edges$to, x = Re(start), y = Im(start), xend = Re(end), yend = Im(end),
    arrow = has_arrow(edges), asymmetry = asymmetries(edges), selected = edges$selected
  )
  segments$group <- edges[["group"]]
  segments
}

edge_layers <- function(segments, size) {
  layer <- function(rows, arrow) {
    ggplot2::geom_segment(
      aes(xend = .data$xend, yend = .data$yend, colour = .data$kind), segments[rows, ],
      arrow = arrow, linewidth = 0.2 + 0.35 * size, linejoin = "mitre", key_glyph = "path"
    )
  }
  head <- ggplot2::arrow(20, ggplot2::unit(0.8 + 1.6 * size, "mm"), type = "closed")
  list(layer(!segments$arrow, NULL), layer(segments$arrow, head), asymmetry_marks(segments, size))
}

# An open chevron halfway along each asymmetric edge.
asymmetry_marks <- function(segments, size) {
  marks <- segments[segments$asymmetry != 0, ]
  if (nrow(marks) == 0) {
    return(NULL)
  }
  along <- function(share) marks[c("x", "y")] * (1 - share) + marks[c("xend", "yend")] * share
  marks[c("x", "y", "xend", "yend")] <- c(along(0.5), along(0.5 + 0.05 * marks$asymmetry))
  list(
    ggplot2::geom_segment(
      aes(xend = .data$xend, yend = .data$yend, colour = .data$kind), marks,
      arrow = ggplot2::arrow(40, ggplot2::unit(0.8 + 1.6 * size, "mm")), show.legend = FALSE,
      linewidth = 0.2 + 0.35 * size
    ),
    ggplot2::labs(caption = "Open chevron: an asymmetry of the ranks, which is no proof of cause.")
  )
}

# For each node, the first direction (a unit complex number) that its edges leave clear.
label_sides <- function(edges, nodes) {
  place <- complex(real = nodes$x, imaginary = nodes$y)
  here <- match(c(edges$from, edges$to), nodes$gene)
  there <- match(c(edges$to, edges$from), nodes$gene)
  sides <- exp(1i * pi * c(2, -2, 1, 3, -1, -3, 0, 4) / 4)
  vapply(split(place[there] - place[here], factor(here, seq_along(place))), function(ways) {
    clearance <- vapply(sides, function(side) min(pi / 3, abs(Arg(ways / side))), 1)
    sides[which.max(clearance)]
  }, 0i)
}

node_labels <- function(nodes, sides, offset, size) {
  long <- label_width(nodes$gene) > 10
  labels <- data.frame(
    gene = nodes$gene, x = nodes$x + offset * Re(sides), y = nodes$y + offset * Im(sides),
    hjust = (1 - round(Re(sides))) / 2, vjust = (1 - round(Im(sides))) / 2
  )
  ggplot2::geom_text(
    aes(label = .data$gene, hjust = .data$hjust, vjust = .data$vjust),
    labels[nodes$degree > 0 | nodes$focus | nrow(nodes) <= 20, ],
    size = (1.5 + 2 * size) * (if (long) 0.8 else 1), check_overlap = nrow(nodes) > 20 || long
  )
}
