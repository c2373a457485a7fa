# Writes the checkpoints that later versions must resume from, or leave alone. Run it from the
# project's root for each release whose CHECKPOINT_FORMAT is new.
library(copulanet)
source("tests/testthat/helper-user-cases.R")

values <- round(example_values(n_genes = 4, n = 80), 2)
fixture <- lapply(ENGINES, function(engine) {
  directory <- tempfile()
  edges <- all_edges(engine(values, checkpoint = directory))
  paths <- list.files(directory, full.names = TRUE)
  files <- lapply(paths, function(path) readBin(path, "raw", file.size(path)))
  list(values = values, edges = edges, files = stats::setNames(files, basename(paths)))
})
dir.create("tests/testthat/fixtures", showWarnings = FALSE)
format <- sub("^copulanet([0-9]+)_.*", "\\1", names(fixture[[1]]$files)[1])
file <- sprintf("tests/testthat/fixtures/checkpoints-format-%s.rds", format)
saveRDS(fixture, file, compress = "xz")
