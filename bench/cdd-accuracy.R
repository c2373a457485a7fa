# How often CDD finds the right pairs and the right directions.
# Rscript bench/cdd-accuracy.R [pruning] [pairs] [directions] [noise] [ranking] [serial]
#   [adjusting]
source("bench/cdd-common.R")

# Each gene has `parents` earlier genes on average ("directed"), or the edges are the non-zero
# partial correlations ("undirected"). "hub" adds a regulator of all: edges close triangles.
gaussian_network <- function(kind, parents, genes = 50, n = 1000) {
  links <- upper.tri(diag(genes)) * (runif(genes^2) < 2 * parents / (genes - 1))
  weights <- links * runif(genes^2, 0.3, 0.7) * sample(c(-1, 1), genes^2, replace = TRUE)
  if (kind == "hub") {
    weights <- abs(weights)
    weights[1, -1] <- links[1, -1] <- 0.6
  }
  mixing <- solve(diag(genes) - weights)
  if (kind == "undirected") {
    precision <- weights + t(weights)
    diag(precision) <- 0.5 - min(eigen(precision, only.values = TRUE)$values)
    mixing <- chol(solve(precision))
  }
  x <- exp(scale(matrix(rnorm(n * genes), n) %*% mixing))
  dimnames(links) <- list(paste0("g", seq_len(genes)), paste0("g", seq_len(genes)))
  list(x = setNames(as.data.frame(x), rownames(links)), truth = links != 0)
}

if (wanted("pruning")) {
  set.seed(1)
  cases <- data.frame(parents = c(1:3, 1:2, 1), kind = rep(c("directed", "undirected", "hub"), 3:1))
  print_table("50 genes, 1,000 samples, mean of 10 networks", Map(function(parents, kind) {
    scores <- replicate(10, {
      network <- gaussian_network(kind, parents)
      vapply(c(TRUE, FALSE), function(prune) {
        fit <- quiet_network(network$x, prune = prune)
        unlist(evaluate_network(fit, network$truth, directed = FALSE)[c("precision", "recall")])
      }, numeric(2))
    })
    means <- setNames(
      rowMeans(matrix(scores, 4)),
      c("precision", "recall", "precision, unpruned", "recall, unpruned")
    )
    data.frame(kind, "edges a gene" = parents, t(means), check.names = FALSE)
  }, cases$parents, cases$kind))
}

paper_control <- cdd_control(match_ties = FALSE)

# Whether each rule takes column 1 for the regulator; NA where it abstains.
judge <- function(pair) {
  swap <- runif(1) < 0.5
  fit <- function(...) tidy(suppressWarnings(cdd(pair[[1 + swap]], pair[[2 - swap]], ...)))
  is_right <- function(row) (row$from == "x") != swap
  ours <- fit()
  c(
    ours = if (ours$directed) is_right(ours) else NA,
    paper = is_right(fit(model = "linear", control = paper_control))
  )
}

if (wanted("pairs")) {
  set.seed(2)
  sets <- lapply(c(AN = "AN", LS = "LS", "MN-U" = "MN-U", Tuebingen = "tuebingen"), function(name) {
    rows <- read.csv(data_file("pairs", paste0(name, ".csv.gz")))
    split(rows[c("cause", "effect", "weight")], rows$pair)
  })
  sets[["y = x^2 + noise, n = 500"]] <- replicate(200, simplify = FALSE, {
    x <- rnorm(500)
    data.frame(x, y = x^2 + rnorm(500), weight = 1)
  })
  print_table("Cause-effect pairs", Map(function(pairs, set) {
    calls <- sapply(pairs, judge)
    weight <- vapply(pairs, function(pair) pair$weight[1], 0)
    ours <- calls["ours", ]
    data.frame(
      set,
      pairs = length(pairs), called = mean(!is.na(ours)), right = mean(ours, na.rm = TRUE),
      "called, weighted" = weighted.mean(!is.na(ours), weight),
      "right, weighted" = weighted.mean(ours, weight, na.rm = TRUE),
      "paper's rule right" = mean(calls["paper", ]), check.names = FALSE
    )
  }, sets, names(sets)))
}

read_beeline <- function(name) {
  x <- t(read.csv(data_file("beeline", name, "ExpressionData.csv"), row.names = 1))
  list(
    x = data.frame(x, row.names = NULL),
    truth = read.csv(data_file("beeline", name, "refNetwork.csv"))[1:2]
  )
}

steady_states <- function(...) {
  simulated <- simulate_expression(design = "steady", ...)
  list(x = simulated$data, truth = as.data.frame(simulated$truth)[1:2])
}

# Each element is a list of networks, whose calls are pooled.
networks <- function() {
  sachs <- read.csv(data_file("sachs", "sachs_7466.csv"))
  consensus <- read.csv(data_file("sachs", "edges_20.csv"))
  netsim <- read.csv(data_file("netsim", "timeseries.csv.gz"))
  list(
    "Sachs, pooled" = list(list(x = sachs[1:11], truth = consensus)),
    "Sachs, by batch" = list(list(x = sachs[1:11], truth = consensus, batch = sachs$condition)),
    "DREAM4 multifactorial" = lapply(1:2, read_dream4),
    "BEELINE" = lapply(
      c("GSD_2000_0", "HSC_2000_0", "dyn-BF_2000_0", "dyn-LL_2000_0"), read_beeline
    ),
    "BEELINE, dropout" = list(read_beeline("HSC_2000_0_50")),
    "NetSim" = list(list(
      x = netsim[-(1:2)], truth = read.csv(data_file("netsim", "edges.csv")),
      batch = netsim$subject, series = netsim$subject
    )),
    "simulate_expression()" = lapply(1:3, function(seed) steady_states(50, 1000, seed = seed))
  )
}

fit_network <- function(network, ...) {
  quiet_network(network$x, batch = network$batch, series = network$series, ...)
}

# For each true edge that has no true reverse: is each rule right? NA where it abstains.
edge_calls <- function(network) {
  truth <- network$truth
  truth <- unique(truth[if (ncol(truth) > 2) truth[[3]] == 1 else TRUE, 1:2])
  keys <- paste(truth[[1]], truth[[2]])
  truth <- truth[!paste(truth[[2]], truth[[1]]) %in% keys, ]
  fit <- function(...) {
    tidy(fit_network(network, pairs = truth, screen = FALSE, prune = FALSE, ...), all = TRUE)
  }
  is_right <- function(rows) paste(rows$from, rows$to) %in% keys
  ours <- fit()
  # Without exact zeros, a gene is sparser if more of it lies in the lowest tenth of its range.
  off <- vapply(
    network$x, function(x) mean(x <= if (min(x) == 0) 0 else min(x) + diff(range(x)) / 10), 0
  )
  lead <- off[truth[[1]]] - off[truth[[2]]]
  data.frame(
    directed = ifelse(ours$directed, is_right(ours), NA),
    nominal = ifelse(ours$p_direction <= 0.05, is_right(ours), NA),
    paper = is_right(fit(model = "linear", control = paper_control)),
    sparser = ifelse(lead == 0, NA, lead > 0)
  )
}

if (wanted("directions")) {
  sets <- networks()
  print_table("Directions of true edges: right / called", Map(function(set, name) {
    calls <- do.call(rbind, lapply(set, edge_calls))
    cells <- vapply(
      calls, function(call) paste(sum(call, na.rm = TRUE), "/", sum(!is.na(call))), ""
    )
    names(cells) <- c("directed", "p_direction <= 0.05", "paper's rule", "sparser gene wins")
    data.frame(data = name, edges = nrow(calls), t(cells), check.names = FALSE)
  }, sets, names(sets)))
}

if (wanted("noise")) {
  set.seed(4)
  bursts <- function(n) rnorm(n, mean = 4 * (runif(n) < 0.2))
  inputs <- list(uniform = runif, normal = rnorm, bursts = bursts)
  print_table("y = x / 2 + noise, n = 100,000", Map(function(draw, name) {
    x <- draw(1e5)
    row <- fit_each(list(cbind(x, x / 2 + draw(1e5))), seed = 1)
    data.frame("x and noise" = name, row[c("delta", "delta_se")], check.names = FALSE)
  }, inputs, names(inputs)))
}

if (wanted("ranking")) {
  sets <- networks()
  print_table("Ranking of ordered pairs: AUROC / average precision", Map(function(set, name) {
    scores <- sapply(set, function(network) {
      rankings <- list(fit_network(network), cor(network$x, method = "spearman")^2)
      rows <- lapply(rankings, evaluate_network, network$truth)
      unlist(lapply(rows, `[`, c("auroc", "average_precision")))
    })
    cells <- sprintf("%.3f / %.3f", rowMeans(scores)[c(1, 3)], rowMeans(scores)[c(2, 4)])
    data.frame(data = name, score = cells[1], "squared Spearman" = cells[2], check.names = FALSE)
  }, sets, names(sets)))
}

if (wanted("serial")) {
  set.seed(3)
  regions <- read.csv(data_file("fmri", "nyu_AAL90.csv"))
  n <- nrow(regions)
  # Two regions that get nearly the same shift still depend, so their edges are not counted.
  edges <- replicate(50, {
    shifts <- setNames(sample(n, ncol(regions), replace = TRUE), names(regions))
    shifted <- as.data.frame(
      Map(function(x, shift) x[(seq_len(n) + shift) %% n + 1], regions, shifts)
    )
    count <- function(...) {
      edges <- tidy(quiet_network(shifted, prune = FALSE, ...))
      apart <- (shifts[edges$from] - shifts[edges$to]) %% n
      c(nrow(edges), sum(pmin(apart, n - apart) > 2))
    }
    rbind(count(hidden = 0, control = cdd_control(serial = FALSE)), count())
  })
  print_table("90 fMRI regions, each shifted at random, 50 runs", data.frame(
    call = c("unadjusted", "default"), "mean edges" = rowMeans(edges[, 1, ]),
    "with shifts over 2 apart" = rowMeans(edges[, 2, ]), check.names = FALSE
  ))
}

if (wanted("adjusting")) {
  set.seed(5)
  kinds <- c(directed = "directed", undirected = "undirected", hub = "hub")
  sets <- c(networks(), lapply(kinds, function(kind) {
    replicate(3, gaussian_network(kind, 2 - (kind == "hub")), simplify = FALSE)
  }))
  off <- cdd_control(serial = FALSE, course = FALSE, levels = FALSE)
  print_table("True edges / selected edges", Map(function(set, name) {
    count <- function(...) {
      paste(collapse = " / ", rowSums(sapply(set, function(network) {
        fit <- fit_network(network, ...)
        precision <- evaluate_network(fit, network$truth, directed = FALSE)$precision
        nrow(tidy(fit)) * c(max(0, precision, na.rm = TRUE), 1)
      })))
    }
    unadjusted <- count(depth = FALSE, hidden = 0, control = off)
    data.frame(data = name, default = count(), unadjusted)
  }, sets, names(sets)))
}
