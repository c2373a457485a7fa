# Time and memory of perturbation_network() on a large sparse screen, beside its accuracy.
# Rscript bench/perturbation-scale.R; THREADS sets the threads (2), and CELLS the cells (200,000).
source("bench/common.R")
options(cli.progress_show_after = Inf)
n_cells <- as.integer(Sys.getenv("CELLS", 2e5))
n_genes <- 5000
n_perturbed <- 500

# Poisson counts, 6% of them not zero. Knock-out k triples gene 500 + k.
simulate_screen <- function() {
  set.seed(1)
  genes <- paste0("g", seq_len(n_genes))
  knocked <- replace(sample(n_perturbed, n_cells, TRUE), stats::runif(n_cells) < 0.05, NA)
  depth <- exp(stats::rnorm(n_cells, sd = 0.4))
  levels <- replace(exp(stats::rnorm(n_genes, -3.7, 1)), n_perturbed + seq_len(n_perturbed), 0.3)
  columns <- lapply(seq_len(n_genes), function(gene) {
    rates <- cumsum(depth * (1 + 2 * (knocked %in% (gene - n_perturbed))))
    total <- rates[n_cells]
    places <- sort(stats::runif(stats::rpois(1, levels[gene] * total), 0, total))
    rle(findInterval(places, rates))
  })
  rows <- lapply(columns, `[[`, "values")
  counts <- methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    i = unlist(rows), p = c(0L, cumsum(lengths(rows))),
    x = as.double(unlist(lapply(columns, `[[`, "lengths"))),
    Dim = as.integer(c(n_cells, n_genes)), Dimnames = list(NULL, genes)
  )
  list(counts = Matrix::t(counts), perturbed = genes[knocked], batch = sample(8, n_cells, TRUE))
}

# A fresh process, so that its peak holds the input and the fit and nothing else.
path <- Sys.getenv("SCREEN", tempfile(fileext = ".rds"))
if (!file.exists(path)) saveRDS(simulate_screen(), path, compress = FALSE)
measured <- callr::r(args = list(path, n_perturbed), function(path, n_perturbed) {
  screen <- readRDS(path)
  time <- system.time(fit <- copulanet::perturbation_network(
    screen$counts, screen$perturbed,
    batch = screen$batch, threads = as.integer(Sys.getenv("THREADS", 2))
  ))
  edges <- copulanet::tidy(fit)
  true <- as.integer(substring(edges$to, 2)) - as.integer(substring(edges$from, 2)) == n_perturbed
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  data.frame(
    cells = ncol(screen$counts), non_zero = length(screen$counts@x), seconds = time[["elapsed"]],
    cpu_seconds = sum(time[1:2]), peak_gb = as.double(gsub("\\D", "", peak)) * 1024 / 1e9,
    fdr = mean(!true), power = sum(true) / n_perturbed
  )
})
print_table("A sparse screen", measured)
