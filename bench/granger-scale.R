# granger_network() at genome scale on two threads. Each row runs in a fresh process, so that the
# peak memory (Linux only) is its own. If COPULANET_RELEASED names a library that holds the
# last release, the genome is fitted with that too.
# Rscript bench/granger-scale.R [a549] [growth] [genome]
source("bench/common.R")

measure <- function(label, make, ..., library = NULL) {
  run <- function(make, ...) {
    input <- make(...)
    time <- system.time(
      fit <- copulanet::granger_network(input$data, "time", "series", threads = 2)
    )
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    found <- paste(fit$edges$from, fit$edges$to)[fit$edges$selected]
    true <- found %in% paste(input$truth$from, input$truth$to)
    data.frame(
      tests = fit$n_tests,
      seconds = time[["elapsed"]],
      peak_gb = as.numeric(gsub("\\D", "", peak)) * 1024 / 1e9,
      edges = length(found),
      false_share = if (is.null(input$truth)) NA_real_ else mean(!true)
    )
  }
  cbind(data = label, callr::r(run, list(make, ...), libpath = c(library, .libPaths())))
}

simulated <- function(genes, points, library = NULL) {
  input <- simulate_var(genes, points, seed = 1)[c("data", "truth")]
  label <- paste0(genes, " genes x ", points, " points", if (!is.null(library)) ", last release")
  measure(label, identity, input, library = library)
}

if (wanted("a549")) {
  read <- function(path) {
    data <- utils::read.csv(path)
    names(data)[1:2] <- c("time", "series")
    list(data = data)
  }
  print_table("A549", measure("A549", read, data_file("a549", "dexamethasone.csv.gz")))
}

if (wanted("growth")) {
  print_table("Growth", list(simulated(500, 200), simulated(5000, 200), simulated(500, 2000)))
}

if (wanted("genome")) {
  released <- Sys.getenv("COPULANET_RELEASED")
  rows <- rbind(simulated(20000, 200), if (nzchar(released)) simulated(20000, 200, released))
  print_table("A genome", cbind(rows, ratio = rows$seconds / rows$seconds[1]))
}
