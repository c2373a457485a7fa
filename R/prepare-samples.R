# The samples and their design, as the C++ core takes them.

# values, genes  as in `data`, on the samples whose covariates are known
# batch          integer labels; independent samples are sorted by them
# covariates     an orthonormal basis of their effects within batches
# strata         integer labels of samples alike in batch and covariates
# series         integer labels, or NULL if the samples are independent
# labels         the `time`, `series` and `batch` of the call
cdd_samples <- function(data, call) {
  ordered <- !is.null(data$time) || !is.null(data$series)
  rows <- seq_len(nrow(data$values))
  if (!is.null(data$covariates)) rows <- which(stats::complete.cases(data$covariates))
  dropped <- nrow(data$values) - length(rows)
  if (!ordered && !is.null(data$batch)) rows <- rows[order(data$batch[rows])]
  data <- take_samples(data, rows)
  n <- length(rows)
  batch <- group_labels(data$batch, n)
  check_enough_samples(n, max(batch, 1), ncol(data$covariates) %||% 0, call)
  room <- min(MAX_COVARIATE_TERMS, (n - max(batch)) / SAMPLES_PER_TERM)
  terms <- if (!is.null(data$covariates)) covariate_terms(data$covariates, batch, room)
  list(
    values = data$values, genes = data$genes, depth = data$depth, batch = batch,
    covariates = orthonormal_within(terms %||% matrix(0, n, 0), batch),
    strata = covariate_strata(data$covariates, batch),
    series = if (ordered) group_labels(data$series, n), labels = data[c("time", "series", "batch")],
    notes = paste(counted(dropped, "sample"), "with a missing covariate left out.")[dropped > 0]
  )
}

check_enough_samples <- function(n, n_batches, n_covariates, call) {
  if (n - (n_batches - 1) - n_covariates >= MIN_CDD_SAMPLES) {
    return(invisible())
  }
  stop_input(c(
    "Directional dependence needs at least {MIN_CDD_SAMPLES} samples, and one more for each
     covariate and each further batch.",
    x = "Usable samples: {n}. Covariates: {n_covariates}. Batches: {n_batches}."
  ), call)
}

# Halves each batch along its widest covariate, again and again, into about n^(1/3) strata.
covariate_strata <- function(covariates, batch) {
  if (is.null(covariates)) {
    return(batch)
  }
  scores <- gene_scores(covariates)$values
  smallest <- max(MIN_STRATUM, nrow(scores)^(2 / 3) / 2)
  halve <- function(rows) {
    if (length(rows) < 2 * smallest) {
      return(list(rows))
    }
    z <- scores[rows, which.max(apply(scores[rows, , drop = FALSE], 2, stats::var))]
    low <- z <= stats::median(z)
    if (all(low)) low <- z < stats::median(z)
    if (any(low)) c(halve(rows[low]), halve(rows[!low])) else list(rows)
  }
  strata <- unlist(lapply(split(seq_along(batch), batch), halve), recursive = FALSE)
  replace(batch, unlist(strata, use.names = FALSE), rep(seq_along(strata), lengths(strata)))
}

# A fit ranks its genes once, here. It stores their values, so its methods rank those they ask for.
with_scores <- function(samples, threads) {
  c(samples, list(scores = gene_scores(samples$values, "normal", samples$batch, threads)))
}

# What a shard needs for `genes`, which it numbers from 1 in this order.
cdd_input <- function(samples, genes, ...) {
  scores <- if (is.null(samples$scores)) {
    gene_scores(take_columns(samples$values, genes), "normal", samples$batch)
  } else {
    take_scores(samples$scores, genes)
  }
  c(
    samples[c("covariates", "strata", "series")],
    list(scores = scores, genes = genes, names = enc2utf8(samples$genes[genes]), ...)
  )
}

# The same for a table of pairs.
cdd_pair_input <- function(samples, from, to, ...) {
  genes <- sort(unique(c(from, to)))
  cdd_input(samples, genes, from = match(from, genes), to = match(to, genes), ...)
}
