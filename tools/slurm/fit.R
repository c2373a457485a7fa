# Interrupts a fit, then fits both engines as Slurm jobs, and stops unless they equal a single run.
# Arguments: the batchtools template, and a directory that the nodes share.
library(copulanet)
arguments <- commandArgs(trailingOnly = TRUE)

slurm <- BiocParallel::BatchtoolsParam(
  workers = 2, cluster = "slurm", template = arguments[1], resources = list(ncpus = 1, minutes = 5),
  registryargs = BiocParallel::batchtoolsRegistryargs(
    file.dir = file.path(arguments[2], "registry")
  )
)

course <- simulate_var(n_genes = 200, n_points = 150, seed = 1)$data
cells <- simulate_expression(n_genes = 40, n_points = 500, design = "steady", seed = 1)$data
engines <- list(
  granger = function(...) granger_network(course, "time", "series", seed = 1, ...),
  cdd = function(...) cdd_network(cells, seed = 1, ...)
)

# With the partition down the jobs wait in the queue, and this process is interrupted once they do.
set_partition <- function(state) system(paste0("scontrol update PartitionName=local State=", state))
set_partition("DOWN")
queued <- "for _ in $(seq 120); do sleep 1; [ $(squeue -h | wc -l) = 2 ] && break; done"
system(sprintf("(%s; sleep 5; kill -INT %d)", queued, Sys.getpid()), wait = FALSE)
ended <- tryCatch(engines$granger(BPPARAM = slurm), interrupt = function(...) "by Ctrl-C")
stopifnot(identical(ended, "by Ctrl-C"), length(system("squeue -h", intern = TRUE)) == 0)
cat("Ctrl-C left no job in the queue\n")
set_partition("UP")

for (name in names(engines)) {
  fit <- engines[[name]]
  sharded <- fit(BPPARAM = slurm, checkpoint = file.path(arguments[2], name))
  stopifnot(identical(tidy(sharded, all = TRUE), tidy(fit(), all = TRUE)))
  cat(name, ": ", nrow(tidy(sharded)), " edges, identical to a single run\n", sep = "")
}
