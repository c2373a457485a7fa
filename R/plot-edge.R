# The data behind one edge: for each source, as measured and as its test sees them.

plot_edge <- function(fit, regulator = NULL, target = NULL, colour = NULL, call = caller_env(2)) {
  edge <- chosen_edge(fit, regulator, target)
  sources <- fit[["sources"]] %||% stats::setNames(list(fit), network_kind(fit)$source)
  views <- if (length(edge$from) == 1 && length(edge$to) == 1 && edge$from != edge$to) {
    Filter(Negate(is.null), lapply(sources, edge_view, edge$from, edge$to))
  }
  if (length(views) == 0) {
    return(empty_plot("No source has data on this pair."))
  }
  colour <- chosen_colour(colour, views, call)
  points <- stack_columns(Map(view_points, views, names(views), list(colour)))
  points$panel <- factor(points$panel, unique(points$panel))
  groups <- utils::head(names(sort(-table(points$group))), length(PALETTE))
  points$group <- factor(points$group, groups)
  new_plot(points, aes(.data$x, .data$y)) +
    ggplot2::geom_point(
      aes(colour = .data$group, alpha = .data$alpha),
      size = 1.1, show.legend = c(colour = length(groups) > 0, alpha = FALSE)
    ) +
    ggplot2::geom_line(data = fitted_lines(points), linewidth = 0.7) +
    ggplot2::facet_wrap("panel", scales = "free", ncol = 2) +
    ggplot2::scale_x_continuous(breaks = group_breaks) +
    ggplot2::scale_alpha_identity() +
    ggplot2::scale_colour_manual(colour, values = PALETTE, breaks = groups, na.value = "grey40") +
    ggplot2::labs(x = edge$from, y = edge$to, subtitle = edge_summary(fit, edge))
}

# What one fit holds on an edge, or NULL:
#   measured, adjusted  matrices with a row a sample, and a column for each gene of the edge
#   labels              the samples' LABEL_FIELDS
#   axis                words for what the horizontal axis shows
#   perturbed           TRUE for the perturbed samples, if the axis is that and no level
edge_view <- function(fit, from, to) UseMethod("edge_view")

#' @export
edge_view.cdd_network <- function(fit, from, to) {
  samples <- fit$model$samples
  column <- measured_as(samples, from, to)
  genes <- match(c(column, to), samples$genes)
  if (anyNA(genes)) {
    return(NULL)
  }
  measured <- as.matrix(take_columns(samples$values, genes))
  adjusted <- adjusted_scores(samples, genes, 1L) * sqrt(nrow(measured))
  list(
    measured = measured, adjusted = replace(adjusted, is.na(measured), NA),
    labels = samples$labels, axis = paste(stand_in_words(fit, from), "at the same time")
  )
}

#' @export
edge_view.granger_network <- function(fit, from, to) {
  found <- take_edges(fit$edges, which(fit$edges$from == from & fit$edges$to == to))
  if (length(found$lag) == 0) {
    return(NULL)
  }
  partial <- partial_residuals(fit, found)
  data <- fit$model[["data"]]
  frame <- granger_model(fit)$frame
  column <- measured_as(frame, from, to)
  values <- named_scores(frame, c(column, to))
  measured <- c(column, to) %in% colnames(data$values)
  if (any(measured)) values[, measured] <- as.matrix(data$values[, c(column, to)[measured]])
  list(
    measured = cbind(values[partial$row - found$lag, 1], values[partial$row, 2]),
    adjusted = cbind(partial$earlier, partial$value),
    labels = lapply(data[LABEL_FIELDS], take_rows, partial$row),
    axis = paste(stand_in_words(fit, from), counted(found$lag, "step"), "earlier")
  )
}

#' @export
edge_view.perturbation_network <- function(fit, from, to) {
  if (!is_candidate(from, to, fit)) {
    return(NULL)
  }
  design <- fit$model$design
  data <- fit$model$data
  perturbed <- perturbed_samples(design)[, from] == 1
  rows <- which(perturbed | is_control(design) | !fit$model$has_controls)
  values <- take_columns(data$values, to)
  scores <- if (is.null(fit$model$scores)) {
    gene_scores(values, "normal", data$batch)
  } else {
    take_scores(fit$model$scores, match(to, colnames(data$values)))
  }
  nuisance <- design$nuisance %*% fit_effects(design, scores, 1L)$nuisance
  adjusted <- dense_scores(scores, 1L) - nuisance
  labels <- lapply(data[setdiff(LABEL_FIELDS, "perturbed")], take_rows, rows)
  list(
    measured = cbind(perturbed, values[, 1])[rows, ], labels = labels, perturbed = perturbed[rows],
    adjusted = cbind(perturbed, adjusted[, 1])[rows, ], axis = "0: others, 1: regulator perturbed"
  )
}

stand_in_words <- function(fit, from) {
  if (any(fit$edges[["known"]] & fit$edges$from == from)) "regulator's activity" else "regulator"
}

# Each way to group the samples of a view, the likeliest to be a condition first.
groupings <- function(view) {
  labels <- view$labels
  roles <- labels[setdiff(names(labels), "annotations")]
  c(as.list(labels$annotations), Filter(Negate(is.null), roles))
}

# By default, the first grouping that the palette can show.
chosen_colour <- function(colour, views, call) {
  known <- do.call(c, unname(lapply(views, groupings)))
  if (!is.null(colour)) {
    return(check_choice(colour, unique(c(names(known), "none")), arg = "colour", call = call))
  }
  sizes <- vapply(known, function(group) length(unique(group)), 0L)
  c(names(known)[sizes > 1 & sizes <= length(PALETTE)], "none")[1]
}

view_points <- function(view, source, colour) {
  group <- as.character(groupings(view)[[colour]] %||% NA)
  stack_columns(Map(function(values, stage) {
    points <- data.frame(
      x = values[, 1], y = values[, 2], group,
      panel = paste0(chartr("_", " ", source), ": ", stage, "\n(", view$axis, ")"), row.names = NULL
    )
    points <- points[is.finite(points$x + points$y), ]
    points$line <- if (nrow(points) > 0) stats::lm.fit(cbind(1, points$x), points$y)$fitted.values
    points$at <- points$x
    if (!is.null(view$perturbed)) {
      points <- stack_columns(lapply(split(points, points$x), thin_rows, 1000))
      # The golden ratio spreads the points evenly, with no random numbers.
      points$x <- points$x + ((seq_along(points$x) * 0.618034 + 0.5) %% 1 - 0.5) / 3
    }
    points <- thin_rows(points, 3000)
    cbind(points, alpha = rep(min(0.85, 14 / sqrt(nrow(points))), nrow(points)))
  }, view[c("measured", "adjusted")], c("as measured", "adjusted")))
}

# Panels of two groups run from just below 0 to just above 1, and have no values in between.
group_breaks <- function(limits) {
  if (all(abs(limits - 0:1) < 0.25)) 0:1 else pretty(limits, 4)
}

fitted_lines <- function(points) {
  unique(data.frame(x = points$at, y = points$line, panel = points$panel))
}

edge_summary <- function(fit, edge) {
  edges <- fit$edges
  forward <- edges$from == edge$from & edges$to == edge$to
  back <- edges$from == edge$to & edges$to == edge$from & !is.na(edges[["score_reverse"]] %||% NA)
  found <- edges[which(forward | back), ]
  if (nrow(found) == 0) {
    return(paste(edge$from, "and", edge$to, "are not among the edges that were kept"))
  }
  sources <- found[["sources"]] %||% NA
  paste0(
    edge_labels(found), sprintf(", q = %.2g", found$q_value), if (!found$selected) ", not selected",
    if (!is.na(sources)) paste("\nSupported by:", chartr("_", " ", sources))
  )
}
