# How deeply each sample was sequenced. A depth is a list of `values`, one a sample, and `source`,
# a few words on where they are from.

# What scran, DESeq2, edgeR, scuttle, Seurat and scanpy call a depth, best first.
DEPTH_COLUMNS <- c(
  "sizeFactor", "Size_Factor", "lib.size", "sum", "total_counts", "nCount_RNA", "n_counts"
)

# The fields `depth`, `depth_source` and `sums` of the data.
read_depth <- function(depth, source, values, request) {
  fields <- function(depth = NULL, sums = NULL) {
    list(depth = depth$values, depth_source = depth$source, sums = sums)
  }
  if (isFALSE(depth)) {
    return(fields())
  }
  known <- if (request$auto_depth) source$depth else given_depth(depth, source, request$call)
  if (isTRUE(source$ordinal)) {
    return(fields(known))
  }
  excluded <- design_rows(source, request)
  if (!holds_counts(values)) {
    return(fields(known, sample_sums(source, excluded, request$threads)))
  }
  fields(known %||% total_counts(sample_totals(source, excluded)))
}

total_counts <- function(totals) {
  if (is_depth(totals)) list(values = totals, source = "the total counts")
}

is_depth <- function(x) is.numeric(x) && all(is.finite(x) & x >= 0) && any(x > 0)

given_depth <- function(depth, source, call) {
  refuse <- function() {
    stop_argument(depth, "\"auto\", FALSE, a column name or a number a sample", "depth", call)
  }
  if (is.null(depth) || is.logical(depth)) refuse()
  variables <- read_variables(depth, "depth", source, call)
  if (length(variables) != 1 || !is.numeric(variables[[1]])) refuse()
  values <- as.double(variables[[1]])
  if (any(values < 0, na.rm = TRUE) || !any(values > 0, na.rm = TRUE)) {
    stop_input(c(
      "{.arg depth} must be positive.",
      i = "Give total counts or size factors as they are, not their logarithms."
    ), call)
  }
  list(values = values, source = "`depth`")
}

depth_columns <- function(columns, names = DEPTH_COLUMNS) {
  # "sum" could be anything, unless scuttle's other column is beside it.
  names <- setdiff(intersect(names, names(columns)), if (!"detected" %in% names(columns)) "sum")
  depths <- lapply(names, function(name) columns[[name]])
  stats::setNames(depths, ifelse(
    matches(names, "(?i)factor"), "the size factors", sprintf("column \"%s\"", names)
  ))
}

# A recorded depth comes first: it still counts the genes that were filtered out since.
container_depth <- function(contents, call) {
  depths <- Filter(is_depth, contents$depths)
  if (length(depths) > 0) {
    list(values = as.double(depths[[1]]), source = names(depths)[1])
  } else if (!is.null(contents$counts)) {
    total_counts(stored_sums(as_stored_matrix(contents$counts, call), over_rows = TRUE))
  }
}

# Depths of several objects are comparable only if they are of one kind.
join_depths <- function(depths) {
  sources <- unique(lapply(depths, `[[`, "source"))
  if (length(sources) == 1 && !is.null(sources[[1]])) {
    list(values = join_series(lapply(depths, `[[`, "values")), source = sources[[1]])
  }
}

# Each sample's total over all genes but those `excluded`.
sample_totals <- function(source, excluded) {
  totals <- lapply(source$parts, function(part) {
    total <- function(values) stored_sums(values, over_rows = part$in_rows)
    total(part$values) - if (length(excluded) > 0) total(part_values(part, excluded)) else 0
  })
  unlist(totals, use.names = FALSE)
}

# What normalised values still show of depth: for each sample, over all genes but those `excluded`,
# the `total`, the number `detected`, the `smallest` above zero, and the totals after undoing
# log1p() (`exp`) and log2(x + 1) (`exp2`).
sample_sums <- function(source, excluded, threads) {
  do.call(rbind, lapply(unname(source$parts), function(part) {
    skip <- seq_len(dim(part$values)[2 - part$in_rows]) %in% part$index[excluded]
    sums <- function(x, in_rows) sample_sums_cpp(x, in_rows, skip, threads)
    if (is.matrix(part$values) || inherits(part$values, "dgCMatrix")) {
      return(sums(as_doubles(part$values), part$in_rows))
    }
    # BPCells has a method for Matrix's generic, and none for base R's.
    genes_in_rows <- if (part$in_rows) part$values else Matrix::t(part$values)
    do.call(rbind, map_blocks(genes_in_rows, sums, TRUE))
  }))
}

as_doubles <- function(x) if (is.matrix(x) && !is.double(x)) x + 0 else x

# An empty sample counts as the shallowest of the others, so that every depth has a logarithm.
positive_depths <- function(depth) {
  if (any(depth > 0)) pmax(depth, min(depth[depth > 0]))
}

holds_counts <- function(values) holds_counts_cpp(if (is.matrix(values)) values else values@x)
