# How often an edge is found again in half of the samples.

# For each of `keys`, the share of `count` half-samples in which `find(rows)` returns it; NULL if
# `count` is 0. Rows of one of `groups` stay together.
half_sample_shares <- function(keys, groups, count, seed, find) {
  if (count == 0) {
    return(NULL)
  }
  halves <- half_samples(groups, count, seed)
  found <- lapply(cli::cli_progress_along(halves, "Resampling"), function(k) find(halves[[k]]))
  tabulate(match(unlist(found), keys), length(keys)) / count
}

half_samples <- function(groups, count, seed) {
  draw <- function() which(groups %in% sample.int(max(groups), ceiling(max(groups) / 2)))
  withr::with_seed(
    seed, replicate(count, draw(), simplify = FALSE),
    .rng_kind = "Mersenne-Twister", .rng_sample_kind = "Rejection"
  )
}

# Rows in time order are resampled by series, or in blocks.
resampling_groups <- function(frame) {
  row_groups(frame, ENOUGH_SERIES, 2 * ceiling(sqrt(length(frame$samples)) / 2))
}
