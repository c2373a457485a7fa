#' Input data
#'
#' Every function that fits a network takes the same inputs, as raw counts or normalised values, and
#' names the design of the experiment in the same way. Where the data could be read in two ways, the
#' call stops and says what to add.
#'
#' @section Where the genes are:
#' | `x` | genes (or regions) are in |
#' | --- | --- |
#' | matrix, any `Matrix`, `DelayedMatrix`, `SparseMatrix`, BPCells matrix | rows |
#' | `SummarizedExperiment`, `SingleCellExperiment`, `DESeqDataSet`, `Seurat` | rows |
#' | `ExpressionSet`, `DGEList`, `EList` | rows |
#' | data frame, tibble, data.table, `ts`, `zoo`, `xts`, `longitudinal` | columns |
#' | list of these, or a genes x times x series array | as in its elements; each is one series |
#'
#' A matrix with column names only, and a data frame with text row names or a leading id column,
#' could be either way round. They need `features`, unless a design argument, `regulators` or
#' `targets` names one of their rows or columns.
#'
#' A column of times or subject numbers must not be analysed as a gene. Name it in `time`, `series`,
#' `batch`, `covariates` or `by`, or list it in `ignore`. Otherwise the call stops, if it recognises
#' the column by its name (`replicate`, `Length`) or its values (1, 1, 2, 2, ...). A real gene that
#' looks like one is kept by naming it in `regulators` or `targets`. Other text columns are dropped,
#' with a message, and ordered factors are ranked like numbers.
#'
#' Samples must not share material. Pass single cells, or metacells that do not overlap: those that
#' share cells look like more evidence than they are, and give false edges.
#'
#' `NA` and `NaN` are missing values; `-Inf` and `Inf` rank lowest and highest. Genes that do not
#' vary, or vary in one sample only, are set aside. Sparse and on-disk input is subset first and is
#' never made dense as a whole.
#'
#' @param x The measurements: a matrix or a Bioconductor or Seurat object, with genes in rows; a
#'   data frame or a time series object, with genes in columns; or a list or 3-D array of these, one
#'   element a series. See [copulanet-input].
#' @param time The time of each sample: the name of a column (of the data frame, or of the object's
#'   sample metadata) or of a row, a vector, or `"names"` to read the sample names. Numbers, dates,
#'   `difftime` and text such as `"15min"`, `"2h"` or `"Day -4"` are ordered by value. Names such
#'   as `"WT_2h_rep1"` also give the series, and the columns `"condition"` and `"replicate"`. With
#'   `NULL`, the samples of a time series are in order and evenly spaced.
#' @param series Which series (replicate, subject, trial) each sample belongs to: one or more column
#'   names, a vector, or `"restart"` to begin a new series wherever `time` falls.
#' @param regulators,targets Character vectors of the genes that edges may start from and end at,
#'   or their positions in `x`. `NULL` means all genes.
#' @param covariates Variables to adjust for, such as age, a stimulus or head motion:
#'   column names, or a vector, matrix or data frame with one entry or row per sample.
#'   Among independent samples, a label with over 30 levels of 10 samples on average, such as
#'   the donor, is treated as a further `batch`.
#' @param batch The batch or subject of each sample, within which genes are ranked: one or more
#'   column names, or a vector.
#' @param by Groups to fit separately: one or more column names, or a vector. The result is then a
#'   named list of fits.
#' @param prior Weights of at least 0 for edges: a named matrix with regulators in rows, or a data
#'   frame with columns `from`, `to` and `weight`. Edges that are not listed weigh 1, so a weight
#'   below 1 counts against an edge, and 0 forbids it.
#' @param replicates `"average"` takes the mean of the samples that share a series and a time.
#'   With `NULL`, a time that repeats within a series is an error.
#' @param depth How deeply each sample was sequenced: a column name, a vector, or `FALSE` to take no
#'   account of it. `"auto"` takes the size factors, library sizes or total counts that the object
#'   records, or else the totals of raw counts over all genes of `x`.
#' @param assay The name of the assay, or of an alternative experiment, to use. With `NULL`:
#'   `"logcounts"` where there is one, otherwise the first. For `Seurat`, an assay (its normalised
#'   data if every cell has them, otherwise its counts), or `"counts"`, `"data"` or `"scale.data"`
#'   for that layer of the default assay. Split layers are joined.
#' @param gene_names The column of `rowData()`, or of the like table of gene annotation, that names
#'   the genes; or a name for each gene. A gene without a name keeps its id, and genes that share
#'   one are named like `"TBCE_ENSG00000285053"`.
#' @param features `"rows"` or `"columns"`: where the genes are. `NULL` follows the class of `x`.
#' @param ignore A character vector of columns or rows of `x` to leave out.
#' @return The functions that take these arguments say what they return: mostly a [copula_network].
#' @examples
#' set.seed(1)
#' course <- data.frame(
#'   hour = rep(1:30, 2), dish = rep(c("A", "B"), each = 30), a = rnorm(60), b = rnorm(60)
#' )
#' granger_network(course, time = "hour", series = "dish")
#'
#' # The same data as a matrix with genes in rows
#' granger_network(t(course[c("a", "b")]), time = course$hour, series = "restart")
#' @name copulanet-input
NULL

# Turns any input into the one form that the engines see:
#   values                   samples x genes, a double matrix or a dgCMatrix; NA and NaN are missing
#   genes                    its column names; `regulators` and `targets` are increasing indices
#   time, series, batch, by  one entry a sample, or NULL; samples are sorted by group, series, time
#   covariates               a model matrix without intercept, or NULL
#   depth, depth_source      a positive number a sample, and a few words on where from; or NULL
#   sums                     what sample_sums() gives, unless the values are counts; or NULL
#   n_measured               the number of genes in `x`, read or not
#   perturbed, guide         one label a sample, which may be NA; or NULL
#   annotations              a data frame of the samples' other labels, such as cell type; or NULL
#   known, position          from match_known(), and each sample's place in `x`; or NULL
#   set_aside, flagged       (gene, reason) of genes removed, and of genes kept but suspect
#   notes                    sentences for print()
# `ordered` says that the samples form time series. With NA only some may: a time can then repeat or
# be NA, and as_series() finishes the job. Without regulators and targets, only the genes named in
# `paired` are read.
as_network_data <- function(x, time = NULL, series = NULL, regulators = NULL, targets = NULL,
                            covariates = NULL, batch = NULL, by = NULL, assay = NULL,
                            features = NULL, ignore = NULL, ordered = TRUE, replicates = NULL,
                            paired = NULL, gene_names = NULL, depth = "auto", perturbed = NULL,
                            guide = NULL, known = NULL, threads = 1L, call = caller_env()) {
  # infer_network() reads once, and hands each engine its part.
  if (inherits(x, "network_data")) {
    return(unclass(x))
  }
  roles <- list(time = time, series = series, covariates = covariates, batch = batch, by = by)
  wanted <- list(regulators = regulators, targets = targets)
  if (!is.null(paired) && is.null(regulators) && is.null(targets)) wanted <- list(pairs = paired)
  known <- read_known(known, call)
  auto_depth <- identical(depth, "auto")
  # Labels of samples that are also names of genes say nothing of the layout.
  tags <- list(perturbed = perturbed, guide = guide)
  mentioned <- c(roles, Filter(rlang::is_string, c(tags, if (!auto_depth) list(depth))))
  named <- c(wanted, known["to"])
  request <- new_request(mentioned, named, assay, features, ignore, gene_names, call)
  request$average <- !is.null(replicates) &&
    check_choice(replicates, "average", call = call) == "average"
  request[c("ordered", "auto_depth", "threads")] <- list(ordered, auto_depth, threads)
  # The batches of a series or a screen mean more than groups to rank within.
  request$may_split <- !isTRUE(ordered) && is.null(perturbed)

  source <- read_source(x, request)
  design <- c(read_design(source, roles, request), read_tags(tags, source, call))
  known <- match_known(known, regulators, source, call)
  if (!is.null(known)) wanted$regulators <- known$measured
  also <- c(perturbed_genes(design$perturbed), known$edges$to)
  data <- c(read_genes(source, wanted, request, also), design)
  data[c("known", "position")] <- list(known, if (!is.null(known)) seq_len(source$n))
  data <- c(data, read_depth(depth, source, data$values, request))
  data <- arrange_samples(data, source, request)
  # Each group screens its own genes.
  if (is.null(data$by)) screen_data(data, call, threads) else data
}

# What the caller asked of `x`. `design_names` and `named_genes` are the names that it mentions,
# and `grouped` is whether it says which samples belong together.
new_request <- function(roles, wanted, assay, features, ignore, gene_names, call) {
  if (!is.null(assay)) check_string(assay, call = call)
  if (!is.null(features)) {
    check_string(features, call = call)
    check_choice(features, c("rows", "columns"), call = call)
  }
  if (!is.null(ignore) && (!is.character(ignore) || anyNA(ignore))) {
    stop_argument(ignore, "names of columns or rows", "ignore", call)
  }
  if (!is.null(gene_names) && (!is_text(gene_names) || length(gene_names) == 0)) {
    stop_argument(gene_names, "a column name, or a name for each gene", "gene_names", call)
  }
  names_in <- function(args) unlist(lapply(Filter(is_text, args), as.character), use.names = FALSE)
  list(
    design_names = names_in(Filter(could_be_column_names, roles)), named_genes = names_in(wanted),
    grouped = any(lengths(roles[c("series", "batch", "by")]) > 0), assay = assay,
    features = features, ignore = ignore, gene_names = names_in(list(gene_names)),
    ordered = FALSE, average = FALSE, auto_depth = FALSE, may_split = FALSE, call = call
  )
}

could_be_column_names <- function(x) {
  is.character(x) && is.null(dim(x)) && length(x) > 0 && !anyNA(x) && !anyDuplicated(x)
}

stop_input <- function(message, call, env = parent.frame()) {
  stop_copulanet(message, "input", call = call, env = env)
}

# The first few of `x`, for a message.
some <- function(x, n = 5) {
  # Escaping comes first, since a file read in the wrong encoding gives invalid strings.
  shown <- substr(encodeString(as.character(utils::head(x, n))), 1, 60)
  paste0(toString(dQuote(shown, FALSE)), if (length(x) > n) paste(" and", length(x) - n, "more"))
}

# Refuses at once to make `count` numbers that would not fit. `advice` is a cli template.
check_room_for <- function(count, advice, call, env = parent.frame()) {
  check_memory(8 * count, advice, list(threads = 0, call = call), env)
}

# Says `note` now, and keeps it for print().
add_note <- function(data, note) {
  inform_copulanet("{note}", "input")
  data$notes <- c(data$notes, note)
  data
}

SAMPLE_FIELDS <- c(
  "values", "time", "series", "batch", "by", "covariates", "depth", "sums", "perturbed", "guide",
  "annotations", "position"
)

# Those that a plot can colour by.
LABEL_FIELDS <- c("annotations", "perturbed", "batch", "series", "time")

take_samples <- function(data, rows) {
  if (identical(rows, seq_len(nrow(data$values)))) {
    return(data)
  }
  data[SAMPLE_FIELDS] <- lapply(data[SAMPLE_FIELDS], take_rows, rows)
  data
}

# Factors lose their unused levels.
take_rows <- function(x, rows) {
  if (is.data.frame(x)) {
    return(vctrs::vec_slice(x, rows))
  }
  if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows, drop = TRUE]
}
