# The most names that a page of ordinary size can hold apart.
MOST_LABELS <- 70

# The share of a graph's edges that one gene may take while others have edges to show.
HUB_SHARE <- 1 / 8

plot_graph <- function(fit, n = 50, focus = NULL, coordinates = NULL) {
  edges <- graph_edges(fit, n, focus)
  nodes <- graph_nodes(edges, fit, focus, coordinates)
  draw_graph(edges, nodes, sign_levels(fit)) + ggplot2::labs(subtitle = attr(edges, "subtitle"))
}

# The best edges of a large network often all leave one gene, and would show nothing else.
graph_edges <- function(fit, n, focus) {
  best <- shown_edges(fit, n, focus, neighbours = TRUE)
  edges <- selected_edges(fit)
  if (!is.null(focus) || nrow(edges) <= n) {
    return(best)
  }
  rows <- spread_over_hubs(edges, n)
  if (max(rows) == n) {
    return(best)
  }
  subtitle <- sprintf(
    "%s of %s: the best of each hub", big_number(n), counted(nrow(edges), network_kind(fit)$noun)
  )
  structure(edges[rows, ], subtitle = subtitle)
}

# The rows of `n` edges. A hub's edges beyond its share come last, and take turns among the hubs.
spread_over_hubs <- function(edges, n) {
  genes <- unique(c(edges$from, edges$to))
  from <- match(edges$from, genes)
  to <- match(edges$to, genes)
  degree <- tabulate(c(from, to), length(genes))
  hub <- ifelse(has_arrow(edges) | degree[from] >= degree[to], from, to)
  turn <- stats::ave(hub, hub, FUN = seq_along)
  sort(utils::head(order(pmax(turn, ceiling(HUB_SHARE * n))), n))
}

# In the order in which they are labelled. A small network or a map shows its unconnected genes too.
# `roles` has the names of the `genes` and `regulators`.
graph_nodes <- function(edges, roles, focus, coordinates) {
  shown <- c(focus, edges$from, edges$to)
  if ((length(roles$genes) <= 20 && is.null(focus)) || length(shown) == 0) {
    shown <- c(shown, utils::head(roles$genes, 20))
  }
  nodes <- coordinates %||% layout_graph(edges, unique(shown))
  nodes$degree <- tabulate(match(c(edges$from, edges$to), nodes$gene), nrow(nodes))
  nodes$focus <- nodes$gene %in% focus
  named <- length(roles$regulators) < length(roles$genes)
  nodes$regulator <- nodes$gene %in% if (named) roles$regulators else edges$from[has_arrow(edges)]
  nodes[order(!nodes$focus, !nodes$regulator, -nodes$degree), ]
}

# `panels` is the number of facets across the page, which shrinks the marks.
draw_graph <- function(edges, nodes, signs, panels = 1) {
  span <- max(diff(range(nodes$x)) / 1.5, diff(range(nodes$y)))
  if (span == 0) span <- 1
  zoom <- max(0.45, min(1, sqrt(25 / nrow(nodes))))
  segments <- edge_segments(edges, nodes, gap = 0.024 * span * zoom * sqrt(panels))
  segments$kind <- edge_kinds(edges, signs)
  size <- zoom / sqrt(panels)
  wanted <- nodes[nodes$degree > 0 | nodes$focus | nrow(nodes) <= 20, ]
  labelled <- utils::head(wanted, MOST_LABELS / panels / max(1, label_width(nodes$gene) / 8))
  plot <- new_plot(nodes, aes(.data$x, .data$y)) +
    edge_layers(segments, size) +
    node_points(nodes, size) +
    node_labels(labelled, size) +
    scale_edge_kinds(signs) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(add = 0.12 * span)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(add = 0.08 * span)) +
    ggplot2::coord_equal(clip = "off") +
    ggplot2::theme(
      axis.text = ggplot2::element_blank(), axis.title = ggplot2::element_blank(),
      axis.ticks = ggplot2::element_blank(), panel.grid.major = ggplot2::element_blank(),
      panel.border = if (panels == 1) ggplot2::element_blank() else ggplot2::element_rect()
    )
  caption <- c(plot$labels$caption, unlabelled_note(nrow(labelled), nrow(wanted)))
  plot + ggplot2::labs(caption = if (length(caption) > 0) paste(caption, collapse = "\n"))
}

unlabelled_note <- function(labelled, wanted) {
  if (labelled < wanted) {
    sprintf("%d of %d names are shown: lower `n`, or use `focus`.", labelled, wanted)
  }
}

node_points <- function(nodes, size) {
  roles <- c("regulator", "other")
  nodes$role <- factor(roles[2 - nodes$regulator], roles)
  nodes$fill <- ifelse(nodes$focus, "#F0E442", ifelse(nodes$regulator, "grey25", "grey88"))
  list(
    ggplot2::geom_point(
      aes(shape = .data$role, fill = I(.data$fill)), nodes,
      size = 3.6 * size, colour = "grey25"
    ),
    ggplot2::scale_shape_manual(
      NULL,
      values = c(regulator = 22, other = 21), breaks = intersect("regulator", nodes$role),
      guide = ggplot2::guide_legend(override.aes = list(fill = "grey25", size = 3))
    )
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

# The search ends by its count of steps and not by the clock, so a graph is always drawn alike.
node_labels <- function(nodes, size) {
  ggrepel::geom_text_repel(
    aes(label = .data$gene, fontface = ifelse(.data$regulator, "bold", "plain")), nodes,
    size = (1.5 + 2 * size) * (if (isTRUE(label_width(nodes$gene) > 10)) 0.75 else 1),
    point.size = 3 * size, box.padding = 0.12, bg.colour = "white",
    bg.r = 0.1, segment.size = 0.2, segment.colour = "grey50", max.overlaps = Inf, max.time = 60,
    max.iter = 5000, seed = 1
  )
}
