# The time-series cases of bench/false-edges.R. Sizes read genes x times x series.
source("tests/testthat/helper-series-kinds.R", local = TRUE)

case <- function(label, kind, n_genes, n_points, n_series = 1, ...) {
  made <- series_case(kind, n_genes, n_points, n_series, ..., strength = STRENGTH)
  attr(made, "share") <- if (n_genes * n_points * n_series > 5e4 || n_genes >= 1000) 0.3 else 1
  stats::setNames(list(made), sprintf("%s, %d x %d x %d", label, n_genes, n_points, n_series))
}

averaged <- function(time, series) list(series = NULL, replicates = "average")
null_only <- function(cases) {
  lapply(cases, function(made) structure(function() made(FALSE, TRUE), share = attr(made, "share")))
}
auto_lags <- function(time, series) list(lags = "auto")
noisy <- function(size, n_groups, noise) correlated(size, n_groups, with_noise(noise))
filtered <- function(n_groups, step) correlated(1, n_groups, band_pass(step))
mixed <- c(0.1, 0.9)

simulated <- c(
  case("course, weak", shared_course(1), 50, 10, 30),
  case("course, strong", shared_course(6), 50, 10, 30),
  case("course, strong", shared_course(6), 5, 20, 10),
  case("course, strong", shared_course(6), 2000, 12, 4, n_regulators = 100),
  case("course, one series", shared_course(6), 30, 100),
  null_only(case(
    "course, averaged", shared_course(13), 1000, 10, 3,
    own = 0, n_regulators = 100, args = averaged
  )),
  null_only(case("course, averaged", shared_course(40), 200, 16, 3, own = 0, args = averaged)),
  case("treated and control", shared_course(13, 0:1), 1000, 10, 6, own = 0, n_regulators = 100),
  case("treated and control", shared_course(5, 0:1), 10, 10, 40),
  case("treated and control, weak", shared_course(1.5, 0:1), 100, 10, 20),
  case("five doses", shared_course(6, 0:4 / 4), 50, 10, 20),
  case("uneven responses", uneven_course(8), 40, 15, 12),
  case("four conditions", own_courses(5, 4), 100, 10, 24),
  case("offset, weak", sample_offset(0.4), 40, 300, own = 0.7),
  case("offset", sample_offset(1), 40, 300, own = 0.7),
  case("offset", sample_offset(1), 5, 1000, own = 0.7),
  case("offset, strong", sample_offset(3), 1000, 60, own = 0.7, n_regulators = 100),
  case("driver, weak", hidden_drivers(0.2), 20, 600, own = 0.3),
  case("driver", hidden_drivers(0.5), 20, 600, own = 0.3),
  case("driver", hidden_drivers(0.5), 5, 600, own = 0.3),
  case("driver, strong", hidden_drivers(1.5), 200, 100, own = mixed),
  case("driver, delayed", hidden_drivers(0.5, delay = 1), 30, 400, own = 0.3),
  case("three drivers", hidden_drivers(0.5, 3), 50, 300),
  case("fifteen drivers", hidden_drivers(0.25, 15), 100, 300, own = 0.3),
  case("driver beside a hub", hidden_drivers(0.5), 50, 200, hub = 0.4),
  case("global signal", global_signal(0.6), 10, 200, 20, own = 0.4, args = as_batches),
  case("global signal, strong", global_signal(1.5), 60, 100, 5, own = mixed, args = as_batches),
  case("noisy pairs", noisy(1, 5, 1.4), 10, 3000, own = 0.9, effect = 0.06),
  case("noisy pairs", noisy(1, 25, 1), 50, 500, own = 0.8, effect = 0.2),
  case("noisy pairs, weak", noisy(0.5, 10, 1.4), 20, 1000, own = 0.9, effect = 0.1),
  case("noisy pairs, mixed memory", noisy(1, 5, 1), 10, 3000, own = c(0.4, 0.9), effect = 0.12),
  case("noisy modules, weak", noisy(0.5, 4, 1), 20, 2000, own = 0.8, effect = 0.1),
  case("season", season(1, 12), 6, 480, own = 0),
  case("season, strong", season(4, 52), 30, 260),
  case("season, undeclared", season(1.5, 16, FALSE), 100, 100),
  case("season, undeclared", season(1, 12, FALSE), 6, 480),
  case("two cycles, undeclared", season(1, c(7, 24), FALSE), 8, 300, own = 0),
  case("levels", series_levels(1.5), 4, 60, 30, own = 0),
  case("levels, short", series_levels(1.5), 20, 6, 200, own = mixed),
  case("levels, gene by gene", series_levels(1.5, FALSE), 50, 20, 15),
  case("short batches", correlated(1), 20, 8, 800, own = mixed, args = as_batches),
  case("short batches, pairs", correlated(1, 5), 10, 8, 800, own = mixed, args = as_batches),
  case("short batches", correlated(1), 5, 20, 200, own = mixed, args = as_batches),
  case("band-pass", filtered(1, 0.8), 10, 156, 20, own = 0, effect = 0.5, args = as_batches),
  case("band-pass, pairs", filtered(10, 2), 20, 200, 5, own = 0.3, effect = 0.4, args = as_batches),
  null_only(case("band-pass, lags auto", filtered(1, 0.8), 16, 156, own = 0, args = auto_lags)),
  case("depth", varying_depth(0.5, 50), 100, 20, 10),
  case("depth, drifting", varying_depth(0.7, 5, 0.8), 20, 400),
  case("ten covariates", many_covariates(1, 10, 400), 30, 400)
)

# Real series in which each gene is moved on its own: dealt to other series, or turned in time.
# `read()` gives a table of `time`, `series` and genes. `part` may take some of it for each run.
shuffled <- function(read, move, ..., part = identity) {
  delayedAssign("whole", read())
  structure(share = 0.5, function() {
    data <- part(whole[order(whole$series, whole$time), ])
    data[-(1:2)] <- lapply(data[-(1:2)], move, data$series)
    list(fit = "granger_network", args = list(data, "time", "series", ...))
  })
}

# One scan whose `n` regions each come from a subject of their own. With `mix` they are then mixed,
# so as to correlate as in a real scan, but only at the same time.
patched_scan <- function(read, n, mix, ...) {
  delayedAssign("scans", local({
    data <- read()
    split(data[-(1:2)], data$series)
  }))
  structure(share = 0.5, function() {
    regions <- sample(names(scans[[1]]), n)
    subjects <- sample(scans, n)
    x <- scale(mapply(function(region, scan) scan[[region]], regions, subjects))
    if (mix) x <- x %*% correlation_root(subjects[[1]][regions])
    list(fit = "granger_network", args = list(as.data.frame(x), ...))
  })
}
correlation_root <- function(x) {
  axes <- eigen(stats::cor(x), symmetric = TRUE)
  axes$vectors %*% (t(axes$vectors) * sqrt(pmax(axes$values, 0)))
}
dealt <- function(gene, series) {
  unlist(sample(split(gene, series)), use.names = FALSE)
}
turned <- function(gene, series) {
  turn <- function(x) x[(seq_along(x) + sample(length(x), 1)) %% length(x) + 1]
  unlist(lapply(split(gene, series), turn), use.names = FALSE)
}
some_genes <- function(n) function(data) data[c(1:2, 2 + sample(ncol(data) - 2, n))]
some_series <- function(n) function(data) data[data$series %in% sample(unique(data$series), n), ]

# Without `time` the rows are in order. Without `series`, one starts whenever the time does.
reader <- function(folder, file, time = NULL, series = NULL) {
  function() {
    data <- utils::read.csv(data_file(folder, file), sep = if (grepl("tsv", file)) "\t" else ",")
    times <- if (is.null(time)) seq_len(nrow(data)) else data[[time]]
    labels <- if (is.null(series)) cumsum(times == times[1]) else data[[series]]
    data.frame(time = times, series = labels, data[setdiff(names(data), c(time, series))])
  }
}

arrays_in_series <- function(folder) {
  function() {
    samples <- utils::read.csv(data_file(folder, "samples.csv"))
    samples <- samples[!is.na(samples$time), ]
    values <- utils::read.csv(data_file(folder, "expression.csv.gz"), row.names = 1)
    data.frame(samples[c("time", "series")], values[samples$sample, ], row.names = NULL)
  }
}

t_cells <- function(name) {
  function() {
    utils::data("tcell", package = "longitudinal", envir = environment())
    design <- longitudinal::get.time.repeats(get(name))
    times <- rep(design$time, design$repeats)
    data.frame(time = times, series = sequence(design$repeats), unclass(get(name)))
  }
}

a549 <- reader("a549", "dexamethasone.csv.gz", "time_h", "replicate")
adhd <- reader("adhd", "timeseries.csv.gz", "volume", "subject")
dream4 <- reader("dream4", "insilico_size100_1_timeseries.tsv", "Time")
netsim <- reader("netsim", "timeseries.csv.gz", "t", "subject")

real <- list(
  "T cells, 34 replicates dealt" = shuffled(t_cells("tcell.34"), dealt),
  "T cells, 10 replicates dealt" = shuffled(t_cells("tcell.10"), dealt),
  "A549, 300 genes dealt" = shuffled(a549, dealt, part = some_genes(300)),
  "DREAM4, dealt" = shuffled(dream4, dealt),
  "HeLa, turned" = shuffled(reader("hela", "exp3_19genes.csv", "time_h"), turned),
  "yeast, 100 genes turned" = shuffled(arrays_in_series("yeast"), turned, part = some_genes(100)),
  "B. subtilis, 100 genes turned" =
    shuffled(arrays_in_series("bsubtilis"), turned, part = some_genes(100)),
  "ADHD, 5 subjects dealt" = shuffled(adhd, dealt, batch = "series", part = some_series(5)),
  "ADHD, 60 regions of 60 subjects" = patched_scan(adhd, 60, FALSE),
  "ADHD, the same mixed" = patched_scan(adhd, 60, TRUE),
  "ADHD, 16 regions mixed, lags auto" = patched_scan(adhd, 16, TRUE, lags = "auto"),
  "NetSim, 10 subjects dealt" = shuffled(netsim, dealt, batch = "series", part = some_series(10)),
  "feedback, dealt" = shuffled(reader("feedback", "Network5_amp.csv.gz", NULL, "session"), dealt),
  "resting fMRI, 8 regions turned" =
    shuffled(reader("fmri", "nyu_AAL90.csv"), turned, part = some_genes(8))
)

cases <- c(simulated, stats::setNames(real, paste("real:", names(real))))
stats::setNames(cases, paste("series:", names(cases)))
