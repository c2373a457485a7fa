# The samples and their design, as the C++ core takes them.

# values, genes  as in `data`, on the samples whose covariates are known
# batch          integer labels; independent samples are sorted by them
# known          the adjustment for depth, covariates and the design, which every step uses
# tested         the adjustment of the tests: see adjust_unnamed()
# scored         the adjustment of the ranking, which loses by all but the surest of them
# closure        see sample_depth(); adjust_unnamed() adds `pull` and `doubt`
# strata         integer labels of samples alike in batch, depth and covariates
# labels         the LABEL_FIELDS of `data`
# adjusted       words for what `known` holds
cdd_samples <- function(data, safeguards, execution) {
  n_given <- nrow(data$values)
  data <- take_samples(data, usable_rows(data))
  n <- nrow(data$values)
  batch <- group_labels(data$batch, n)
  check_enough_samples(n, max(batch, 1), ncol(data$covariates) %||% 0, execution$call)
  depth <- if (safeguards$depth) sample_depth(data, execution$threads)
  recounted <- !is.null(depth$units)
  if (recounted) data$values <- as_counts_again(data$values, depth$units, execution$threads)
  covariates <- cbind(data$covariates, depth$values)
  series <- if (is_ordered(data)) group_labels(data$series, n)
  groups <- design_groups(data, safeguards$groups, execution$threads)
  known <- new_adjustment(covariates, batch, groups, series)
  list(
    values = data$values, genes = data$genes, batch = batch, known = known, tested = known,
    scored = new_adjustment(cbind(data$covariates, if (isTRUE(depth$exact)) depth$values), batch),
    closure = depth$closure %||% double(length(data$genes)),
    strata = covariate_strata(covariates, batch),
    labels = data[LABEL_FIELDS],
    adjusted = c(depth$label, design_words(data), GROUP_WORDS[names(groups)], use.names = FALSE),
    notes = c(missing_covariate_note(n_given - n), RECOUNT_NOTE[recounted])
  )
}

RECOUNT_NOTE <- "The normalised values were turned back into counts."

missing_covariate_note <- function(n) {
  paste(counted(n, "sample"), "with a missing covariate left out.")[n > 0]
}

is_ordered <- function(data) !is.null(data$time) || !is.null(data$series)

usable_rows <- function(data) {
  rows <- seq_len(nrow(data$values))
  if (!is.null(data$covariates)) rows <- which(stats::complete.cases(data$covariates))
  if (is_ordered(data) || is.null(data$batch)) rows else rows[order(data$batch[rows])]
}

design_words <- function(data) {
  c(
    if (!is.null(data$covariates)) counted(ncol(data$covariates), "covariate"),
    if (nlevels(data$batch) > 1) counted(nlevels(data$batch), "batch", "batches")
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

stored_samples <- function(samples) samples[!names(samples) %in% c("scores", "scored", "regulons")]

# What a shard needs for `genes`, which it numbers from 1 in this order.
cdd_input <- function(samples, genes, ..., adjustment = samples$tested) {
  scores <- if (is.null(samples$scores)) {
    gene_scores(take_columns(samples$values, genes), "normal", samples$batch)
  } else {
    pick_scores(samples$scores, genes)
  }
  by_gene <- function(field) samples[[field]][genes] %||% double(length(genes))
  list(
    scores = scores, adjustment = adjustment %||% format_1_adjustment(samples),
    closure = by_gene("closure"), pull = by_gene("pull"), doubt = by_gene("doubt"),
    strata = samples$strata, genes = genes, names = enc2utf8(samples$genes[genes]), ...
  )
}

format_1_adjustment <- function(samples) {
  adjustment <- new_adjustment(NULL, samples$batch, series = samples$series)
  replace(adjustment, "terms", list(samples$covariates))
}

# The samples of some genes only.
take_sample_genes <- function(samples, genes) {
  samples$stand_ins <- NULL
  samples$values <- take_columns(samples$values, genes)
  for (field in c("genes", "closure", "pull", "doubt")) {
    samples[[field]] <- samples[[field]][genes]
  }
  samples
}

# The same for a table of pairs, whose estimates do not depend on the other genes.
cdd_pair_input <- function(samples, from, to, ...) {
  from <- stand_in_for(samples$stand_ins, from, to)
  genes <- sort(unique(c(from, to)))
  cdd_input(
    samples, genes,
    from = match(from, genes), to = match(to, genes), ..., adjustment = samples$known
  )
}
