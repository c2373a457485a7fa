# What the shared methods need to know of each kind of network.
#   engine, title  its name in glance() and in print()
#   directed       whether a -> b and b -> a are two tests
#   noun, signs    what plots call an edge, and a positive and a negative one
#   columns        those that print() shows, where the table has them
#   plots          its own plot types
#   headline       a function of the fit, for the first line of print()
#   remarks        a function of the fit, for the lines that print() adds to its notes
#   source         its name in a join, if it can be joined
#   orients        what gives its edges their direction, if anything does
#   effect         the scale of its edge_effects(), if it has any
network_kind <- function(fit) UseMethod("network_kind")

new_kind <- function(...) {
  usual <- list(
    directed = TRUE, noun = "edge", signs = c("positive", "negative"), headline = count_selected,
    remarks = function(fit) NULL
  )
  utils::modifyList(usual, list(...))
}

#' @export
network_kind.granger_network <- function(fit) {
  new_kind(
    source = "lagged", orients = "time",
    engine = "granger", title = "Granger network", effect = "standardised coefficients",
    columns = c("lag", "estimate", "frequency", "score", "q_value"), remarks = granger_remarks,
    plots = list(
      intervals = plot_coefficients, series = plot_series, path = plot_target_path,
      residuals = plot_residuals, edge = plot_edge
    )
  )
}

#' @export
network_kind.cdd_network <- function(fit) {
  new_kind(
    source = "same_time", engine = "cdd", title = "CDD network", directed = FALSE,
    effect = "Fisher's z of the correlation of normal scores",
    columns = c("rho2", "rho2_reverse", "frequency", "score", "q_value"),
    plots = list(edge = plot_edge, intervals = plot_directions), remarks = pooled_remark
  )
}

#' @export
network_kind.copula_comparison <- function(fit) {
  new_kind(
    engine = "comparison", title = "Network comparison", noun = "changed edge",
    signs = paste(c("higher in", "lower in"), compared_groups(fit)[2]), headline = count_differing,
    columns = c("lag", "estimate_a", "estimate_b", "difference", "q_value"),
    plots = list(intervals = plot_differences)
  )
}

# A comparison of format 1 has no names for its groups.
compared_groups <- function(fit) fit$settings[["groups"]] %||% c("a", "b")
