#' Plot the directional dependence of one pair
#'
#' @param x,object The result of [cdd()] or [cdd_pair()].
#' @param type What to draw.
#'   * `"density"`: the distribution of rho2 in each direction. The two come from the same data, so
#'     their overlap is no test: the subtitle gives the verdict.
#'   * `"fit"`: the two regressions over the ranks, with bands and at most 5,000 points.
#'   * `"trace"`: the draws of both rho2 and of their difference, in order, for each chain.
#' @inheritParams plot.copula_network
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' x <- rnorm(300)
#' pair <- cdd(x, y = x^2 + rnorm(300))
#' plot(pair)
#' plot(pair, "fit")
#' @export
plot.cdd <- function(x, ...) autoplot(x, ...)

#' @rdname plot.cdd
#' @method autoplot cdd
#' @export
autoplot.cdd <- function(object, type = c("density", "fit", "trace"), ...) {
  check_no_dots(...)
  plots <- list(density = plot_pair_density, fit = plot_pair_fit, trace = plot_pair_trace)
  type <- check_choice(type, names(plots))
  if (type != "fit" && nrow(object$draws) < 2) {
    stop_copulanet(
      c("A {.val {type}} plot needs draws.", i = "Raise {.arg bootstrap} in {.fn cdd_control}."),
      "argument"
    )
  }
  plots[[type]](object) + ggplot2::labs(subtitle = pair_verdict(object))
}

pair_directions <- function(pair) paste(pair$names, "->", rev(pair$names))

pair_verdict <- function(pair) {
  estimates <- pair$estimates
  evidence <- sprintf("(p = %.2g)", estimates$p_direction)[!is.na(estimates$p_direction)]
  verdict <- if (isTRUE(estimates$directed)) {
    ends <- c(estimates$from, estimates$to)
    paste(paste(if (estimates$delta < 0) rev(ends) else ends, collapse = " -> "), "is stronger")
  } else {
    paste0(pair$names[1], " -- ", pair$names[2], ": no direction established")
  }
  paste(c(verdict, evidence), collapse = " ")
}

plot_pair_density <- function(pair) {
  directions <- pair_directions(pair)
  draws <- tibble::tibble(
    direction = rep(directions, each = nrow(pair$draws)),
    rho2 = c(pair$draws$rho2_xy, pair$draws$rho2_yx)
  )
  new_plot(draws, aes(.data$rho2, colour = .data$direction, fill = .data$direction)) +
    ggplot2::geom_density(alpha = 0.3, trim = TRUE, adjust = 1.5, n = 256) +
    scale_levels(directions, c("colour", "fill")) +
    ggplot2::labs(x = quote(rho^2), y = "density")
}

plot_pair_fit <- function(pair) {
  fitted <- cdd_curves(pair)
  directions <- pair_directions(pair)
  ranks <- thin_rows(as.data.frame(fitted$points))
  points <- tibble::tibble(
    direction = factor(rep(directions, each = nrow(ranks)), directions),
    at = c(ranks$u, ranks$v), mean = c(ranks$v, ranks$u)
  )
  curves <- fitted$curves
  curves$direction <- factor(curves$direction, c("xy", "yx"), directions)
  new_plot(curves, aes(.data$at, .data$mean)) +
    ggplot2::geom_point(data = points, size = 0.7, alpha = min(0.6, 6 / sqrt(nrow(ranks)))) +
    ggplot2::geom_ribbon(
      aes(ymin = .data$low, ymax = .data$high, fill = .data$direction),
      curves[!is.na(curves$low), ],
      alpha = 0.3
    ) +
    ggplot2::geom_line(aes(colour = .data$direction), linewidth = 0.8) +
    ggplot2::facet_wrap(ggplot2::vars(.data$direction)) +
    scale_levels(directions, c("colour", "fill")) +
    ggplot2::coord_equal(xlim = c(0, 1), ylim = c(0, 1)) +
    ggplot2::labs(x = reword("rank of the first gene"), y = reword("rank of the second gene")) +
    ggplot2::theme(legend.position = "none")
}

plot_pair_trace <- function(pair) {
  draws <- thin_rows(pair$draws)
  quantities <- c(pair_directions(pair), "difference")
  traces <- tibble::tibble(
    quantity = factor(rep(quantities, each = nrow(draws)), quantities),
    chain = paste("chain", rep(draws$chain, 3)), iteration = rep(draws$iteration, 3),
    value = c(draws$rho2_xy, draws$rho2_yx, draws$delta)
  )
  new_plot(traces, aes(.data$iteration, .data$value, colour = .data$chain)) +
    ggplot2::geom_line(linewidth = 0.25, alpha = 0.7) +
    ggplot2::facet_wrap(ggplot2::vars(.data$quantity), ncol = 1, scales = "free_y") +
    scale_levels(unique(traces$chain)) +
    ggplot2::labs(x = "draw", y = quote(rho^2))
}
