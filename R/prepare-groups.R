# The course that series share and each one's own level, as groups whose means are removed.

GROUP_WORDS <- c(course = "the course that the series share", levels = "each series' own level")

# Those of the `wanted` groups that the genes show.
design_groups <- function(data, wanted, threads) {
  levels <- pool_singles(data$series)
  if (nlevels(levels) < 2 || length(wanted) == 0) {
    return(list())
  }
  probes <- probe_genes(data$values, data$genes, MEMORY_PROBES)
  scores <- complete_scores(take_columns(data$values, probes), data$batch, threads)
  groups <- list(
    course = if ("course" %in% wanted) shared_course(centre_within(scores, levels), data, levels),
    levels = if ("levels" %in% wanted && nlevels(levels) > nlevels(data$batch)) levels
  )
  if (!is.null(groups$course)) scores <- centre_within(scores, groups$course)
  if (!is.null(groups$levels) && !has_group_means(scores, levels)) groups$levels <- NULL
  Filter(Negate(is.null), groups)
}

# Each time within each condition, if most times recur. Series of one sample have no course.
shared_course <- function(scores, data, levels) {
  rows <- which(levels != 0)
  if (is.null(data$time) || mean(duplicated(data$time[rows])) < 1 / 2) {
    return(NULL)
  }
  time <- data$time[rows]
  condition <- series_conditions(scores[rows, , drop = FALSE], time, data$series[rows])
  course <- pool_singles(replace(character(length(levels)), rows, paste(condition, time)))
  if (has_group_means(scores, course)) course
}

# A sample that is alone in its group would be lost with the group's mean. These share the label 0.
pool_singles <- function(labels) {
  first <- match(labels, labels)
  factor(first * (tabulate(first)[first] > 1))
}

# Dense normal scores within batches, with 0 for a missing value.
complete_scores <- function(values, batch, threads) {
  scores <- gene_scores(as.matrix(values), "normal", batch, threads)$values
  replace(scores, is.na(scores), 0)
}
