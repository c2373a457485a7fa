# NULL, or a data frame of the edges whose weight is not 1: `from` and `to` index `data$genes`.
prior_weights <- function(prior, data, call) {
  if (is.null(prior)) {
    return(NULL)
  }
  read <- if (is.data.frame(prior)) prior_from_table else prior_from_matrix
  edges <- read(prior, data, call)
  check_weights(edges$weight, call)
  edges <- edges[edges$from %in% data$regulators & edges$to %in% data$targets, ]
  edges <- edges[edges$from != edges$to, ]
  edges <- edges[order(edges$from, edges$to), ]
  repeated <- c(FALSE, diff(edges$from) == 0 & diff(edges$to) == 0)[seq_len(nrow(edges))]
  clash <- edges[which(repeated[-1] & diff(edges$weight) != 0), ]
  if (nrow(clash) > 0) {
    stop_input(c(
      "{.arg prior} must give an edge one weight.",
      x = "It gives several to {some(paste(data$genes[clash$from], '->', data$genes[clash$to]))}."
    ), call)
  }
  edges <- edges[!repeated & edges$weight != 1, ]
  list2DF(list(from = edges$from, to = edges$to, weight = as.double(edges$weight)))
}

PRIOR_ADVICE <- "Unlisted edges weigh 1: give likely edges more, such as 2, and 0 to forbid one.
                 Pass a list of edges that are believed beforehand as {.arg known}."

# A sentence for print(), which shows weights that were meant otherwise: confidences below 1 count
# against their edges, and a matrix of 0 and 1 forbids all but the ones.
prior_note <- function(weights) {
  sprintf(
    "The prior raises %s above the usual weight of 1, lowers %s and forbids %s.",
    counted(sum(weights > 1), "edge"), big_number(sum(weights < 1 & weights > 0)),
    big_number(sum(weights == 0))
  )
}

check_not_all_ones <- function(weights, call) {
  if (length(weights) > 0 && isTRUE(all(weights == 1, na.rm = TRUE))) {
    stop_input(c(
      "{.arg prior} must give some edge a weight other than 1, or it does nothing.",
      i = PRIOR_ADVICE
    ), call)
  }
}

prior_from_table <- function(prior, data, call) {
  names <- tolower(names(prior))
  ends <- if (all(c("from", "to") %in% names)) match(c("from", "to"), names) else seq_len(2)
  weight <- c(which(names == "weight"), setdiff(seq_along(names), ends))[1]
  if (is.na(weight)) {
    stop_input(c(
      "A table in {.arg prior} needs the columns {.field from}, {.field to} and {.field weight}.",
      i = PRIOR_ADVICE
    ), call)
  }
  from <- as_labels(prior[[ends[1]]])
  to <- as_labels(prior[[ends[2]]])
  if (nrow(prior) > 0) check_prior_genes(from, to, data, call)
  check_weights(prior[[weight]], call)
  check_not_all_ones(prior[[weight]], call)
  list2DF(
    list(from = match(from, data$genes), to = match(to, data$genes), weight = prior[[weight]])
  )
}

prior_from_matrix <- function(prior, data, call) {
  if (length(dim(prior)) != 2 || is.null(rownames(prior)) || is.null(colnames(prior))) {
    stop_argument(prior, "a matrix with row and column names, or an edge table", "prior", call)
  }
  prior <- with_regulators_in_rows(prior, data, call)
  check_prior_genes(rownames(prior), colnames(prior), data, call)
  rows <- which(rownames(prior) %in% data$genes[data$regulators])
  columns <- which(colnames(prior) %in% data$genes[data$targets])
  from <- match(rownames(prior)[rows], data$genes)
  to <- match(colnames(prior)[columns], data$genes)
  weights <- as.matrix(prior[rows, columns, drop = FALSE])
  check_not_all_ones(weights, call)
  # A blank diagonal is common, and no edge.
  listed <- which(is.na(weights) | weights != 1, arr.ind = TRUE, useNames = FALSE)
  listed <- listed[from[listed[, 1]] != to[listed[, 2]], , drop = FALSE]
  list2DF(list(from = from[listed[, 1]], to = to[listed[, 2]], weight = weights[listed]))
}

# Other programs put the regulators in columns. The roles of the genes tell which way a matrix runs;
# where they do not, more rows than columns is too likely to be genes x regulators.
with_regulators_in_rows <- function(prior, data, call) {
  count <- function(names, role) as.double(sum(names %in% data$genes[data[[role]]]))
  rows <- count(rownames(prior), "regulators")
  columns <- count(colnames(prior), "targets")
  turned <- count(colnames(prior), "regulators") * count(rownames(prior), "targets")
  if (turned > rows * columns) {
    inform_copulanet("{.arg prior} has its regulators in columns, so it was turned.", "input")
    return(t(as.matrix(prior[rownames(prior) %in% data$genes, , drop = FALSE])))
  }
  if (turned > 0 && turned == rows * columns && rows > columns) {
    stop_input(c(
      "A matrix in {.arg prior} must have its regulators in rows.",
      x = "It has {rows} genes in rows and only {columns} in columns: is it transposed?",
      i = "Pass {.code t(prior)} if so, and otherwise a table of {.field from}, {.field to} and
           {.field weight}."
    ), call)
  }
  prior
}

check_weights <- function(weights, call) {
  invalid <- weights
  if (is.numeric(weights) || is.logical(weights)) {
    invalid <- weights[!is.finite(weights) | weights < 0]
  }
  if (length(invalid) > 0) {
    stop_input(c(
      "The weights in {.arg prior} must be finite numbers of at least 0.",
      x = "They include {some(unique(invalid), 3)}."
    ), call)
  }
}

# A prior may know more genes than were measured, but not none of them or under other spellings.
check_prior_genes <- function(from, to, data, call) {
  genes <- c(data$genes, data$set_aside$gene)
  named <- unique(c(from, to))
  matched <- sum(named %in% genes)
  other <- other_spelling(setdiff(named, genes), setdiff(genes, named))
  starts <- c(data$genes[data$regulators], data$set_aside$gene)
  if (other$count >= matched || !any(from %in% starts) || !any(to %in% genes)) {
    stop_input(c(
      "{.arg prior} must name edges from the regulators to the targets.",
      x = "{matched} of its {length(named)} gene{?s} match;
           its edges start at {some(unique(from), 3)}.",
      i = if (other$count > 0) "{other$cause}",
      i = "The regulators are named like {some(starts, 3)}; a matrix has them in rows."
    ), call)
  }
}
