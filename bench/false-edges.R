# False edges and power of the default calls beside each kind of nuisance.
#   Rscript bench/false-edges.R [null] [planted]
# ONLY is a pattern for the names of the cases, RUNS the runs a case, and FIT the name of a function
# to call in place of each case's own, such as infer_network. STRENGTH multiplies the planted
# effects, which start near the limit of what can be found.
#
# Each bench/false-edges-*.R ends in a named list of cases. A case is a function of two flags,
# `planted` (with true edges) and `nuisance` (with what could fake edges), that returns a list:
#   fit       the name of the function to call
#   args      its arguments
#   truth     a table of the true edges, `from` and `to`
#   directed  FALSE if an edge counts in either direction
# A case without the argument `planted` is a null only. Its attribute `share` scales its runs.
source("bench/common.R")
options(cli.progress_show_after = Inf)

files <- Sys.glob("bench/false-edges-*.R")
cases <- do.call(c, lapply(files, function(file) source(file, local = new.env())$value))
cases <- cases[grepl(Sys.getenv("ONLY"), names(cases))]

# The counts of selected, true selected and true edges in one run; NA if the data are refused.
count_edges <- function(seed, case, ...) {
  set.seed(seed)
  made <- case(...)
  fit <- tryCatch(
    suppressMessages(suppressWarnings(do.call(Sys.getenv("FIT", made$fit), made$args))),
    copulanet_error_input = function(refusal) NULL
  )
  if (is.null(fit)) {
    return(c(selected = NA, found = NA, true = NA))
  }
  keys <- function(edges) {
    from <- as.character(edges$from)
    to <- as.character(edges$to)
    unique(if (isFALSE(made$directed)) paste(pmin(from, to), pmax(from, to)) else paste(from, to))
  }
  selected <- keys(tidy(fit))
  truth <- keys(made$truth)
  c(selected = length(selected), found = sum(selected %in% truth), true = length(truth))
}

run_case <- function(case, runs, ...) {
  runs <- ceiling(as.integer(Sys.getenv("RUNS", runs)) * c(attr(case, "share"), 1)[1])
  stats::na.omit(as.data.frame(t(vapply(seq_len(runs), count_edges, double(3), case, ...))))
}

can_plant <- function(case) "planted" %in% names(formals(case))

null_row <- function(case, name) {
  counts <- if (can_plant(case)) {
    run_case(case, 100, planted = FALSE, nuisance = TRUE)
  } else {
    run_case(case, 100)
  }
  data.frame(
    case = name,
    runs = nrow(counts),
    refused = length(attr(counts, "na.action")),
    with_an_edge = mean(counts$selected > 0),
    edges_a_run = mean(counts$selected)
  )
}

planted_row <- function(case, name) {
  beside <- run_case(case, 30, planted = TRUE, nuisance = TRUE)
  clean <- run_case(case, 30, planted = TRUE, nuisance = FALSE)
  power <- function(counts) sum(counts$found) / sum(counts$true)
  data.frame(
    case = name,
    runs = nrow(beside),
    fdr = mean((beside$selected - beside$found) / pmax(beside$selected, 1)),
    power = power(beside),
    clean_power = power(clean),
    ratio = power(beside) / power(clean)
  )
}

if (wanted("null")) {
  print_table("No gene acts on another", Map(null_row, cases, names(cases)))
}
if (wanted("planted")) {
  cases <- Filter(can_plant, cases)
  print_table("True edges beside the nuisance", Map(planted_row, cases, names(cases)))
}
