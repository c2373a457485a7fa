# Rows may differ in noise by their time step, by their series, and one by one.
weigh_rows <- function(frame, threads) {
  groupings <- list(frame$step, frame$series[frame$samples], frame$samples)
  groupings <- lapply(Filter(length, groupings), numbered)
  chance <- stats::qchisq(CHANCE_QUANTILE, vapply(groupings, max, 0L))
  frame$scale <- row_scales_cpp(own_residuals(frame, threads), groupings, chance)
  frame
}
