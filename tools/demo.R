# Runs infer_network() on real arrays against their known network, on a real time course and on a
# simulated one. Saves the plots in the directory given.
library(copulanet)
directory <- commandArgs(trailingOnly = TRUE)[1]
dir.create(directory, recursive = TRUE, showWarnings = FALSE)
set.seed(1)

save_plot <- function(name, plot, height = 6) {
  path <- file.path(directory, paste0(name, ".png"))
  ggplot2::ggsave(path, plot, width = 7, height = height, dpi = 150, bg = "white")
  cat("Plot saved as", path, "\n")
}

show_accuracy <- function(fits, truth) {
  scores <- evaluate_network(fits, truth)
  print(scores[c("fit", "n_selected", "precision", "average_precision", "chance_precision")])
}

cat("\n== 524 arrays of E. coli (Faith et al. 2007)\n\n")
data("expdata", "truenet", package = "Ac3net")
truth <- data.frame(from = as.character(truenet$V1), to = as.character(truenet$V2))
regulators <- intersect(truth$from, rownames(expdata))
fit <- infer_network(expdata, regulators = regulators)
print(fit)
cat("\nAgainst RegulonDB, which lacks many true edges:\n")
correlation <- abs(cor(t(expdata[regulators, ]), t(expdata)))
show_accuracy(list(`infer_network()` = fit, correlation = correlation), truth)
save_plot("ecoli-network", plot(fit))
save_plot("ecoli-edge", plot(fit, "edge"), height = 4)

cat("\n== T-cell activation: 34 replicates at 10 times (Rangel et al. 2004)\n\n")
data("tcell", package = "longitudinal")
fit <- infer_network(tcell.34)
print(fit)
save_plot("tcell-network", plot(fit))

cat("\n== A simulated time course, whose network is known\n\n")
course <- simulate_expression(n_genes = 20, n_points = 21, n_series = 20)
fit <- infer_network(course$data, time = "time", series = "series")
print(fit)
cat("\nAgainst the true network:\n")
show_accuracy(c(list(joined = fit), fit$sources), course$truth)
save_plot("simulated-edge", plot(fit, "edge"))
