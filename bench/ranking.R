# How well cdd_network() ranks and selects the edges of real expression data.
# Rscript bench/ranking.R [real] [dream4] [other]
source("bench/ranking-common.R")

pearson <- function(set) abs(cor(set$x[, set$regulators], set$x))

true_at_top <- function(scores, truth) sum(truth[order(is.na(truth), -scores)[1:100]])

set_rows <- function(set) {
  fit <- fit_set(set)
  scores <- scores_like(fit, set$truths[[1]])
  selected <- copulanet:::ordered_edges(tidy(fit))
  selected <- as.matrix(selected[selected$selected, c("from", "to")])
  do.call(rbind, Map(function(truth, ours, plain) {
    data.frame(
      copulanet = ours, Pearson = plain, "true in top 100" = true_at_top(scores, truth),
      "for Pearson" = true_at_top(pearson(set), truth),
      selected = sum(!is.na(truth[selected])), precision = mean(truth[selected], na.rm = TRUE),
      chance = mean(truth, na.rm = TRUE), check.names = FALSE
    )
  }, set$truths, lifts(scores, set), lifts(pearson(set), set)))
}

if (wanted("real")) {
  rows <- do.call(rbind, lapply(c(bulk_sets(), cell_sets()), set_rows))
  rows <- cbind(data = names(GENIE3_LIFT), GENIE3 = GENIE3_LIFT, rows)
  print_table("Lift (average precision over chance), and the selected edges", rows)
  kinds <- split(rows, rep(c("bulk", "single cells"), c(3, 6)))
  print_table("Geometric mean of lift over GENIE3's", Map(function(kind, data) {
    data.frame(data, lapply(kind[c("copulanet", "Pearson")] / kind$GENIE3, geometric_mean))
  }, kinds, names(kinds)))
}

if (wanted("dream4")) {
  print_table("DREAM4 multifactorial, no regulators: average precision", lapply(1:2, function(i) {
    network <- read_dream4(i)
    rankings <- list(copulanet = quiet_network(network$x), Pearson = abs(cor(network$x)))
    precision <- evaluate_network(rankings, network$truth)$average_precision
    data.frame(network = i, t(setNames(precision, names(rankings))))
  }))
}

# References that took no part in choosing the score.
if (wanted("other")) {
  sets <- cell_sets()
  files <- c(rep("gold_chip_specific", 3), "gold_lofgof")
  print_table("Lift on references that were not used for tuning", Map(function(name, file) {
    set <- sets[[name]]
    reference <- read.csv(data_file("beeline-real", name, paste0(file, ".csv.gz")))
    set$truths <- list(candidate_table(reference, set$regulators, colnames(set$x), colnames(set$x)))
    scores <- scores_like(fit_set(set), set$truths[[1]])
    data.frame(name, file, copulanet = lifts(scores, set), Pearson = lifts(pearson(set), set))
  }, c(names(sets), "mESC"), files))
}
