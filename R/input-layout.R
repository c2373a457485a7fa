# Which way round a table is, and which of its rows or columns are not genes.

name_pattern <- function(...) paste0("(?i)^(", paste(c(...), collapse = "|"), ")$")

# A word may carry a short qualifier, as in "time_h", "Time (min)" or "batch.id".
QUALIFIER <- "s?(id|[._ (]+[a-z]{1,8}[._ )]*)?"
TIME_NAME <- name_pattern(
  paste0("(time|time[._ ]?point|hour|minute|day|week|date)", QUALIFIER), ".*pseudo[._ ]?time.*"
)
SERIES_NAME <- name_pattern(
  paste0("(replicate|series|subject|session|trial|patient|participant|donor)", QUALIFIER)
)
REPLICATE_NAME <- name_pattern(paste0("rep(licate)?", QUALIFIER))
DESIGN_NAME <- name_pattern(
  paste0("(condition|batch|cluster|treatment|group|sample|genotype|lineage|plate)", QUALIFIER),
  ".*[._ ](clusters?|batch|replicate|time)", "cell[._ ]?type", "n(count|feature)_.*",
  "percent[._]mt", "total[._]counts", "size[._ ]?factors?", "lib(rary)?[._ ]?size"
)
ANNOTATION_NAME <- name_pattern(
  "(gene[._ ]?)?(start|end|length|width)", "chr(om|omosome)?", "strand", "entrez.*",
  "basemean", "log2?(fc|foldchange)", "p[._]?value", "padj", "(grand.)?total",
  "(X?__|N_)(no_?feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)",
  "N_(unmapped|multimapping)"
)
# These are also names of genes, or of variables worth a node, so their values decide.
DOUBTFUL_NAME <- name_pattern(
  "t", "tp", "tr", "step", "frame", "volume", "scan", "index", "id", "rep", "run", "block",
  "stage", "dose", "sex", "year", "month", "h", "hrs?", "min", "sec"
)
ID_NAME <- name_pattern(
  "(?-i:X)", "", "\\.\\.\\.1", "unnamed.*", "id", "id_ref", "index", "row(name)?s?",
  "(gene|probe|probeset|feature|entrez|clone|cell|sample).{0,6}id", "gene", "probe", "entrez"
)
GENE_COLUMN <- name_pattern(
  "\\.?(gene|symbol|feature|transcript|variable|region|roi)(.?(id|name))?"
)
SAMPLE_NAME <- name_pattern(
  "(s|t|tp|time|day|sample|cell|sub|subj|subject|patient|participant|rep)[._ -]*[0-9].*",
  "(gsm|srr|err)[0-9].*", ".*[_.-]rep[._]?[0-9]+",
  "(.*_)?[acgt]{12,}.*", "x?[0-9.]+[._ ]?(h|hrs?|hours?|min|d|days?)"
)
# What numbered genes and regions are called.
GENE_STEM <- name_pattern("(g|gene|x|v|var|roi|region|node|ch|channel|ens[a-z]*[0-9]*)[._ -]?")
# What readers call a column that has no heading.
FILLER_NAME <- "^(X|X\\.[0-9]+|\\.\\.\\.[0-9]+|V[0-9]+|!series_matrix_table_end|\\s*)$"

matches <- function(names, pattern) grepl(pattern, names, perl = TRUE, useBytes = TRUE)

is_design_name <- function(names) {
  matches(names, paste(TIME_NAME, SERIES_NAME, DESIGN_NAME, ANNOTATION_NAME, sep = "|"))
}

look_like_samples <- function(names) length(names) > 2 && mean(matches(names, SAMPLE_NAME)) > 0.9

# Subsetting a data frame leaves its row numbers as names.
look_like_row_numbers <- function(names) {
  all(matches(names, "^[0-9]+$")) && max(as.double(names), 0) <= 10 * length(names)
}

# As lm() and its like name the rows of what they return, less any with missing values.
are_case_numbers <- function(names) {
  length(names) > 0 && look_like_row_numbers(names) &&
    !is.unsorted(as.double(names), strictly = TRUE) && max(as.double(names)) <= 2 * length(names)
}

has_numbered_samples <- function(rows, columns) {
  are_case_numbers(rows) && length(rows) > length(columns) && !look_like_samples(columns) &&
    !look_like_row_numbers(columns)
}

# TRUE or FALSE if the names in the call show that the genes are in rows or columns, else NA.
side_named_by_call <- function(rows, columns, request) {
  for (names in request[c("design_names", "named_genes")]) {
    found <- c(any(names %in% rows), any(names %in% columns))
    if (sum(found) == 1) {
      return(found[1])
    }
  }
  NA
}

matrix_has_genes_in_rows <- function(rows, columns, request) {
  if (!is.null(request$features)) {
    return(request$features == "rows")
  }
  named <- side_named_by_call(rows, columns, request)
  if (is.null(columns) || isTRUE(named)) {
    return(TRUE)
  }
  if (is.null(rows)) {
    if (is.na(named)) stop_layout("It is a matrix with column names only.", request$call)
    return(FALSE)
  }
  if (has_numbered_samples(rows, columns)) {
    return(FALSE)
  }
  check_not_transposed(rows, columns, named, request$call)
  TRUE
}

check_not_transposed <- function(rows, columns, named, call) {
  if (isFALSE(named)) {
    stop_layout(
      "A matrix has genes in rows, but the call names its columns: is it transposed?", call
    )
  }
  if ((look_like_samples(rows) || look_like_row_numbers(rows)) && !look_like_samples(columns)) {
    stop_layout("Its rows are named like samples ({some(rows, 3)}): is it transposed?", call)
  }
}

# `ids` are the text row names or the leading id column, if any.
table_has_genes_in_rows <- function(ids, columns, request) {
  if (!is.null(request$features)) {
    return(request$features == "rows")
  }
  named <- side_named_by_call(ids, columns, request)
  if (!is.na(named)) {
    return(named)
  }
  if (!is.null(ids)) {
    stop_layout(
      "Its rows have names ({some(ids, 3)}), which may be genes or samples.", request$call
    )
  }
  if (look_like_samples(columns)) {
    stop_layout(
      "Its columns are named like samples ({some(columns, 3)}): is it transposed?", request$call
    )
  }
  FALSE
}

stop_layout <- function(reason, call, env = parent.frame()) {
  stop_input(c(
    "It must be clear whether the genes of {.arg x} are in rows or in columns.",
    x = reason,
    i = "Pass {.code features = \"rows\"} or {.code features = \"columns\"}."
  ), call, env)
}

# `x` has three dimensions, of which the last should be the series.
check_array_layout <- function(x, request) {
  names <- dimnames(x)
  if (!is.null(request$features) && !any(request$named_genes %in% names[[3]])) {
    return(invisible())
  }
  stems <- lapply(list(names[[1]], names[[3]]), function(x) unique(sub("[0-9]{1,4}$", "", x)))
  numbered_first <- length(stems[[1]]) == 1 && !matches(stems[[1]], GENE_STEM)
  subjects_first <- look_like_samples(names[[1]]) || any(matches(names(names)[1], SERIES_NAME)) ||
    (numbered_first && length(stems[[2]]) > 1)
  genes_last <- any(request$named_genes %in% setdiff(names[[3]], c(names[[1]], names[[2]])))
  # Times x genes x series is told by the call, as for a matrix.
  if (genes_last || (subjects_first && is.null(request$features))) {
    stop_input(c(
      "An array must be genes x times x series.",
      x = "Its first dimension is named {some(names[[1]], 3)}, and its last {some(names[[3]], 3)}.",
      i = "Turn subjects x times x variables with {.code aperm(x)}. If the series are last, say
           where the genes are with {.arg features}."
    ), request$call)
  }
}
