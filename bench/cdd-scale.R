# Time and memory of cdd_network() on large sparse single-cell data, on two threads.
# Rscript bench/cdd-scale.R [target] [growth]
source("bench/cdd-common.R")

# Counts with about 10% non-zero. Genes fall into 50 modules, so that 2% of the pairs depend.
# `hidden = 0` keeps those pairs, which the default would put down to 50 factors.
sparse_cells <- function(genes, cells) {
  modules <- matrix(rnorm(cells * 50), cells)
  columns <- lapply(seq_len(genes), function(gene) {
    counts <- rpois(cells, exp(runif(1, -3.5, -1.8) + 0.8 * modules[, gene %% 50 + 1]))
    list(row = which(counts > 0), count = counts[counts > 0])
  })
  rows <- lapply(columns, `[[`, "row")
  Matrix::t(Matrix::sparseMatrix(
    i = unlist(rows), p = c(0, cumsum(lengths(rows))),
    x = as.double(unlist(lapply(columns, `[[`, "count"))),
    dims = c(cells, genes), dimnames = list(NULL, paste0("g", seq_len(genes)))
  ))
}

# Runs in a fresh process, so that the peak memory is that of reading the data and fitting.
measure_fit <- function(path, regulators) {
  loadNamespace("Matrix")
  x <- readRDS(path)
  genes <- rownames(x)
  time <- system.time(fit <- copulanet::cdd_network(
    x,
    regulators = genes[seq_len(regulators)], targets = genes[-seq_len(regulators)],
    hidden = 0, seed = 1, threads = 2
  ))
  edges <- copulanet::tidy(fit, all = TRUE)
  dependent <- edges[edges$q_value <= 0.05, ]
  module <- function(gene) as.integer(substring(gene, 2)) %% 50
  peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  data.frame(
    dependent = nrow(dependent),
    "of them false" = mean(module(dependent$from) != module(dependent$to)),
    fitted = sum(!is.na(edges$rho2)), seconds = time[["elapsed"]], "CPU seconds" = sum(time[1:2]),
    "peak GB" = as.numeric(gsub("\\D", "", peak)) * 1024 / 1e9, check.names = FALSE
  )
}

measure <- function(regulators, targets, cells) {
  set.seed(1)
  path <- withr::local_tempfile()
  saveRDS(sparse_cells(regulators + targets, cells), path, compress = FALSE)
  cbind(regulators, targets, cells, callr::r(measure_fit, list(path, regulators)))
}

if (wanted("target")) {
  print_table("A large screen", measure(1000, 5000, 20000))
}

if (wanted("growth")) {
  print_table("Ten times the targets, the regulators, and the cells", list(
    measure(100, 1000, 5000), measure(100, 10000, 5000), measure(1000, 1000, 5000),
    measure(100, 1000, 50000)
  ))
}
