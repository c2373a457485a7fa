# Counts of `n_genes` genes (rows) in `n` samples, with a g1 -> g2 link both at once and at lag 1.
example_counts <- function(n_genes = 5, n = 60, seed = 1) {
  withr::local_seed(seed)
  latent <- matrix(stats::rnorm(n_genes * n), n_genes)
  latent[2, ] <- 0.4 * latent[2, ] + 0.8 * latent[1, ] + 0.8 * c(0, latent[1, -n])
  counts <- matrix(as.double(stats::rpois(length(latent), exp(1 + latent))), n_genes)
  dimnames(counts) <- list(paste0("g", seq_len(n_genes)), paste0("s", seq_len(n)))
  counts
}

# Two series of six times, genes a, b and c.
example_table <- function() {
  withr::local_seed(2)
  data.frame(
    time = rep(c(0, 1, 2, 4, 8, 16), 2), dish = rep(c("A", "B"), each = 6),
    a = stats::rnorm(12), b = stats::rnorm(12), c = stats::rnorm(12)
  )
}

read_quietly <- function(...) suppressMessages(as_network_data(...))

# Line breaks in a message depend on the width of the console.
expect_refusal <- function(code, pattern, class = "copulanet_error") {
  error <- testthat::expect_error(suppressMessages(code), class = class)
  testthat::expect_match(gsub("\\s+", " ", conditionMessage(error)), pattern)
}

# The same counts in every class of input, each with the package that makes it.
INPUT_CLASSES <- list(
  integer = list("base", function(x) `storage.mode<-`(x, "integer")),
  data.frame = list("base", function(x) data.frame(t(x), row.names = NULL)),
  tibble = list("tibble", function(x) tibble::as_tibble(t(x))),
  data.table = list("data.table", function(x) data.table::as.data.table(t(x))),
  dgCMatrix = list("Matrix", function(x) Matrix::Matrix(x, sparse = TRUE)),
  stored_zeros = list("Matrix", function(x) {
    Matrix::sparseMatrix(c(row(x)), c(col(x)), x = c(x), dimnames = dimnames(x))
  }),
  dgTMatrix = list("Matrix", function(x) methods::as(as_general_sparse(x), "TsparseMatrix")),
  dgRMatrix = list("Matrix", function(x) methods::as(as_general_sparse(x), "RsparseMatrix")),
  dgeMatrix = list("Matrix", function(x) Matrix::Matrix(x, sparse = FALSE)),
  DelayedMatrix = list("DelayedArray", function(x) DelayedArray::DelayedArray(x)),
  HDF5Matrix = list("HDF5Array", function(x) HDF5Array::writeHDF5Array(x, with.dimnames = TRUE)),
  SummarizedExperiment = list("SummarizedExperiment", function(x) {
    SummarizedExperiment::SummarizedExperiment(list(counts = x))
  }),
  SingleCellExperiment = list("SingleCellExperiment", function(x) {
    SingleCellExperiment::SingleCellExperiment(list(counts = as_general_sparse(x)))
  }),
  ExpressionSet = list("Biobase", function(x) Biobase::ExpressionSet(x)),
  DGEList = list("edgeR", function(x) edgeR::DGEList(x)),
  Seurat = list("SeuratObject", function(x) SeuratObject::CreateSeuratObject(as_general_sparse(x)))
)

as_input_class <- function(x, class) {
  testthat::skip_if_not_installed(INPUT_CLASSES[[class]][[1]])
  INPUT_CLASSES[[class]][[2]](x)
}
