# Warns of a depth that a time series ignores.

check_series_depth <- function(data, frame) {
  if (is.null(data$depth) || nrow(data$values) != length(frame$time)) {
    return(NULL)
  }
  probes <- probe_genes(data$values, data$genes, PROBED_GENES)
  scores <- responses_cpp(frame_genes(frame, probes))
  counts <- as.matrix(data$values[frame$samples, probes, drop = FALSE])
  warn_notes(depth_note(scores, counts, data$depth[frame$samples]))
}

# Warns, and returns sentences for print().
warn_notes <- function(notes) {
  for (kind in names(notes)) warn_copulanet("{notes[[kind]]}", kind)
  unname(notes)
}

# Two genes that each correlate r with depth correlate r^2 with each other. A total made of a few
# genes says nothing of depth.
depth_note <- function(scores, counts, depth) {
  counts[!is.finite(counts)] <- 0
  if (!isTRUE(stats::median(colSums(counts)) < MOST_GENE_SHARE * sum(depth))) {
    return(NULL)
  }
  n <- nrow(scores)
  rest <- gene_scores(depth - counts)$values
  correlations <- colSums(scores * rest) / sqrt(colSums(scores^2) * pmax(colSums(rest^2), 1))
  r <- stats::quantile(correlations, 0.75, names = FALSE, na.rm = TRUE)
  if (isTRUE(r^2 * sqrt(n) > 0.5 && r * sqrt(n) > CONFOUNDING_Z)) {
    c(depth = sprintf(paste(
      "These counts rise with each sample's total (correlation %.2f), which makes false edges.",
      "Give the totals as `covariates`."
    ), r))
  }
}
