# What the plots share. Colours are from the Okabe-Ito palette, which colour-blind readers can tell
# apart. Labels are plain ASCII text, never parsed, so that any gene name is safe on any device.

WARM <- "#D55E00"
COOL <- "#0072B2"
MUTED <- "grey60"
PALETTE <- c(WARM, COOL, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")

#' @importFrom ggplot2 aes
theme_copulanet <- function() {
  ggplot2::theme_bw() + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(),
    panel.grid.major = ggplot2::element_line(colour = "grey94"),
    strip.background = ggplot2::element_blank(),
    panel.spacing = ggplot2::unit(0.9, "lines"),
    plot.title.position = "plot",
    legend.position = "bottom"
  )
}

new_plot <- function(data, mapping) ggplot2::ggplot(data, mapping) + theme_copulanet()

empty_plot <- function(reason) {
  new_plot(NULL, aes()) + ggplot2::labs(subtitle = paste("Nothing to draw.", reason))
}

# A colour for each level, in order; the legend shows those that are drawn.
scale_levels <- function(levels, aesthetics = "colour", colours = PALETTE, title = NULL) {
  values <- stats::setNames(rep_len(colours, length(levels)), levels)
  ggplot2::scale_colour_manual(
    name = title,
    values = values, limits = function(drawn) levels[levels %in% drawn], aesthetics = aesthetics
  )
}

zero_line <- function() ggplot2::geom_hline(yintercept = 0, colour = MUTED)

# A factor whose first value is drawn at the top of a y axis.
top_down <- function(x) factor(x, rev(unique(x)))

whole_breaks <- function(limits) {
  breaks <- pretty(limits)
  breaks[breaks == round(breaks)]
}

# Evenly spaced rows, no more than a figure can show.
thin_rows <- function(table, n = 5000) {
  table[unique(round(seq(1, nrow(table), length.out = min(n, nrow(table))))), , drop = FALSE]
}

check_genes <- function(x, genes, role, several = FALSE, arg = caller_arg(x), call = caller_env()) {
  if (!is.character(x) || length(x) == 0 || (!several && length(x) > 1)) {
    stop_argument(x, if (several) "gene names" else "one gene name", arg, call)
  }
  if (!all(x %in% genes)) {
    stop_copulanet(c(
      "{.arg {arg}} must be among the {reword(role)} of the fit.",
      x = "Not found: {some(setdiff(x, genes))}", i = "The fit has: {some(genes)}"
    ), "argument", call = call)
  }
  x
}
