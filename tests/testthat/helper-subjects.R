# A long table of `n` subjects. `draw(subject)` gives each one's series as a data frame.
study_of <- function(n, draw) {
  do.call(rbind, lapply(seq_len(n), function(subject) {
    values <- draw(subject)
    data.frame(subject = sprintf("s%02d", subject), time = seq_len(nrow(values)), values)
  }))
}

# White genes, in which G2 follows G1 by each subject's element of `effects`.
varying_study <- function(effects, n_points = 120, n_genes = 4, lag = 1) {
  study_of(length(effects), function(subject) {
    plant_edge(independent_series(n_points, n_genes, 0), "G1", "G2", effects[subject], lag)
  })
}

fit_subjects <- function(study, ...) {
  granger_network(study, time = "time", by = "subject", threads = 1, ...)
}

two_groups <- function(n) {
  data.frame(subject = sprintf("s%02d", seq_len(n)), group = rep(c("a", "b"), each = n / 2))
}

# A fit whose regressions are plain least squares on the standardised values.
plain_fit <- function(values, ...) {
  fit <- granger_network(values, margins = "none", trend = "none", threads = 1, ...)
  fit$model$frame$scale[] <- 1
  fit
}

# Lags 1 and 2 of `genes`, gene by gene, and the responses that they precede.
two_lags <- function(values, genes) {
  do.call(cbind, lapply(values[genes], function(x) stats::embed(c(scale(x)), 3)[, 2:3]))
}

response <- function(values, gene) c(scale(values[[gene]]))[-(1:2)]
