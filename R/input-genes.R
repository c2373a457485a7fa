# Reads the genes that are regulators or targets, and those of `also` that were measured.
read_genes <- function(source, wanted, request, also = NULL) {
  chosen <- Map(choose_genes, wanted, names(wanted), list(source), list(request))
  notes <- unlist(lapply(chosen, `[[`, "note"), use.names = FALSE)
  if (!is.null(chosen$pairs)) chosen <- list(regulators = chosen$pairs, targets = chosen$pairs)
  excluded <- design_rows(source, request)
  also <- setdiff(which(source$genes %in% also), excluded)
  used <- sort(union(unlist(lapply(chosen, `[[`, "index"), use.names = FALSE), also))
  check_gene_names(source$genes[used], request$call, used)
  values <- read_values(source, used, request$threads)
  list(
    values = values, genes = source$genes[used],
    n_measured = length(source$genes) - length(excluded),
    regulators = match(chosen$regulators$index, used), targets = match(chosen$targets$index, used),
    set_aside = gene_reasons(source$partial, "not in every series"), flagged = gene_reasons(),
    notes = c(source$notes, notes)
  )
}

# Asks for none, where a user's empty vector is a mistake.
NO_GENES <- structure(character(), class = "no_genes")

# `index` into the source's genes, and a `note` if some of `genes` are not there.
choose_genes <- function(genes, arg, source, request) {
  available <- setdiff(seq_along(source$genes), design_rows(source, request))
  if (is.null(genes)) {
    return(list(index = available))
  }
  if (identical(genes, NO_GENES)) {
    return(list(index = integer()))
  }
  match_genes(wanted_names(genes, arg, source, request$call), arg, source, available, request$call)
}

# Genes without a name keep their id, and those that share one get their id after it.
rename_genes <- function(source, request) {
  names <- given_gene_names(request$gene_names, source, request$call)
  ids <- source$genes
  blank <- is_blank(names)
  shared <- !blank & names %in% names[duplicated(names)]
  source$aliases <- names
  names[blank] <- ids[blank]
  names[shared] <- paste(names[shared], ids[shared], sep = "_")
  source$positions[match(ids, source$positions)] <- names
  source$genes <- names
  if (source$unnamed) source$notes <- source$notes[-1]
  source$unnamed <- FALSE
  source$notes <- c(
    source$notes,
    if (any(blank)) paste0("Genes without a name keep their id: ", some(names[blank], 3), "."),
    if (any(shared)) paste0("Genes that share a name add their id: ", some(names[shared], 3), ".")
  )
  source
}

given_gene_names <- function(gene_names, source, call) {
  names <- if (length(gene_names) == 1) source$annotation[[gene_names]] else gene_names
  if (is.atomic(names) && length(names) == length(source$genes)) {
    return(as_labels(names))
  }
  columns <- names(source$annotation)
  stop_input(c(
    "{.arg gene_names} must name a column of the gene annotation, or have a name for each gene.",
    x = "It is {some(gene_names, 3)}, and {.arg x} has {length(source$genes)} gene{?s}.",
    i = if (length(columns) > 0) "The columns are {some(columns, 8)}."
  ), call)
}

gene_reasons <- function(genes = NULL, reasons = NULL) {
  reasons <- rep_len(as.character(reasons), length(genes))
  list2DF(list(gene = as.character(genes), reason = reasons))
}

check_gene_names <- function(genes, call, positions = seq_along(genes)) {
  blank <- is_blank(genes)
  if (any(blank)) {
    stop_input(c(
      "Every gene must have a name.",
      x = "The name is empty or missing for {sum(blank)} gene{?s}, at
           {toString(utils::head(positions[blank], 10))}.",
      i = "Name them, or drop them: {.code x <- x[!is.na(ids) & ids != \"\", ]} for genes in rows
           with names {.code ids}."
    ), call)
  }
  repeated <- unique(genes[duplicated(genes)])
  if (length(repeated) > 0) {
    stop_input(c(
      "Gene names must not be duplicated.",
      x = "{length(repeated)} name{?s} occur{?s/} more than once: {some(repeated, 10)}.",
      i = if (any(matches(repeated, "(?i)^(\\d+-(mar|sep|dec)|(mar|sep|dec)-\\d+)$"))) {
        "A spreadsheet has turned names such as MARCH1 and MARC1 into the same date."
      },
      i = "To keep them all: {.code rownames(x) <- make.unique(rownames(x))}, or the same on the
           column names or the id column."
    ), call)
  }
}

wanted_names <- function(genes, arg, source, call) {
  if (is_text(genes) && length(genes) > 0) {
    return(unique(as.character(genes)))
  }
  in_range <- is.numeric(genes) && length(genes) > 0 && all(genes %in% seq_along(source$positions))
  # Where genes are named by numbers, a number could be a name or a position.
  if (!in_range || any(as_labels(genes) %in% setdiff(source$genes, source$positions[genes]))) {
    stop_argument(genes, "a character vector of gene names", arg, call)
  }
  unique(source$positions[genes])
}

# A list of transcription factors may name genes that were not measured: that is a warning. No match
# at all, or a gene that is there under another spelling, is an error.
match_genes <- function(names, arg, source, available, call) {
  genes <- source$genes[available]
  absent <- setdiff(names, c(genes, source$aliases[available]))
  index <- intersect(available, c(which(source$genes %in% names), which(source$aliases %in% names)))
  if (length(absent) == 0) {
    return(list(index = index))
  }
  count <- sprintf(
    "%d of %d `%s` match genes in `x`.", length(names) - length(absent), length(names), arg
  )
  cause <- other_annotation(absent, length(index), source$annotation) %||%
    other_spelling(absent, genes)$cause
  if (any(absent %in% source$samples)) {
    cause <- "They name samples: is `x` transposed? Say where the genes are with `features`."
  }
  message <- c(
    "{count}",
    x = "Not found: {some(absent)}.",
    i = if (is.null(cause)) "The genes in {.arg x} are named like {some(genes, 3)}." else "{cause}"
  )
  if (length(index) == 0 || !is.null(cause)) stop_input(message, call)
  warn_copulanet(message, "input")
  list(index = index, note = count)
}

# Points to the column of gene annotation that holds more of the names than the `matched`.
other_annotation <- function(absent, matched, annotation) {
  found <- vapply(Filter(is_text, annotation), function(x) sum(absent %in% x), integer(1))
  if (any(found > matched)) {
    column <- some(names(which.max(found)))
    sprintf("They are in the annotation column %s: pass `gene_names = %s`.", column, column)
  }
}

# Text in any encoding, valid or not, in a form that every string function takes.
as_ascii <- function(x) iconv(x, "latin1", "ASCII", sub = "byte")

SPELLINGS <- list(
  "upper and lower case" = function(x) toupper(x),
  "spaces around the name" = function(x) trimws(x),
  "punctuation, which read.csv() changes unless check.names = FALSE" = function(x) make.names(x)
)
GENE_SPELLINGS <- c(
  "upper and lower case, as human and mouse symbols do" = SPELLINGS[[1]], SPELLINGS[-1],
  "a version suffix" = function(x) sub("^(ENS.*)\\.[0-9]+$", "\\1", x)
)

# How many of the `absent` names are `present` under another spelling, and which spelling.
other_spelling <- function(absent, present, spellings = GENE_SPELLINGS) {
  for (difference in names(spellings)) {
    respell <- function(x) spellings[[difference]](as_ascii(x))
    twin <- match(respell(absent), respell(present))
    first <- which(!is.na(twin))[1]
    if (!is.na(first)) {
      cause <- sprintf(
        "%s is %s in `x`: they differ in %s.", some(absent[first]), some(present[twin[first]]),
        difference
      )
      return(list(count = sum(!is.na(twin)), cause = cause))
    }
  }
  list(count = 0)
}
