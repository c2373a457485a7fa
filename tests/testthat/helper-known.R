# Unmeasured regulators A and B act on genes 1 to 20 and 21 to 40, and repress every fourth. Half of
# their targets are `known`; the other genes are noise.
planted_regulons <- function(n = 300, n_genes = 100, seed = 1) {
  withr::local_seed(seed)
  active <- matrix(rnorm(2 * n), n, dimnames = list(NULL, c("A", "B")))
  genes <- sprintf("g%03d", seq_len(n_genes))
  x <- matrix(rnorm(n * n_genes), n_genes, dimnames = list(genes, sprintf("s%03d", seq_len(n))))
  truth <- data.frame(from = rep(c("A", "B"), each = 20), to = genes[1:40], sign = c(1, 1, 1, -1))
  x[1:40, ] <- x[1:40, ] + truth$sign * t(active[, truth$from])
  list(x = x, active = active, truth = truth, known = truth[c(1:10, 21:30), c("from", "to")])
}

# Each regulator gets a few of `genes` at random.
made_up_network <- function(genes, sizes) {
  regulators <- c(genes[1:2], paste0("TF", seq_along(sizes)))[seq_along(sizes)]
  stats::setNames(lapply(sizes, function(size) sample(genes, size)), regulators)
}
