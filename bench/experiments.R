# infer_network() and perturbation_network() with default settings on public data.
# Rscript bench/experiments.R [dream4] [courses] [replicates] [pseudotime] [perturb-seq]
source("bench/common.R")
options(cli.progress_show_after = Inf)

quietly <- function(code) suppressMessages(suppressWarnings(code))
read_data <- function(...) read.csv(data_file(...), check.names = FALSE)
precision <- function(fit, truth) evaluate_network(fit, truth)$average_precision

dream4 <- function(number, size) {
  read <- function(kind, ...) {
    read.delim(data_file("dream4", sprintf("insilico_size%d_%d_%s.tsv", size, number, kind)), ...)
  }
  course <- read("timeseries")
  genes <- names(course)[-1]
  course <- cbind(time = course$Time, series = cumsum(course$Time == 0), course[genes])
  steady <- rbind(read("knockouts"), read("knockdowns"), read("wildtype"))
  steady <- cbind(gene = c(genes, genes, NA), steady)
  both <- rbind(cbind(gene = NA, course), cbind(time = NA, series = NA, steady))
  fits <- quietly(list(
    `knock-outs and knock-downs` = perturbation_network(steady, "gene"),
    `those and the series` = infer_network(both, "time", "series", perturbed = "gene"),
    `series, infer_network()` = infer_network(course, "time", "series"),
    `series, granger_network()` = granger_network(course, "time", "series")
  ))
  truth <- read("goldstandard", header = FALSE)
  direct <- subset(tidy(fits[[1]]), direct)
  true <- paste(direct$from, direct$to) %in% paste(truth[[1]], truth[[2]])[truth[[3]] == 1]
  c(vapply(fits, precision, 0, truth), `direct effects` = length(true), `of which true` = sum(true))
}

if (wanted("dream4")) {
  small <- rowMeans(vapply(1:5, dream4, double(6), 10))
  results <- cbind(vapply(1:2, dream4, double(6), 100), small)
  print_table("DREAM4: average precision", tibble::tibble(
    data = rownames(results), `size 100, first` = results[, 1], second = results[, 2],
    mean = rowMeans(results[, 1:2]), `size 10, mean of five` = results[, 3]
  ))
}

# Lift is average precision over the share of true edges, among the reference's targets.
compendium <- function(name) {
  values <- read_data(name, "expression.csv.gz")
  samples <- read_data(name, "samples.csv")
  samples <- samples[!duplicated(samples$sample), ]
  truth <- read_data(name, "gold.csv.gz")
  truth <- truth[truth$from %in% names(values) & truth$to %in% names(values), ]
  listed <- data_file(name, "tfs.txt")
  regulators <- intersect(if (file.exists(listed)) readLines(listed) else truth$from, names(values))
  values <- values[match(samples$sample, values$sample), union(regulators, truth$to)]
  fit <- function(rows) {
    quietly(infer_network(
      values[rows, ], samples$time[rows], samples$series[rows],
      regulators = regulators, targets = unique(truth$to)
    ))
  }
  courses <- fit(!is.na(samples$time))
  fits <- c(list(courses = courses), courses$sources)
  fits <- c(fits, list(`steady states` = fit(is.na(samples$time)), everything = fit(TRUE)))
  scores <- evaluate_network(fits, truth[c("from", "to")])
  lifts <- stats::setNames(scores$average_precision / scores$chance_precision, names(fits))
  tibble::tibble(data = name, `weight of the lags` = courses$weights[["lagged"]], !!!lifts)
}

if (wanted("courses")) {
  print_table("Real compendia: lift", lapply(c("bsubtilis", "yeast"), compendium))
}

top_pairs <- function(fit, n) {
  scores <- as.matrix(as.matrix(fit))
  outer(rownames(scores), colnames(scores), paste)[order(-scores)[seq_len(n)]]
}
overlap <- function(a, b, n) mean(top_pairs(a, n) %in% top_pairs(b, n))

if (wanted("replicates")) {
  a549 <- read_data("a549", "dexamethasone.csv.gz")
  values <- a549[setdiff(names(a549), c("time_h", "replicate"))]
  fit <- function(rows, ...) {
    quietly(infer_network(values[rows, ], a549$time_h[rows], ..., regulators = 1:200))
  }
  rows <- seq_len(nrow(a549))
  dealt <- withr::with_seed(1, stats::ave(rows, a549$time_h, FUN = sample))
  print_table("A549: the top 100 edges that survive relabelling the replicates", data.frame(
    call = c("times alone", "replicates wrongly given as series"),
    share = c(
      overlap(fit(rows), fit(dealt), 100),
      overlap(fit(rows, a549$replicate), fit(dealt, a549$replicate), 100)
    )
  ))
}

rebinned <- function(name, bins = 20) {
  cells <- read_data("beeline-real", name, "expression.csv.gz")[-1]
  pseudotime <- read_data("beeline-real", name, "pseudotime.csv")$pseudotime
  regulators <- intersect(read_data("beeline-real", name, "gold_string.csv.gz")$from, names(cells))
  survival <- function(fit) quietly(overlap(fit(bins), fit(bins + 1), 200))
  tibble::tibble(
    data = name,
    `cells, with their bin as time` = survival(function(k) {
      infer_network(cells, ceiling(k * rank(pseudotime) / nrow(cells)), regulators = regulators)
    }),
    `means from bin_pseudotime()` = survival(function(k) {
      means <- bin_pseudotime(cells, pseudotime, bins = k)
      infer_network(means, "time", "series", regulators = regulators)
    })
  )
}

if (wanted("pseudotime")) {
  print_table(
    "The top 200 edges that survive a change from 20 to 21 bins",
    lapply(c("hHep", "mDC", "mESC"), rebinned)
  )
}

if (wanted("perturb-seq")) {
  screen <- read_data("perturb-seq", "counts.csv.gz")
  fit <- quietly(infer_network(
    screen,
    perturbed = "target", untreated = "non-targeting", guide = "guide", batch = "bio_rep",
    ignore = "guide_fraction"
  ))
  effects <- fit$sources$perturbation$perturbations
  effects <- effects[order(-effects$n_moved), c("gene", "n", "own_estimate", "n_moved")]
  effects$`edges when joined` <- as.vector(table(factor(tidy(fit)$from, effects$gene)))
  effects$`place among hubs` <- match(effects$gene, hubs(fit)$gene)
  print_table("Perturb-seq", effects[seq_len(nrow(effects)) <= 8 | effects$gene == "UBE2L6", ])
  print(fit)
}
