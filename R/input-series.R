# A list or 3-D array: one source an element, matched by gene name.
source_from_series <- function(x, request) {
  if (!is.list(x)) {
    check_array_layout(x, request)
    x <- array_slices(x)
  }
  if (length(x) == 0) stop_input("{.arg x} must hold at least one series.", request$call)
  labels <- rlang::names2(x)
  labels[labels == ""] <- which(labels == "")
  labels <- make.unique(labels)
  sources <- Map(function(element, label) {
    with_context(element_source(element, request), "series", label, request$call)
  }, x, labels)
  sizes <- vapply(sources, `[[`, integer(1), "n")
  source <- match_series_genes(sources, request$call)
  source$n <- sum(sizes)
  source$sizes <- stats::setNames(sizes, labels)
  source["samples"] <- list(join_series(lapply(sources, `[[`, "samples")))
  source$columns <- join_shared(lapply(sources, `[[`, "columns"))
  source$implied <- join_shared(lapply(sources, `[[`, "implied"))
  source["depth"] <- list(join_depths(lapply(sources, `[[`, "depth")))
  source$element <- factor(rep(labels, sizes), labels)
  for (field in c("dropped", "ignored", "notes")) {
    source[field] <- list(unique(unlist(lapply(sources, `[[`, field))))
  }
  source
}

array_slices <- function(x) {
  slices <- lapply(seq_len(dim(x)[3]), function(k) {
    array(x[, , k], dim(x)[-3], dimnames(x)[-3])
  })
  stats::setNames(slices, dimnames(x)[[3]])
}

element_source <- function(element, request) {
  source <- single_source(element, request)
  check_gene_names(source$genes, request$call)
  source
}

# Runs `code`; an error of ours then also names the series or group that raised it.
with_context <- function(code, what, label, call) {
  withCallingHandlers(code, copulanet_error = function(error) {
    kind <- sub("copulanet_error_", "", class(error)[1], fixed = TRUE)
    stop_copulanet("In {what} {.val {label}}.", kind, parent = error, call = call)
  })
}

match_series_genes <- function(sources, call) {
  genes <- lapply(sources, `[[`, "genes")
  shared <- Reduce(intersect, genes)
  partial <- setdiff(unlist(genes), shared)
  unnamed <- vapply(sources, function(source) source$unnamed, logical(1))
  if (length(partial) > 0 && (length(shared) < 2 || any(unnamed))) {
    stop_input(c(
      "The series in {.arg x} must name the same genes.",
      x = "Not in every series: {some(partial)}.",
      i = "If these are samples, say where the genes are with {.arg features}."
    ), call)
  }
  source <- sources[[1]]
  source$parts <- lapply(sources, function(source) {
    utils::modifyList(source$parts[[1]], list(index = match(shared, source$genes)))
  })
  kept <- source$parts[[1]]$index
  source$annotation <- lapply(source$annotation, take_rows, kept)
  source$aliases <- source$aliases[kept]
  source$genes <- shared
  source$partial <- partial
  source
}

# The variables that every series has, end to end.
join_shared <- function(lists) {
  shared <- setdiff(Reduce(intersect, lapply(lists, names)), c("", NA))
  lapply(stats::setNames(nm = shared), function(name) join_series(lapply(lists, `[[`, name)))
}

join_series <- function(pieces) {
  if (any(vapply(pieces, is.null, logical(1)))) {
    return(NULL)
  }
  if (length(dim(pieces[[1]])) == 2) {
    return(do.call(rbind, unname(pieces)))
  }
  # c() would take the codes of a factor that stands beside text.
  factors <- vapply(pieces, is.factor, logical(1))
  if (!all(factors)) pieces[factors] <- lapply(pieces[factors], as.character)
  do.call(c, unname(pieces))
}
