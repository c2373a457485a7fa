# Objects that hold assays with their annotation. Each reader gives:
#   values    genes x samples
#   columns   a table with a row for each sample; `annotation` has one for each gene
#   counts    the raw counts, if the object has them
#   depths    the depths that it records, best first, each named by where it is from
#   note      what was chosen, if there was a choice
container_reader <- function(x) {
  readers <- list(
    SummarizedExperiment = experiment_contents, ExpressionSet = expression_set_contents,
    Seurat = seurat_contents, DGEList = dge_list_contents, EList = e_list_contents
  )
  class <- Find(function(class) inherits(x, class), names(readers))
  if (!is.null(class)) readers[[class]]
}

source_from_container <- function(x, request) {
  contents <- container_reader(x)(x, request)
  values <- as_stored_matrix(contents$values, request$call)
  in_rows <- !identical(request$features, "columns")
  names <- dimnames(values)
  columns <- if (in_rows) as.list(contents$columns) else list()
  source <- new_source(values, in_rows, names[[2 - in_rows]], names[[1 + in_rows]], columns)
  source$metadata <- names(columns)
  source$notes <- c(source$notes, contents$note)
  if (in_rows) {
    source$annotation <- as.list(contents$annotation)
    source$depth <- if (request$auto_depth) container_depth(contents, request$call)
  }
  source
}

experiment_contents <- function(x, request) {
  columns <- SummarizedExperiment::colData(x)
  names <- assay_names(x)
  others <- if (inherits(x, "SingleCellExperiment")) SingleCellExperiment::altExpNames(x)
  if (isTRUE(request$assay %in% setdiff(others, names))) {
    contents <- experiment_contents(
      SingleCellExperiment::altExp(x, request$assay), replace(request, "assay", list(NULL))
    )
    contents$columns <- utils::modifyList(as.list(columns), as.list(contents$columns))
    return(contents)
  }
  assay <- choose_assay(c(names, if (!is.null(request$assay)) others), "logcounts", request)
  read <- function(name) SummarizedExperiment::assay(x, match(name, names))
  list(
    values = read(assay$name), columns = columns, annotation = SummarizedExperiment::rowData(x),
    counts = if ("counts" %in% names) read("counts"),
    depths = depth_columns(columns), note = assay$note
  )
}

assay_names <- function(x) {
  count <- length(SummarizedExperiment::assays(x, withDimnames = FALSE))
  SummarizedExperiment::assayNames(x) %||% as.character(seq_len(count))
}

expression_set_contents <- function(x, request) {
  assay <- choose_assay(Biobase::assayDataElementNames(x), "exprs", request)
  list(
    values = Biobase::assayDataElement(x, assay$name), columns = Biobase::pData(x),
    annotation = Biobase::fData(x), depths = depth_columns(Biobase::pData(x)), note = assay$note
  )
}

dge_list_contents <- function(x, request) {
  choose_assay("counts", "counts", request)
  samples <- x[["samples"]]
  list(
    values = x[["counts"]], columns = samples, annotation = x[["genes"]],
    depths = list("the library sizes" = samples$lib.size * samples$norm.factors)
  )
}

# voom() has already multiplied the library sizes by their normalisation factors.
e_list_contents <- function(x, request) {
  choose_assay("E", "E", request)
  list(
    values = x[["E"]], columns = x[["targets"]], annotation = x[["genes"]],
    depths = list("the library sizes" = x[["targets"]][["lib.size"]])
  )
}

# From the most processed that is still a measurement, to the last resort.
SEURAT_LAYERS <- c("data", "counts", "scale.data")

seurat_contents <- function(x, request) {
  assays <- SeuratObject::Assays(x)
  layers <- SEURAT_LAYERS
  if (isTRUE(request$assay %in% setdiff(layers, assays))) {
    layers <- request$assay
    request["assay"] <- list(NULL)
  }
  chosen <- choose_assay(assays, SeuratObject::DefaultAssay(x), request)
  assay <- x[[chosen$name]]
  layer <- choose_layer(assay, layers, request$call)
  columns <- x[[]]
  columns[["ident"]] <- columns[["ident"]] %||% SeuratObject::Idents(x)
  columns <- columns[colnames(layer$values), , drop = FALSE]
  # Corrected and integrated assays still bear the marks of the depth of the RNA counts.
  totals <- paste0("nCount_", c(if (!inherits(assay, "SCTAssay")) chosen$name, "RNA", chosen$name))
  list(
    values = layer$values, columns = columns, depths = depth_columns(columns, totals),
    annotation = assay[[]][match(rownames(layer$values), rownames(assay)), , drop = FALSE],
    note = c(chosen$note, layer$note)
  )
}

# The first of `kinds` that has every cell.
choose_layer <- function(assay, kinds, call) {
  read <- if (inherits(assay, "StdAssay")) read_split_layer else read_slot_layer
  for (kind in kinds) {
    layer <- read(assay, kind)
    if (!is.null(layer)) {
      return(layer)
    }
  }
  stop_input(c(
    "The assay must have a layer with every cell.",
    x = "No {.or {.val {kinds}}} layer, whole or split, has them all."
  ), call)
}

read_slot_layer <- function(assay, kind) {
  values <- methods::slot(assay, kind)
  if (nrow(values) > 0) list(values = values)
}

# Seurat 5 splits a layer into "data.1", "data.2", ... and takes a layer's name for a pattern.
read_split_layer <- function(assay, kind) {
  # These functions came with the class, so older versions of SeuratObject lack them.
  seurat <- function(name, ...) getExportedValue("SeuratObject", name)(assay, ...)
  all_layers <- seurat("Layers")
  pieces <- all_layers[startsWith(all_layers, paste0(kind, "."))]
  has_all <- function(layers) {
    cells <- unlist(lapply(layers, function(layer) seurat("Cells", layer = layer)))
    length(cells) == ncol(assay) && !anyDuplicated(cells)
  }
  layers <- Find(has_all, list(intersect(kind, all_layers), pieces))
  if (is.null(layers)) {
    return(NULL)
  }
  values <- bind_layers(lapply(layers, function(layer) seurat("LayerData", layer = layer)))
  in_order <- identical(colnames(values), colnames(assay))
  list(
    values = if (in_order) values else values[, colnames(assay), drop = FALSE],
    note = layer_note(layers, all_layers, nrow(values), nrow(assay))
  )
}

# A gene that a layer lacks was not measured there, or was filtered out. Filled with zeros, all
# such genes would rise and fall together.
bind_layers <- function(layers) {
  shared <- Reduce(intersect, lapply(layers, rownames))
  if (length(layers) == 1) {
    return(layers[[1]])
  }
  do.call(cbind, lapply(layers, function(values) values[shared, , drop = FALSE]))
}

layer_note <- function(layers, all_layers, n_read, n_genes) {
  others <- setdiff(all_layers, layers)
  if (length(all_layers) > 1 || n_read < n_genes) {
    paste0(
      "Using ", if (length(layers) > 1) "layers " else "layer ", some(layers),
      if (length(others) > 0) paste0(", not ", some(others)),
      if (n_read < n_genes) sprintf(": %d of %d genes are there for every cell", n_read, n_genes),
      "."
    )
  }
}

choose_assay <- function(names, preferred, request) {
  if (length(names) == 0) stop_input("{.arg x} has no assay.", request$call)
  if (!is.null(request$assay)) {
    return(list(name = check_choice(request$assay, names, "assay", request$call)))
  }
  chosen <- if (preferred %in% names) preferred else names[1]
  note <- paste0("Using assay ", some(chosen), ", not ", some(setdiff(names, chosen)), ".")
  list(name = chosen, note = if (length(names) > 1) note)
}
