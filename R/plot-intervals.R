plot_coefficients <- function(fit, n = 20, focus = NULL) {
  edges <- shown_edges(fit, n, focus)
  margin <- stats::qnorm(0.975) * edges$std_error
  effect_intervals(fit, edges, edges$estimate, edges$estimate - margin, edges$estimate + margin) +
    ggplot2::labs(x = "coefficient, with 95% interval")
}

plot_differences <- function(fit, n = 20, focus = NULL) {
  edges <- shown_edges(fit, n, focus)
  groups <- compared_groups(fit)
  effect_intervals(fit, edges, edges$difference, edges$difference_low, edges$difference_high) +
    ggplot2::labs(x = paste0(groups[2], " minus ", groups[1], ", with 95% interval"))
}

interval_rows <- function(edges, estimate, low, high, kind) {
  tibble::tibble(edge = top_down(edge_labels(edges)), estimate, low, high, kind)
}

interval_plot <- function(rows, edges, dodge = 0) {
  position <- ggplot2::position_dodge(dodge)
  new_plot(rows, aes(.data$estimate, .data$edge, colour = .data$kind)) +
    ggplot2::geom_vline(xintercept = 0, colour = MUTED) +
    ggplot2::geom_linerange(
      aes(xmin = .data$low, xmax = .data$high),
      position = position, orientation = "y", na.rm = TRUE
    ) +
    ggplot2::geom_point(position = position, na.rm = TRUE) +
    ggplot2::labs(y = NULL, subtitle = attr(edges, "subtitle"))
}

effect_intervals <- function(fit, edges, estimate, low, high) {
  signs <- sign_levels(fit)
  interval_plot(interval_rows(edges, estimate, low, high, edge_kinds(edges, signs)), edges) +
    scale_edge_kinds(signs)
}

plot_directions <- function(fit, n = 20, focus = NULL) {
  edges <- shown_edges(fit, n, focus)
  level <- fit$settings$control$level
  kinds <- c("first to second", "second to first", "asymmetric", "no asymmetry")
  column <- function(name, kind, panel) {
    ends <- edges[paste0(name, c("", "_low", "_high"))]
    rows <- interval_rows(edges, ends[[1]], ends[[2]], ends[[3]], kind)
    rows$panel <- factor(panel, c("rho2", "delta"), c("rho2 in each direction", "their difference"))
    rows
  }
  rows <- rbind(
    column("rho2", kinds[1], "rho2"), column("rho2_reverse", kinds[2], "rho2"),
    column("delta", kinds[4 - abs(asymmetries(edges))], "delta")
  )
  interval_plot(rows, edges, dodge = 0.6) +
    ggplot2::facet_grid(cols = ggplot2::vars(.data$panel), scales = "free_x", drop = FALSE) +
    scale_levels(kinds, colours = c(WARM, COOL, "black", MUTED)) +
    ggplot2::labs(x = paste0("estimate, with ", 100 * level, "% interval"))
}
