# Looks for two things that make every gene depend on every other when the call ignores them.

probe_genes <- function(genes) {
  by_name <- order(name_ranks(genes))
  by_name[unique(round(seq(1, length(genes), length.out = PROBED_GENES)))]
}

check_series_depth <- function(data, frame) {
  if (is.null(data$depth) || nrow(data$values) != length(frame$time)) {
    return(NULL)
  }
  probes <- probe_genes(data$genes)
  scores <- responses_cpp(frame_genes(frame, probes))
  counts <- as.matrix(data$values[frame$samples, probes, drop = FALSE])
  warn_notes(depth_note(scores, counts, data$depth[frame$samples]))
}

check_confounding <- function(samples) {
  probes <- probe_genes(samples$genes)
  scores <- adjusted_scores_cpp(cdd_input(samples, probes))
  values <- as.matrix(take_columns(samples$values, probes))
  warn_notes(c(
    if (is.null(samples$series) && !any(apply(values, 2, is_sort_key))) serial_note(scores),
    if (!is.null(samples$depth)) depth_note(scores, values, samples$depth)
  ))
}

# Warns, and returns sentences for print().
warn_notes <- function(notes) {
  for (kind in names(notes)) warn_copulanet("{notes[[kind]]}", kind)
  unname(notes)
}

# Independent samples that were sorted by one gene only look ordered.
is_sort_key <- function(values) {
  steps <- sign(diff(values[is.finite(values)]))
  abs(sum(steps)) > max(0.99 * sum(steps != 0), 0.25 * length(steps))
}

# `scores` has unit columns. It takes two genes with memory to make a false edge.
serial_note <- function(scores) {
  n <- nrow(scores)
  memory <- colSums(scores[-1, , drop = FALSE] * scores[-n, , drop = FALSE])
  memory <- stats::quantile(memory, 0.5, type = 1, names = FALSE)
  if (memory > max(SERIAL_MEMORY, CONFOUNDING_Z / sqrt(n))) {
    c(serial = sprintf(paste(
      "Neighbouring samples are alike (autocorrelation %.2f), which makes false edges.",
      "Give `time` or `series` if they are ordered, or `batch` if they come in groups."
    ), memory))
  }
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
