# False edges and power of perturbation_network() with default settings.
# Rscript bench/perturbation-errors.R [simulated] [shuffled]
source("bench/common.R")
options(cli.progress_show_after = Inf)

# Labels for `k` perturbed genes with `each` samples, and then the controls.
labels <- function(k, each, controls) c(rep(paste0("g", 1:k), each = each), rep(NA, controls))

# Each perturbed gene moves `share` of the other genes by `size`. `measure` turns the samples x
# genes matrix of true shifts into data.
experiment <- function(perturbed, n_genes, size, measure, share = 0.03, batch = NULL) {
  function(planted) {
    genes <- paste0("g", seq_len(n_genes))
    sources <- unique(stats::na.omit(perturbed))
    acts <- stats::runif(length(sources) * n_genes) < share * planted
    effects <- matrix(size * acts * sample(c(-1, 1), length(acts), TRUE), length(sources))
    dimnames(effects) <- list(sources, genes)
    effects[cbind(sources, sources)] <- 0
    shifts <- rbind(effects, 0)[match(perturbed, sources, length(sources) + 1), ]
    x <- stats::setNames(as.data.frame(unname(measure(shifts))), genes)
    list(fit = perturbation_network(x, perturbed, batch = batch), truth = effects != 0)
  }
}

for_genes <- function(shifts, values) rep(values, each = nrow(shifts))
noisy <- function(draw = stats::rnorm, ...) {
  function(shifts) {
    spreads <- exp(stats::rnorm(ncol(shifts), sd = 0.3))
    (shifts + draw(length(shifts), ...)) * for_genes(shifts, spreads)
  }
}
skewed <- function(shifts) {
  exp(0.4 * noisy()(shifts) + for_genes(shifts, stats::rnorm(ncol(shifts), 3, 2)))
}
poor_samples <- function(shifts) {
  shifts + noisy()(0 * shifts) * sample(c(1, 4), nrow(shifts), TRUE, c(0.9, 0.1))
}
counts <- function(level, dispersion, depth = 0) {
  function(shifts) {
    levels <- for_genes(shifts, stats::rnorm(ncol(shifts), level, 1.5))
    means <- exp(shifts + levels + depth + stats::rnorm(nrow(shifts), sd = 0.4))
    matrix(stats::rnbinom(length(means), mu = means, size = 1 / dispersion), nrow(means))
  }
}
only_half_work <- function(shifts) counts(0, 0.3)(shifts * (stats::runif(nrow(shifts)) < 0.5))

panel <- labels(50, 1, 1)
triplicates <- labels(6, 3, 3)
cells <- labels(10, 100, 300)
plates <- replace(sample(3, length(cells), TRUE), 1:80, 1)
simulated <- list(
  `panel of 50` = experiment(panel, 200, 6, noisy()),
  `panel of 12` = experiment(labels(12, 1, 0), 200, 8, noisy()),
  `panel, t(3) noise` = experiment(panel, 200, 20, noisy(stats::rt, df = 3)),
  `panel, skewed values` = experiment(panel, 200, 6, skewed),
  `panel, poor samples` = experiment(panel, 200, 6, poor_samples),
  `panel, counts` = experiment(panel, 200, 2, counts(3, 0.05)),
  `3 against 3` = experiment(labels(1, 3, 3), 2000, 5, noisy()),
  `triplicates` = experiment(triplicates, 500, 5, noisy()),
  `triplicates, t(3) noise` = experiment(triplicates, 500, 8, noisy(stats::rt, df = 3)),
  `triplicates, skewed values` = experiment(triplicates, 500, 5, skewed),
  `triplicates, counts` = experiment(triplicates, 500, 1.5, counts(3, 0.05)),
  `triplicates, no control` = experiment(labels(12, 3, 0), 300, 4, noisy()),
  `cells` = experiment(cells, 200, 1, counts(0, 0.3)),
  `cells, rare genes` = experiment(labels(30, 20, 600), 200, 3, counts(-3, 0.3)),
  `cells, no control` = experiment(labels(12, 100, 0), 200, 1, counts(0, 0.3)),
  `cells, half escape` = experiment(cells, 200, 2, only_half_work),
  `cells, one knock-out shallow` = experiment(cells, 200, 1, counts(0, 0.3, -(cells %in% "g1"))),
  `cells, uneven batches` = experiment(cells, 200, 1, batch = plates, function(shifts) {
    counts(0, 0.3)(shifts + matrix(stats::rnorm(3 * ncol(shifts), sd = 0.5), 3)[plates, ])
  }),
  `cells, a fifth of genes move` = experiment(labels(3, 400, 400), 200, 1.5, counts(0, 0.3), 0.2)
)

run <- function(case, planted, seed) {
  result <- withr::with_seed(seed, suppressMessages(suppressWarnings(case(planted))))
  edges <- tidy(result$fit)
  true <- result$truth[cbind(edges$from, edges$to)]
  power <- sum(true) / sum(result$truth)
  c(any = nrow(edges) > 0, fdr = sum(!true) / max(1, length(true)), power = power)
}
runs <- as.integer(Sys.getenv("RUNS", 40))

if (wanted("simulated")) {
  print_table("Simulated experiments", Map(function(case, name) {
    null <- rowMeans(vapply(seq_len(runs), run, double(3), case = case, planted = FALSE))
    planted <- rowMeans(vapply(seq_len(runs / 4), run, double(3), case = case, planted = TRUE))
    data.frame(
      design = name, `null runs with an edge` = null[["any"]], FDR = planted[["fdr"]],
      power = planted[["power"]], check.names = FALSE
    )
  }, simulated, names(simulated)))
}

# Real samples under labels that were dealt at random.
if (wanted("shuffled")) {
  screen <- read.csv(data_file("perturb-seq", "counts.csv.gz"), check.names = FALSE)
  controls <- screen[screen$target == "non-targeting", ]
  arrays <- read.csv(data_file("ecoli", "expression.csv.gz"), row.names = 1)
  dealt <- function(x, perturbed) {
    function() {
      perturbation_network(x[sample(nrow(x), length(perturbed)), ], perturbed, features = "columns")
    }
  }
  shuffled <- list(
    `control guides as knock-outs` = function() {
      chosen <- sample(unique(controls$guide), sample(4, 1))
      guides <- replace(controls$guide, !controls$guide %in% chosen, NA)
      perturbation_network(controls[-(1:3)], guides, batch = "bio_rep")
    },
    `control cells, 50 groups of 20` = dealt(controls[-(1:4)], labels(50, 20, 1000)),
    `E. coli arrays, triplicates` = dealt(arrays, triplicates),
    `E. coli arrays, 3 against 3` = dealt(arrays, labels(1, 3, 3)),
    `E. coli arrays, panel of 50` = dealt(arrays, panel)
  )
  print_table("Real data with made-up perturbations", Map(function(case, name) {
    edges <- vapply(seq_len(runs), function(seed) {
      nrow(tidy(withr::with_seed(seed, suppressMessages(suppressWarnings(case())))))
    }, 0L)
    tibble::tibble(data = name, `runs with an edge` = mean(edges > 0), `mean edges` = mean(edges))
  }, shuffled, names(shuffled)))
}
