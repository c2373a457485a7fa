# Shared by the benchmarks, which run from the top of the repository against an installed build.
library(copulanet)

# Multiplies the effects that the battery of false edges plants.
STRENGTH <- as.numeric(Sys.getenv("STRENGTH", 1))

data_file <- function(...) {
  root <- Sys.getenv("COPULANET_DATA")
  if (!nzchar(root)) {
    stop("Set COPULANET_DATA to the folder of public data (see docs/data.md).")
  }
  file.path(root, ...)
}

# The least wall time of `run()` in seconds, repeating it for about `budget` seconds, and three
# times if it is short: a first run also pays for fresh memory.
seconds <- function(run, budget = 1) {
  times <- numeric()
  while (sum(times) < budget || (length(times) < 3 && sum(times) < 5)) {
    start <- Sys.time()
    run()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

# `rows` is a data frame, or a list of data frames to stack.
print_table <- function(title, rows) {
  if (!is.data.frame(rows)) {
    rows <- do.call(rbind, rows)
  }
  rows[] <- lapply(rows, function(column) {
    if (is.double(column)) vapply(column, format, "", digits = 3, big.mark = ",") else column
  })
  cat("\n##", title, "\n")
  print(knitr::kable(rows, row.names = FALSE))
}

# Whether the command line asks for `part`; with no argument, every part runs.
wanted <- function(part) {
  parts <- commandArgs(trailingOnly = TRUE)
  length(parts) == 0 || part %in% parts
}

# An environment with the functions of a C++ file, which may call the installed package's core.
compile <- function(path) {
  withr::local_envvar(
    PKG_CPPFLAGS = paste0("-w -I", normalizePath("src")),
    PKG_LIBS = getLoadedDLLs()$copulanet[["path"]]
  )
  functions <- new.env()
  Rcpp::sourceCpp(path, env = functions)
  functions
}
