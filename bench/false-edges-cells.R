# The cases of bench/false-edges.R for samples and cells. Names end in genes x samples.
source("tests/testthat/helper-cell-kinds.R", local = TRUE)

# `sizes` holds genes and samples in turn.
sized <- function(name, shift, observe, sizes, ...) {
  sizes <- matrix(sizes, 2)
  observe$effect <- observe$effect * STRENGTH
  cases <- lapply(seq_len(ncol(sizes)), function(i) {
    case <- cell_case(shift, observe, sizes[1, i], sizes[2, i], ...)
    structure(case, share = if (prod(sizes[, i]) > 3e5) 0.4 else 1)
  })
  setNames(cases, sprintf("cells: %s, %d x %d", name, sizes[1, ], sizes[2, ]))
}

few_to_many <- c(5, 1000, 20, 2000, 100, 300, 300, 2000, 2000, 500)
some_to_many <- c(20, 2000, 100, 300, 300, 2000, 2000, 500)
plain <- c(5, 300, 10, 300, 20, 2000, 100, 50, 100, 1000, 2000, 200)
large <- plain[-(1:6)]
even_counts <- as_counts(mean = 4, spread = 0)

simulated <- c(
  sized("raw counts, weak depth", cell_depths(0.15), as_counts(), few_to_many),
  sized("raw counts, strong depth", cell_depths(0.8), as_counts(), few_to_many),
  sized("estimated counts", cell_depths(0.5), as_counts(estimated), few_to_many),
  # Five genes cannot show their depth, and are refused.
  sized("log-normalised", cell_depths(0.5), as_counts(per_10000), some_to_many),
  sized("log2 by size factors", cell_depths(0.8), as_counts(by_size_factors), some_to_many),
  sized("a part of log-normalised", cell_depths(0.5), as_counts(among_others), some_to_many[1:4]),
  sized("log TPM", cell_depths(0.5), as_counts(per_length), some_to_many[-(1:2)]),
  sized("bulk counts", cell_depths(0.5), as_counts(mean = 200), c(20, 100, 2000, 40)),
  sized("even proportions", no_shift, as_proportions(1), c(5, 200, 10, 2000, 100, 500)),
  # Among fewer parts it is refused.
  sized("one large proportion", no_shift, as_proportions(20), c(40, 200, 100, 2000)),
  sized("weak cell types", cell_types(4, 0.2), as_counts(), some_to_many),
  sized("strong cell types", cell_types(4, 0.8), as_counts(), some_to_many),
  sized("marker genes", cell_types(5, 1.5, marked = 0.1), as_counts(), some_to_many[-(1:2)]),
  sized(
    "12 sorted types, log-normalised", cell_types(12, 0.6, 0.5, sorted = TRUE),
    as_counts(per_10000), c(300, 2000, 2000, 500)
  ),
  sized("weak hidden factor", shared_factors(1, 0.1, 0.3), as_measured, plain),
  sized("strong hidden factor", shared_factors(1, 0.3, 1.2), as_measured, plain),
  sized("3 hidden factors", shared_factors(3, 0.6), as_measured, plain[-(1:4)]),
  sized("2 factors of a fifth of the genes", shared_factors(2, 0.8, 0, 0.2), as_measured, large),
  sized("hub and hidden factor", shared_factors(1, 0.6), as_measured, plain[-(1:4)], hub = 0.3),
  sized("2 covariates", named_covariates(2), even_counts, c(5, 200, 20, 5000)),
  sized("40 covariates", named_covariates(40), even_counts, c(20, 500, 20, 5000)),
  sized("covariate and 100 batches", named_covariates(1, 100), even_counts, c(20, 1000, 20, 20000)),
  sized("covariate and 1,000 batches", named_covariates(1, 1000), even_counts, c(20, 4000)),
  sized("weak unnamed memory", no_shift, with_memory(0.2, 0.4), plain),
  sized("strong unnamed memory", no_shift, with_memory(0.7, 0.99), plain),
  sized("memory and hidden factor", shared_factors(1, 0.6), with_memory(0.5, 0.9), plain[-(1:2)]),
  sized("shared course", replicate_series(20, 1, 0), as_measured, c(5, 200, 50, 200, 2000, 200)),
  sized("series' levels", replicate_series(20, 0, 1), as_measured, c(5, 200, 50, 1000, 2000, 200))
)

# ---- Real data, with each gene shuffled on its own among the samples of one group

shuffle_within <- function(x, group) {
  group <- match(group, unique(group))
  by_group <- order(group)
  x[, by_group] <- t(apply(x, 1, function(gene) gene[order(group, runif(length(gene)))]))
  x
}

# `read()` gives genes x samples `x`, `group` and perhaps `finish(x)`. It is read only once.
shuffled_case <- function(read, n_genes = 600, set = read()) {
  force(read)
  structure(share = 0.4, function() {
    x <- as.matrix(set$x[sample(nrow(set$x), min(n_genes, nrow(set$x))), ])
    x <- shuffle_within(x, set$group)
    if (!is.null(set$finish)) x <- set$finish(x)
    dimnames(x) <- list(paste0("g", seq_len(nrow(x))), NULL)
    list(fit = "cdd_network", args = list(x, regulators = seq_len(min(40, nrow(x)))))
  })
}

# Groups of ten cells of one kind and nearly one depth.
alike_cells <- function(kind, totals) {
  paste(kind, ceiling(ave(totals, kind, FUN = function(v) rank(v, ties.method = "first")) / 10))
}

blood_cells <- function(normalise) {
  function() {
    x <- methods::as(Matrix::readMM(data_file("pbmc", "matrix.mtx.gz")), "CsparseMatrix")
    totals <- Matrix::colSums(x)
    list(
      x = x[Matrix::rowMeans(x > 0) > 0.05, ],
      group = alike_cells(read.csv(data_file("pbmc", "cells.csv"))$celltype, totals),
      finish = if (normalise) function(x) log1p(t(t(x) / totals) * 1e4)
    )
  }
}

# A table with genes in columns. `group(table, x)` gives the groups; `labels` are no genes.
table_of <- function(..., group, labels = NULL) {
  function() {
    table <- read.csv(data_file(...))
    x <- t(table[setdiff(names(Filter(is.numeric, table)), labels)])
    list(x = x, group = group(table, x))
  }
}

in_clusters <- function(table, x) cutree(hclust(dist(t(x)), "ward.D2"), 8)
by_detection <- function(table, x) alike_cells(rep(1, ncol(x)), colSums(x > 0))

real <- list(
  "pbmc counts, within type and depth" = shuffled_case(blood_cells(FALSE)),
  "pbmc log-normalised, within type and depth" = shuffled_case(blood_cells(TRUE)),
  "pbmc, 60 genes, within type and depth" = shuffled_case(blood_cells(TRUE), 60),
  "pbmc, 25 genes, within type and depth" = shuffled_case(blood_cells(FALSE), 25),
  "perturb-seq, within replicate and depth" = shuffled_case(n_genes = 100, table_of(
    "perturb-seq", "counts.csv.gz",
    labels = "guide_fraction", group = function(table, x) alike_cells(table$bio_rep, colSums(x))
  )),
  "sachs, within condition" = shuffled_case(table_of(
    "sachs", "sachs_7466.csv",
    labels = "condition", group = function(table, x) table$condition
  ))
)
for (name in c("bsubtilis", "ecoli", "yeast")) {
  real[[paste0(name, ", within 8 clusters")]] <- shuffled_case(
    do.call(table_of, list(name, "expression.csv.gz", group = in_clusters))
  )
}
for (name in c("mDC", "mESC", "hHep")) {
  real[[paste0(name, ", within genes detected")]] <- shuffled_case(
    do.call(table_of, list("beeline-real", name, "expression.csv.gz", group = by_detection))
  )
}

# Regions of different children share nothing but the band that they were filtered to.
mixed_scans <- function(scans) {
  function() {
    children <- sample(split(scans[-(1:2)], scans$subject), 30)
    regions <- Map(`[[`, children, sample(116, 30))
    list(fit = "cdd_network", args = list(setNames(list2DF(regions), paste0("r", 1:30))))
  }
}
real[["adhd, each region from another child"]] <-
  mixed_scans(read.csv(data_file("adhd", "timeseries.csv.gz")))

c(simulated, setNames(real, paste("cells: shuffled", names(real))))
