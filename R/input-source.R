# A source describes `x` without copying its measurements:
#   parts     the matrices that hold them, one a series for a list; each has `values`, `in_rows`
#             (where its genes are) and `index` (the position in it of each of `genes`)
#   genes     names as typed; `positions` are the names that `regulators = 1:3` counts along
#   samples   names or NULL; `n` is their number
#   columns   per-sample variables that a design argument can name
#   metadata  the names of those that stand outside the measurements, and so are not genes
#   annotation, aliases  per-gene variables that `gene_names` can name, and the one it did name
#   depth     the depth that the object records, if any; `ordinal` values have none
#   implied   the `time` and `series` that the class of `x` carries
#   sizes     for a list, the length of each series; `element` is the series of each sample, and
#             `partial` the genes that some series lack
#   dropped   names of annotation columns; `ignored` are the names in `ignore` already left out
new_source <- function(values, in_rows, genes, samples, columns = list()) {
  n_genes <- dim(values)[2 - in_rows]
  unnamed <- is.null(genes)
  notes <- character()
  if (unnamed) {
    genes <- sprintf("G%d", seq_len(n_genes))
    side <- if (in_rows) "rows" else "columns"
    notes <- sprintf("The %d unnamed %s were taken as genes G1, G2, ...", n_genes, side)
  }
  list(
    parts = list(list(values = values, in_rows = in_rows, index = seq_len(n_genes))),
    genes = genes, positions = genes, samples = samples, n = dim(values)[1 + in_rows],
    columns = columns, implied = list(), dropped = NULL, ignored = NULL, partial = NULL,
    unnamed = unnamed, notes = notes
  )
}

read_source <- function(x, request) {
  source <- if (length(dim(x)) == 3 || rlang::is_bare_list(x)) {
    source_from_series(x, request)
  } else {
    single_source(x, request)
  }
  known <- c(source$ignored, source$genes, names(source$columns))
  if (!all(request$ignore %in% known)) {
    stop_input(c(
      "{.arg ignore} must name columns or rows of {.arg x}.",
      x = "Not found: {some(setdiff(request$ignore, known))}."
    ), request$call)
  }
  check_design_has_roles(source, request)
  dropped <- source$dropped
  said <- source$notes
  if (length(dropped) > 0) said <- c(said, paste0("Left out as annotation: ", some(dropped), "."))
  if (length(said) > 0) inform_copulanet("{paste(said, collapse = ' ')}", "input")
  source
}

single_source <- function(x, request) {
  is_container <- !is.null(container_reader(x))
  if (!is_container && !is.null(request$assay)) {
    stop_input(
      "{.arg assay} needs an object with assays, not {.obj_type_friendly {x}}.", request$call
    )
  }
  source <- if (is_container) {
    source_from_container(x, request)
  } else if (is.data.frame(x)) {
    source_from_table(x, request)
  } else if (inherits(x, c("ts", "zoo", "longitudinal"))) {
    source_from_timed_matrix(x, request)
  } else {
    source_from_matrix(x, request)
  }
  if (is.null(request$gene_names)) source else rename_genes(source, request)
}

source_from_matrix <- function(x, request) {
  x <- as_stored_matrix(x, request$call)
  in_rows <- matrix_has_genes_in_rows(rownames(x), colnames(x), request)
  samples <- dimnames(x)[[1 + in_rows]]
  ignored <- samples %in% request$ignore
  if (any(ignored)) x <- if (in_rows) x[, !ignored, drop = FALSE] else x[!ignored, , drop = FALSE]
  source <- new_source(x, in_rows, dimnames(x)[[2 - in_rows]], samples[!ignored])
  source$ignored <- samples[ignored]
  if (!in_rows && is.null(request$features) && !is.null(samples)) {
    source$notes <- "The numbered rows were taken as samples."
  }
  source
}

source_from_timed_matrix <- function(x, request) {
  request$features <- request$features %||% "columns"
  source <- source_from_matrix(as.matrix(unclass(x)), request)
  if (request$features == "rows") {
    return(source)
  }
  repeats <- attr(x, "repeats")
  source$implied <- if (inherits(x, "ts")) {
    list(time = as.double(stats::time(x)))
  } else if (inherits(x, "zoo")) {
    list(time = as_times(zoo::index(x), request$call))
  } else {
    # Replicates can be followed through time only if every time has them all.
    followed <- all(repeats == repeats[1]) && !request$average
    list(time = rep(attr(x, "time"), repeats), series = if (followed) sequence(repeats))
  }
  source
}

# The measurements of `genes` (indices into the source), as samples x genes.
read_values <- function(source, genes, threads = 1L) {
  blocks <- lapply(source$parts, function(part) {
    values <- part_values(part, genes)
    if (!part$in_rows) {
      return(in_memory(values))
    }
    if (is.matrix(values)) transposed_cpp(values, threads) else Matrix::t(in_memory(values))
  })
  values <- if (length(blocks) == 1) blocks[[1]] else do.call(rbind, blocks)
  dimnames(values) <- list(NULL, source$genes[genes])
  values
}

part_values <- function(part, genes) {
  index <- part$index[genes]
  if (identical(index, seq_len(dim(part$values)[2 - part$in_rows]))) {
    return(part$values)
  }
  if (part$in_rows) part$values[index, , drop = FALSE] else part$values[, index, drop = FALSE]
}
