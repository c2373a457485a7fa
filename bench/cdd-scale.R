# Time and memory of cdd_network() on large sparse single-cell data, on two threads.
# Rscript bench/cdd-scale.R [target] [modules] [growth] [atlas]
# COPULANET_RELEASED is the library of the released build, to compare with. CELLS sets the cells of
# the atlas (200,000).
source("bench/cdd-common.R")

# Runs in a fresh process, so that the peak memory is that of reading the data and fitting.
measure_fit <- function(path, regulators, options) {
  loadNamespace("Matrix")
  x <- readRDS(path)
  genes <- rownames(x)
  fit <- function(...) {
    copulanet::cdd_network(
      x, ...,
      regulators = genes[seq_len(regulators)], targets = genes[-seq_len(regulators)],
      seed = 1, threads = 2
    )
  }
  time <- system.time(edges <- copulanet::tidy(do.call(fit, options), all = TRUE))
  dependent <- edges[edges$q_value <= 0.05, ]
  module <- function(gene) as.integer(substring(gene, 2)) %% 50
  peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  data.frame(
    dependent = nrow(dependent),
    "between modules" = sum(module(dependent$from) != module(dependent$to)),
    fitted = sum(!is.na(edges$rho2)), seconds = time[["elapsed"]], "CPU seconds" = sum(time[1:2]),
    "peak GB" = as.numeric(gsub("\\D", "", peak)) * 1024 / 1e9, check.names = FALSE
  )
}

measure <- function(regulators, targets, cells, builds = "now", ...) {
  set.seed(1)
  path <- withr::local_tempfile()
  saveRDS(sparse_cells(regulators + targets, cells), path, compress = FALSE)
  do.call(rbind, lapply(builds, function(build) {
    measured <- in_build(build, measure_fit, path, regulators, list(...))
    if (!is.null(measured)) cbind(build, regulators, targets, cells, measured)
  }))
}

if (wanted("target")) {
  rows <- measure(1000, 5000, 20000, c("now", "released"))
  print_table("A large screen", cbind(rows, "relative time" = rows$seconds / rows$seconds[1]))
}

if (wanted("modules")) {
  print_table("The same with hidden = 0", measure(1000, 5000, 20000, hidden = 0))
}

if (wanted("growth")) {
  print_table("Ten times the targets, the regulators, and the cells, with hidden = 0", Map(
    measure, c(100, 100, 1000, 100), c(1000, 10000, 1000, 1000), c(5000, 5000, 5000, 50000),
    hidden = 0
  ))
}

# Cells of 20 types and uneven depth, with 6% of the counts not zero. Every gene but the regulators
# has one regulator, which doubles it in the cells where that is seen.
simulate_atlas <- function(regulators, genes, cells) {
  set.seed(1)
  rates <- exp(rnorm(genes, -3.4, 1) + matrix(rnorm(genes * 20, sd = 0.5), genes))
  parent <- c(integer(regulators), sample(regulators, genes - regulators, TRUE))
  slots <- compile("bench/cdd-atlas.cpp")$atlas_counts(
    rates, sample(20, cells, TRUE), exp(rnorm(cells, sd = 0.4)), parent, 2
  )
  counts <- methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    i = slots$i, p = slots$p, x = slots$x, Dim = as.integer(c(genes, cells)),
    Dimnames = list(paste0("g", seq_len(genes)), NULL)
  )
  list(counts = counts, parent = parent)
}

measure_atlas <- function(regulators, genes, cells) {
  atlas <- simulate_atlas(regulators, genes, cells)
  gc()
  # Linux then counts the peak from here, where the process holds the input and little else.
  cat(5, file = "/proc/self/clear_refs")
  time <- system.time(fit <- cdd_network(
    atlas$counts,
    regulators = seq_len(regulators), seed = 1, threads = 2
  ))
  peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  ends <- lapply(tidy(fit)[c("from", "to")], function(gene) as.integer(substring(gene, 2)))
  true <- atlas$parent[ends$to] == ends$from
  data.frame(
    regulators, genes, cells,
    "not zero" = length(atlas$counts@x), edges = length(true), "of them false" = mean(!true),
    power = sum(true) / (genes - regulators), seconds = time[["elapsed"]],
    "CPU seconds" = sum(time[1:2]), "peak GB" = as.numeric(gsub("\\D", "", peak)) * 1024 / 1e9,
    check.names = FALSE
  )
}

if (wanted("atlas")) {
  print_table("An atlas", measure_atlas(1500, 15000, as.integer(Sys.getenv("CELLS", 2e5))))
}
