# Measures regulators by their known targets.
#
# A target must not count towards the activity against which it is tested. So the known targets are
# dealt into folds, and a regulator has one activity for the targets of each fold, made without
# them. These are further columns after the genes; only the engines see them.

# For each regulator that has a known target in `data`, by name: its targets' `gene` (an index),
# `weight` and `sign`, and its own `transcript` (an index, or NA).
measured_regulons <- function(data) {
  edges <- data$known$edges
  edges$gene <- match(edges$to, data$genes)
  edges <- take_edges(edges, !is.na(edges$gene) & edges$from %in% data$known$regulators)
  rows <- split(seq_along(edges$from), factor(edges$from, unique(edges$from)))
  Map(function(rows, transcript) {
    c(take_edges(edges[c("gene", "weight", "sign")], rows), transcript = transcript)
  }, rows, match(names(rows), data$genes))
}

# Settles the regulators of a fit, and what measures each. `data$known` becomes:
#   genes, regulators  the fit's genes, with the unmeasured regulators last; indices into them
#   regulons           from measured_regulons()
#   fold               for each of `genes`; fold 1 holds those that are no known target
#   columns            regulators x folds: the column that stands for each
#   names, activities  the names of all columns, and the regulon behind each added one
#   untested           the (from, to) that no column can test
# `data$regulators` keeps those that were measured.
plan_activities <- function(data, call) {
  if (is.null(data$known)) {
    return(data)
  }
  regulons <- measured_regulons(data)
  check_some_regulon(length(regulons) > 0, 1, call)
  genes <- union(data$genes, names(regulons))
  regulators <- which(genes %in% data$known$regulators)
  check_has_pair(c(list(genes = genes, regulators = regulators), data), call)
  fold <- deal_folds(regulons, data$targets, genes)
  data$notes <- c(data$notes, activity_note(length(regulons), length(regulators)))
  data$known <- c(
    list(genes = genes, regulators = regulators, regulons = regulons, fold = fold),
    activity_columns(regulons, genes, regulators, fold)
  )
  data
}

check_some_regulon <- function(usable, min_targets, call) {
  if (!any(usable)) {
    stop_input(
      "A regulator of {.arg known} must have at least {min_targets} target{?s} that var{?ies/y}.",
      call
    )
  }
}

activity_note <- function(n_active, n_regulators) {
  paste0(
    "Measured by the activity of their known targets: ", counted(n_active, "regulator"),
    if (n_regulators > n_active) {
      paste0("; by their own transcript: ", big_number(n_regulators - n_active))
    }, "."
  )
}

# Each target in turn joins the fold that has taken least from its regulators, so that small
# regulons are spread over all folds.
deal_folds <- function(regulons, targets, genes) {
  members <- lapply(regulons, `[[`, "gene")
  sizes <- lengths(members)
  regulons_of <- split(rep(seq_along(sizes), sizes), factor(unlist(members), seq_along(genes)))
  taken <- matrix(0, length(sizes), ACTIVITY_FOLDS)
  fold <- rep(1L, length(genes))
  for (gene in by_name(intersect(targets, unlist(members)), genes)) {
    own <- regulons_of[[gene]]
    best <- which.min(colSums(taken[own, , drop = FALSE] / sizes[own]))
    taken[own, best] <- taken[own, best] + 1 / sizes[own]
    fold[gene] <- best + 1L
  }
  fold
}

activity_columns <- function(regulons, genes, regulators, fold) {
  columns <- matrix(regulators, length(regulators), ACTIVITY_FOLDS + 1)
  active <- match(names(regulons), genes)
  transcripts <- vapply(regulons, `[[`, 1L, "transcript")
  # The whole activity of an unmeasured regulator takes that regulator's own place.
  whole <- order(!is.na(transcripts), active)
  first <- length(genes) - sum(is.na(transcripts))
  columns[match(active[whole], regulators), ] <- first + seq_along(whole)
  left_out <- vapply(regulons, function(set) tabulate(fold[set$gene], ncol(columns)), columns[1, ])
  cells <- which(left_out > 0 & row(left_out) > 1, arr.ind = TRUE, useNames = FALSE)
  parts <- Map(without_fold, regulons[cells[, 2]], cells[, 1], list(fold))
  empty <- vapply(parts, function(set) length(set$gene) == 0, NA)
  place <- cbind(match(active[cells[, 2]], regulators), cells[, 1])
  parents <- columns[place] - first
  # With no target left, the transcript must serve.
  stand_in <- ifelse(empty, transcripts[cells[, 2]], first + length(whole) + cumsum(!empty))
  columns[place[!is.na(stand_in), , drop = FALSE]] <- stand_in[!is.na(stand_in)]
  lost <- lapply(regulons[cells[is.na(stand_in), 2]], `[[`, "gene")
  activities <- c(regulons[whole], parts[!empty])
  labels <- paste(names(activities), "activity")[seq_along(activities) > sum(is.na(transcripts))]
  list(
    columns = columns, activities = unname(activities), names = make.unique(c(genes, labels), " "),
    parents = c(seq_along(whole), parents[!empty]),
    untested = list(
      from = rep(match(names(lost), genes), lengths(lost)), to = as.integer(unlist(lost))
    )
  )
}

without_fold <- function(regulon, left_out, fold) {
  members <- c("gene", "weight", "sign")
  replace(regulon, members, take_edges(regulon[members], fold[regulon$gene] != left_out))
}

# Samples x the added columns of `known`, each with variance 1 and turned like its whole activity.
# `terms` are removed from them.
planned_activities <- function(scores, known, terms, execution) {
  advice <- "Name fewer {.arg regulators}."
  check_memory(48 * length(scores$batch) * length(known$activities), advice, execution)
  values <- activities_cpp(scores, known$activities, terms, execution$threads)
  for (j in seq_len(ncol(values))) {
    turn <- edge_signs(sum(values[, j] * values[, known$parents[j]], na.rm = TRUE))
    values[, j] <- turn * values[, j] / max(stats::sd(values[, j], TRUE), .Machine$double.eps)
  }
  colnames(values) <- utils::tail(known$names, ncol(values))
  values
}

append_columns <- function(values, more) {
  cbind(values, if (is.matrix(values)) more else methods::as(more, "CsparseMatrix"))
}

append_scores <- function(scores, more) {
  scores$values <- append_columns(scores$values, more)
  scores$zeros <- cbind(scores$zeros, matrix(0, nrow(scores$zeros), ncol(more)))
  scores
}

# The samples of a CDD fit, with the activities as further genes.
samples_with_activities <- function(samples, known, execution) {
  if (is.null(known)) {
    return(samples)
  }
  values <- planned_activities(samples$scores, known, samples$known$terms, execution)
  scores <- gene_scores(values, "normal", samples$batch, execution$threads)
  samples$scores <- append_scores(samples$scores, scores$values)
  samples[c("values", "genes")] <- list(append_columns(samples$values, values), known$names)
  for (field in intersect(c("closure", "doubt"), names(samples))) {
    samples[[field]] <- c(samples[[field]], double(ncol(values)))
  }
  c(samples, list(stand_ins = stand_ins(known)))
}

# The same for a Granger frame. Activities stay sums of scores, so every adjustment fits them too.
frame_with_activities <- function(frame, known, execution) {
  if (is.null(known)) {
    return(frame)
  }
  none <- matrix(0, length(frame$scores$batch), 0)
  values <- planned_activities(frame$scores, known, none, execution)
  frame$scores <- append_scores(frame$scores, values)
  c(frame, list(stand_ins = stand_ins(known)))
}

# What a fit must keep to find its regulators' columns again.
stand_ins <- function(known) known[c("regulators", "fold", "columns", "names")]

# The column that measures regulator `from` for target `to`; all are indices.
stand_in_for <- function(known, from, to) {
  if (is.null(known)) {
    return(from)
  }
  columns <- known$columns[cbind(match(from, known$regulators), known$fold[to])]
  ifelse(is.na(columns), from, columns)
}

# The same by name. `model` is a fit's samples or frame.
measured_as <- function(model, from, to) {
  known <- model[["stand_ins"]]
  if (is.null(known) || length(from) == 0) {
    return(from)
  }
  columns <- stand_in_for(known, match(from, known$names), match(to, known$names))
  ifelse(is.na(columns), from, known$names[columns])
}

# The gene that each of `columns` stands for.
column_owners <- function(known, columns) {
  if (is.null(known)) {
    return(columns)
  }
  owners <- seq_along(known$names)
  owners[known$columns] <- known$regulators[row(known$columns)]
  owners[columns]
}

# Which factors some regulator's known targets follow more closely than other genes do (a rank-sum
# test). Such a factor is that regulator's activity, and is not hidden. `loadings` has a row for
# each of `genes`.
regulon_factors <- function(loadings, regulons, genes = seq_len(nrow(loadings))) {
  n <- nrow(loadings)
  ranks <- apply(abs(loadings), 2, rank) - (n + 1) / 2
  least_z <- stats::qnorm(REGULON_FACTOR_LEVEL / max(1, length(regulons)), lower.tail = FALSE)
  Reduce(`|`, lapply(regulons, function(set) {
    rows <- which(genes %in% set$gene)
    size <- length(rows)
    spread <- sqrt(size * (n - size) * (n + 1) / 12)
    colSums(ranks[rows, , drop = FALSE]) - 0.5 > least_z * spread
  }), FALSE)
}
