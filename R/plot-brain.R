# A network drawn inside the outline of a brain, from MNI coordinates in millimetres: x runs to the
# right, y to the front and z up.

plot_brain <- function(fit, n = 30, focus = NULL, coordinates = NULL,
                       views = c("left", "top", "right")) {
  check_mni(coordinates, call = caller_env())
  edges <- shown_edges(fit, n, focus)
  edges$kind <- edge_kinds(edges, sign_levels(fit))
  strength <- edge_strength(edges)
  edges$strength <- strength$value
  nodes <- tag_regions(coordinates, c(focus, rbind(edges$from, edges$to)))
  layers <- lay_out_views(views, nodes, edges)
  map <- ggplot2::ggplot(mapping = aes(.data$x, .data$y)) +
    outline_layers(layers$outline, layers$marks) +
    region_layers(layers$nodes) +
    connection_layers(layers$edges) +
    asymmetry_marks(layers$edges[!layers$edges$arrow, ], size = 0.6) +
    region_labels(layers$nodes) +
    scale_edge_kinds(sign_levels(fit)) +
    ggplot2::scale_linewidth(strength$name, range = c(0.25, 1.1), labels = short_number) +
    ggplot2::coord_equal(clip = "off") +
    ggplot2::labs(subtitle = attr(edges, "subtitle")) +
    theme_brain()
  caption <- c(map$labels$caption, region_key(nodes))
  map + ggplot2::labs(caption = if (length(caption) > 0) paste(caption, collapse = "\n"))
}

short_number <- function(x) format(x, digits = 2)

# The size of the effect where the engine has one, and otherwise the score.
edge_strength <- function(edges) {
  column <- intersect(c("difference", "estimate", "rho2", "score"), names(edges))[1]
  list(name = column, value = pmax(abs(edges[[column]]), 0, na.rm = TRUE))
}

# The characters of names that a view has room for. Past that, regions are numbered, with a key.
MOST_LABEL_CHARACTERS <- 160

# Adds `tag`, the label of each region of `shown`; the others have `NA`.
tag_regions <- function(nodes, shown) {
  shown <- which(nodes$gene %in% shown)
  fits <- sum(nchar(nodes$gene[shown], "width")) <= MOST_LABEL_CHARACTERS ||
    all(nchar(nodes$gene[shown], "width") <= 3)
  nodes$tag <- NA_character_
  nodes$tag[shown] <- if (fits) nodes$gene[shown] else seq_along(shown)
  nodes
}

region_key <- function(nodes, width = 110) {
  keyed <- nodes[which(nodes$tag != nodes$gene), ]
  if (nrow(keyed) == 0) {
    return(NULL)
  }
  entries <- paste(keyed$tag, keyed$gene)
  lines <- split(entries, cumsum(nchar(entries, "width") + 3) %/% width)
  vapply(lines, paste, "", collapse = ";  ")
}

# The views side by side in one panel, so that they share a scale.
lay_out_views <- function(views, nodes, edges) {
  gap <- 26
  left <- 0
  panels <- list()
  for (name in views) {
    view <- BRAIN_VIEWS[[name]]
    outline <- view_outline(view)
    shift <- complex(real = left - min(outline$x), imaginary = -mean(range(outline$y)))
    left <- left + diff(range(outline$x)) + gap
    panels[[name]] <- draw_view(name, outline, nodes, edges, shift)
  }
  parts <- rlang::set_names(names(panels[[1]]))
  lapply(parts, function(part) do.call(rbind, lapply(panels, `[[`, part)))
}

draw_view <- function(name, outline, nodes, edges, shift) {
  view <- BRAIN_VIEWS[[name]]
  nodes <- nodes[view$hemisphere * nodes$x >= -MIDLINE_MM, ]
  place <- complex(real = view$mirror * nodes[[view$axes[1]]], imaginary = nodes[[view$axes[2]]])
  nodes[c("x", "y")] <- list(Re(place + shift), Im(place + shift))
  edges <- edges[edges$from %in% nodes$gene & edges$to %in% nodes$gene, ]
  outline[c("x", "y")] <- list(outline$x + Re(shift), outline$y + Im(shift))
  outline$part <- paste(name, outline$part)
  list(
    outline = outline, marks = view_marks(view, outline), nodes = nodes,
    edges = edge_arcs(edges, nodes)
  )
}

# The title of a view, and a letter on each side of it.
view_marks <- function(view, outline) {
  sides <- range(outline$x)
  data.frame(
    x = c(sides + c(8, -8), mean(sides)), y = c(rep(max(outline$y) - 3, 2), min(outline$y) - 11),
    text = c(view$sides, view$title), face = c("bold", "bold", "plain")
  )
}

# Weak edges come first, to lie under the strong ones. Each stops short of its regions.
edge_arcs <- function(edges, nodes) {
  edges <- edges[order(edges$strength), ]
  place <- complex(real = nodes$x, imaginary = nodes$y)
  start <- place[match(edges$from, nodes$gene)]
  end <- place[match(edges$to, nodes$gene)]
  inset <- (end - start) * pmin(3.2 / Mod(end - start), 0.2)
  arcs <- data.frame(
    x = Re(start + inset), y = Im(start + inset), xend = Re(end - inset), yend = Im(end - inset),
    arrow = has_arrow(edges), asymmetry = asymmetries(edges), kind = edges$kind,
    strength = edges$strength
  )
  arcs[start != end, ]
}

outline_layers <- function(outline, marks) {
  list(
    ggplot2::geom_polygon(
      aes(group = factor(.data$part, unique(.data$part))), outline,
      fill = "grey97", colour = "grey65", linewidth = 0.35
    ),
    ggplot2::geom_text(
      aes(label = .data$text, fontface = .data$face), marks,
      size = 3.2, colour = "grey30"
    )
  )
}

region_layers <- function(nodes) {
  list(
    ggplot2::geom_point(data = nodes[is.na(nodes$tag), ], size = 0.5, colour = "grey78"),
    ggplot2::geom_point(data = nodes[!is.na(nodes$tag), ], size = 1.5, colour = "grey20")
  )
}

# Arrows bend to their right, which parts a -> b from b -> a.
connection_layers <- function(arcs) {
  mapping <- aes(
    xend = .data$xend, yend = .data$yend, colour = .data$kind, linewidth = .data$strength
  )
  head <- ggplot2::arrow(22, ggplot2::unit(1.7, "mm"), type = "closed")
  list(
    ggplot2::geom_segment(mapping, arcs[!arcs$arrow, ], alpha = 0.85, key_glyph = "path"),
    if (any(arcs$arrow)) {
      ggplot2::geom_curve(
        mapping, arcs[arcs$arrow, ],
        curvature = 0.15, arrow = head, key_glyph = "path"
      )
    }
  )
}

# The search ends by its count of steps and not by the clock, so a map is always drawn alike.
region_labels <- function(nodes) {
  ggrepel::geom_text_repel(
    aes(label = .data$tag), nodes[!is.na(nodes$tag), ],
    size = 2.4, bg.colour = "white", bg.r = 0.12, box.padding = 0.15, point.size = 1.5,
    segment.size = 0.2, segment.colour = "grey40", min.segment.length = 0.25,
    max.overlaps = Inf, max.time = 60, max.iter = 20000, seed = 1
  )
}

theme_brain <- function() {
  ggplot2::theme_void() + ggplot2::theme(
    legend.position = "bottom",
    plot.caption = ggplot2::element_text(hjust = 0, size = 7, colour = "grey20"),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.margin = ggplot2::margin(6, 6, 6, 6)
  )
}

check_views <- function(views, call) {
  if (!is.character(views) || length(views) == 0 || !all(views %in% names(BRAIN_VIEWS))) {
    expected <- paste("some of", toString(dQuote(names(BRAIN_VIEWS), FALSE)))
    stop_argument(views, expected, "views", call)
  }
  unique(views)
}

check_mni <- function(coordinates, call) {
  if (is.null(coordinates[["z"]])) {
    stop_copulanet(c(
      "A brain map needs three {.arg coordinates} for each region.",
      i = "Give a table with the MNI columns {.field x}, {.field y} and {.field z}."
    ), "argument", call = call)
  }
  place <- t(coordinates[c("x", "y", "z")])
  outside <- colSums(place < MNI_BOX$low | place > MNI_BOX$high) > 0
  if (any(outside) || max(abs(place)) < MIDLINE_MM) {
    stop_copulanet(c(
      "{.arg coordinates} must be MNI coordinates, in millimetres.",
      x = if (any(outside)) "Outside the brain: {some(coordinates$gene[outside])}",
      i = "For other positions, use {.code type = \"graph\"}."
    ), "argument", call = call)
  }
}
