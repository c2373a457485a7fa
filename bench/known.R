# What a partly known network adds, and how well activities and hubs are measured.
# Rscript bench/known.R [recovery] [null] [hubs] [knockouts] [speed]
source("bench/ranking-common.R")
source("tests/testthat/helper-known.R")

edges_at <- function(table, cells) {
  data.frame(from = rownames(table)[row(table)[cells]], to = colnames(table)[col(table)[cells]])
}

# The true edges of half of the targets are given, with `false` random ones for each. The other
# half is judged.
recover_half <- function(set, false, alone) {
  truth <- set$truths[[1]]
  targets <- which(colSums(!is.na(truth)) > 0)
  given <- col(truth) %in% sample(targets, length(targets) / 2)
  true <- which(truth & given)
  known <- edges_at(truth, c(true, sample(which(!truth & given), false * length(true))))
  judged <- replace(truth, given, NA)
  degree <- array(table(factor(known$from, rownames(truth))), dim(truth))
  rankings <- list(
    known = scores_like(fit_set(set, known = known), truth), "degree only" = degree,
    "no known edges" = alone
  )
  vapply(rankings, average_precision, 0, judged)
}

if (wanted("recovery")) {
  set.seed(1)
  sets <- c(bulk_sets(), list(mDC = read_cells("mDC")))
  print_table("Average precision on the other half of the targets", Map(function(set, data) {
    alone <- scores_like(fit_set(set), set$truths[[1]])
    rows <- t(vapply(c(0, 9), function(false) recover_half(set, false, alone), double(3)))
    data.frame(data, "false for each true" = c(0, 9), rows, check.names = FALSE)
  }, sets, names(sets)))
}

shuffled <- function(x) structure(apply(x, 2, sample), dimnames = dimnames(x))

null_makers <- function() {
  ecoli <- read_samples("ecoli")
  cells <- read_samples("beeline-real", "hHep")
  some <- function(x) shuffled(x[sample(nrow(x), 200), sample(ncol(x), 150)])
  named <- function(x) structure(x, dimnames = list(NULL, paste0("g", seq_len(ncol(x)))))
  list(
    "normal noise" = function() named(matrix(rnorm(100 * 60), 100)),
    "E. coli, shuffled" = function() some(ecoli),
    "hHep cells, shuffled" = function() some(cells),
    "counts with uneven depth" = function() named(matrix(rpois(6e4, exp(rnorm(300, 0, 0.6))), 300)),
    "a hidden factor" = function() named(matrix(rnorm(200 * 150), 200) + rnorm(200) %o% rnorm(150))
  )
}

if (wanted("null")) {
  set.seed(2)
  makers <- null_makers()
  print_table("A made-up network: share of 50 runs with an edge", Map(function(make, data) {
    any_edge <- replicate(50, {
      x <- t(make())
      known <- made_up_network(rownames(x), c(1, 2, 2, 3, 5, 10, 20, 40))
      fits <- list(
        cdd = quiet_network(x, known = known),
        granger = suppressWarnings(granger_network(x, known = known))
      )
      vapply(fits, function(fit) nrow(tidy(fit)) > 0, NA)
    })
    data.frame(data, t(rowMeans(any_edge)))
  }, makers, names(makers)))
}

# Real targets keep their correlations; the regulators are shuffled, and then one acts weakly.
if (wanted("hubs")) {
  set.seed(3)
  ecoli <- scale(read_samples("ecoli"))
  makers <- list(
    "independent" = function() shuffled(ecoli[sample(524, 100), sample(1146, 220)]),
    "E. coli" = function() ecoli[sample(524, 100), sample(1146, 220)]
  )
  print_table("Hubs among 20 regulators of 200 targets, 50 runs", Map(function(make, targets) {
    runs <- replicate(50, {
      x <- make()
      x[, 1:20] <- shuffled(x[, 1:20])
      fit <- function(x) quiet_network(t(x), regulators = 1:20, targets = 21:220)
      null <- hubs(fit(x))
      x[, 21:120] <- x[, 21:120] + 0.12 * x[, 1]
      weak <- fit(x)
      hub <- hubs(weak)[1, ]
      c(
        "null: any hub" = any(null$q_value <= 0.05, na.rm = TRUE),
        "weak hub: found" = hub$gene == colnames(x)[1] && hub$q_value <= 0.05,
        "weak hub: any edge" = colnames(x)[1] %in% tidy(weak)$from
      )
    })
    data.frame(targets, t(rowMeans(runs)), check.names = FALSE)
  }, makers, names(makers)))
}

# STAT1's regulon is learnt on half of the cells, without their labels, and scored in the others.
if (wanted("knockouts")) {
  set.seed(4)
  table <- read.csv(data_file("perturb-seq", "counts.csv.gz"), check.names = FALSE)
  counts <- t(as.matrix(table[-(1:4)]))
  learn <- sample(nrow(table), nrow(table) / 2)
  fit <- quiet_network(counts[, learn], regulators = "STAT1", batch = table$bio_rep[learn])
  regulon <- regulons(fit, top = 30)
  activity <- drop(regulator_activity(counts[, -learn], regulon, batch = table$bio_rep[-learn]))
  target <- table$target[-learn]
  control <- activity[target == "non-targeting"]
  shift <- (tapply(activity, target, mean) - mean(control)) / sd(control)
  rows <- data.frame("knock-out" = names(shift), shift = c(shift), check.names = FALSE)
  print_table("STAT1's activity, in standard deviations of the controls", rows[order(shift), ])
}

if (wanted("speed")) {
  set.seed(5)
  counts <- Matrix::rsparsematrix(10000, 50000, 0.05, rand.x = function(n) 1 + rpois(n, 1))
  rownames(counts) <- paste0("g", seq_len(nrow(counts)))
  sets <- made_up_network(rownames(counts), rep(100, 500))
  forms <- list(signed = setNames(sets, paste0(names(sets), "(+)")), unsigned = sets)
  print_table("50,000 cells, 500 regulons of 100 genes", Map(function(known, regulons) {
    time <- system.time(regulator_activity(counts, known, threads = 2))
    data.frame(regulons, seconds = time[["elapsed"]], "CPU seconds" = sum(time[1:2]))
  }, forms, names(forms)))
}
