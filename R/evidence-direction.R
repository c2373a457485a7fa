# Fits both directions of pairs, and tests their difference.

# `fits`, a list of columns; `errors`, empty for a pair that was fitted; and with `keep_details`
# the `details` of both directions of the only pair.
fit_pairs <- function(pairs, samples, settings, execution, keep_details = FALSE) {
  options <- c(settings[c("method", "model")], settings$control, seed = execution$seed)
  slice <- function(tasks) {
    cdd_pair_input(
      samples, pairs$from[tasks], pairs$to[tasks],
      falling = pairs$estimate[tasks] < 0, serial = pairs$serial[tasks],
      options = options, keep_details = keep_details
    )
  }
  shards <- run_job("direction", length(pairs$from), slice, run_fits, execution)
  fits <- as.list(as.data.frame(do.call(rbind, lapply(shards, `[[`, "fits"))))
  list(fits = fits, errors = unlist(lapply(shards, `[[`, "errors")), details = shards[[1]]$details)
}

run_fits <- function(input, threads, progress) cdd_fit_cpp(input, threads, progress)

# Pairs whose fit failed or did not mix, as a network lists its suspect genes.
troubled_pairs <- function(pairs, result, genes) {
  reasons <- result$errors
  reasons[nzchar(reasons)] <- paste("pair not fitted:", reasons[nzchar(reasons)])
  reasons[which(result$fits$mixed == 0)] <- "the pair's chains did not mix"
  rows <- which(nzchar(reasons))
  gene_reasons(sprintf("%s -- %s", genes[pairs$from[rows]], genes[pairs$to[rows]]), reasons[rows])
}
