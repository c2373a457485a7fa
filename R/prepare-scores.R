MARGINS <- c("normal", "winsor", "none")

# Each gene's scores within each batch, centred near 0 with a spread near 1. Sparse `values` stay
# sparse: they are stored less `zeros`, the score of a zero in each batch (rows) and gene.
gene_scores <- function(values, margins = "normal", batch = NULL, threads = 1L) {
  batch <- group_labels(batch, nrow(values))
  scores <- gene_scores_cpp(values, batch, margins, threads)
  if (is.matrix(values)) {
    dimnames(scores$entries) <- dimnames(values)
    values <- scores$entries
  } else {
    values@x <- scores$entries
  }
  list(values = values, zeros = scores$zeros, batch = batch)
}

group_labels <- function(groups, n) as.integer(groups %||% rep(1L, n))

n_stored <- function(values) length(if (is.matrix(values)) values else values@x)

take_scores <- function(scores, genes) {
  if (!identical(genes, seq_len(ncol(scores$values)))) {
    scores[c("values", "zeros")] <- lapply(scores[c("values", "zeros")], take_columns, genes)
  }
  scores
}

# The same for the C++ core alone, which reads the genes where they lie: a copy of an atlas would
# not fit beside it.
pick_scores <- function(scores, genes) c(scores, list(picks = as.integer(genes)))

# A worker is sent only the genes that its shard picks.
without_picks <- function(input) {
  scores <- input[["scores"]]
  if (!is.null(scores$picks)) {
    input$scores <- take_scores(scores[names(scores) != "picks"], scores$picks)
  }
  input
}

take_columns <- function(x, columns) x[, columns, drop = FALSE]

dense_scores <- function(scores, genes) {
  part <- take_scores(scores, genes)
  if (is.matrix(part$values)) part$values else as.matrix(part$values) + part$zeros[part$batch, ]
}

# `use(frame)` for one block of genes after another, so that no dense matrix holds them all.
by_gene_blocks <- function(frame, use) {
  size <- dim(frame$scores$values)
  blocks <- split(seq_len(size[2]), (seq_len(size[2]) - 1L) %/% ceiling(BLOCK_VALUES / size[1]))
  lapply(unname(blocks), function(genes) use(frame_genes(frame, genes)))
}

# `use` names what needs the values themselves, and not only their order.
check_finite_values <- function(values, use, call) {
  infinite <- margin_sums(is.infinite(values), over_rows = TRUE) > 0
  if (any(infinite)) {
    stop_input(
      c(
        "With {.code {use}}, values must be finite.",
        x = "Infinite in {some(colnames(values)[infinite])}.",
        i = "Rank margins put {.code -Inf} lowest; or take {.code log1p()} for {.code log()}."
      ),
      call
    )
  }
}
