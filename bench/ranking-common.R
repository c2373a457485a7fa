# The real sets with experimental references, and how a ranking of them is judged.
source("bench/cdd-common.R")

# The lift of GENIE3 (the real program, 200 trees) under this protocol. It takes from minutes to
# hours a set, so it was measured separately.
GENIE3_LIFT <- c(
  bsubtilis = 11.7, ecoli = 3.9, yeast = 1.29, mDC.string = 1.38, mDC.chip = 1.17,
  mESC.string = 1.48, mESC.chip = 1.19, hHep.string = 3.08, hHep.chip = 1.14
)

read_samples <- function(...) {
  table <- data.table::fread(cmd = paste("gzip -dc", shQuote(data_file(..., "expression.csv.gz"))))
  as.matrix(table[, -1])
}

# Regulators x genes: TRUE for a true edge, FALSE for another candidate, NA for no candidate. The
# candidates are the reference's regulators against `targets`.
candidate_table <- function(reference, regulators, genes, targets) {
  reference <- reference[reference$from %in% regulators & reference$to %in% genes, ]
  truth <- matrix(NA, length(regulators), length(genes), dimnames = list(regulators, genes))
  truth[unique(reference$from), intersect(targets, genes)] <- FALSE
  truth[as.matrix(reference[c("from", "to")])] <- TRUE
  replace(truth, cbind(regulators, regulators), NA)
}

# A fit uses only the regulators and the reference's targets.
read_bulk <- function(name) {
  x <- read_samples(name)
  reference <- read.csv(data_file(name, "gold.csv.gz"))
  listed <- data_file(name, "tfs.txt")
  regulators <- if (file.exists(listed)) readLines(listed) else reference$from
  regulators <- intersect(regulators, colnames(x))
  x <- x[, intersect(colnames(x), c(regulators, reference$to))]
  truth <- candidate_table(reference, regulators, colnames(x), reference$to)
  list(x = x, regulators = regulators, truths = list(truth))
}

read_cells <- function(name) {
  x <- read_samples("beeline-real", name)
  files <- dir(data_file("beeline-real", name), "^gold", full.names = TRUE)
  references <- lapply(setNames(files, basename(files)), read.csv)
  regulators <- intersect(unlist(lapply(references, `[[`, "from")), colnames(x))
  used <- c(string = "gold_string.csv.gz", chip = "gold_chip_nonspecific.csv.gz")
  truths <- lapply(used, function(file) {
    candidate_table(references[[file]], regulators, colnames(x), colnames(x))
  })
  list(x = x, regulators = regulators, truths = truths)
}

bulk_sets <- function() sapply(c("bsubtilis", "ecoli", "yeast"), read_bulk, simplify = FALSE)
cell_sets <- function() sapply(c("mDC", "mESC", "hHep"), read_cells, simplify = FALSE)

fit_set <- function(set, ...) {
  control <- cdd_control(directions = FALSE)
  quiet_network(set$x, regulators = set$regulators, features = "columns", control = control, ...)
}

# A fit's scores in the shape of `truth`; a gene that was set aside scores 0.
scores_like <- function(fit, truth) {
  scores <- as.matrix(fit)
  replace(array(0, dim(truth), dimnames(truth)), as.matrix(expand.grid(dimnames(scores))), scores)
}

# Tied scores are called together, as in evaluate_network().
average_precision <- function(scores, truth) {
  true <- sort(scores[which(truth)])
  place <- findInterval(scores[!is.na(truth)], true)
  first <- match(true, true)
  calls <- rev(cumsum(rev(tabulate(place, length(true)))))
  mean((length(true) - first + 1) / calls[first])
}

lifts <- function(scores, set) {
  lift <- function(truth) average_precision(scores, truth) / mean(truth, na.rm = TRUE)
  vapply(set$truths, lift, 0)
}

geometric_mean <- function(x) exp(mean(log(x)))
