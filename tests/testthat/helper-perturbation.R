# Independent normal genes g1, g2, ..., with a column `knocked` in front.
knock_outs <- function(knocked, n_genes) {
  values <- matrix(rnorm(length(knocked) * n_genes), ncol = n_genes)
  colnames(values) <- paste0("g", seq_len(n_genes))
  data.frame(knocked, values)
}

shifted <- function(x, from, to, by) {
  rows <- x$knocked %in% from
  x[rows, to] <- x[rows, to] + by
  x
}

# g1 -> g2 -> g3, with g1 and g2 knocked out in `each` samples.
knocked_chain <- function(each, n_genes = 6) {
  x <- knock_outs(rep(c("g1", "g2", NA), each = each), n_genes)
  x <- shifted(x, "g1", "g1", -2)
  x$g2 <- x$g2 + ifelse(x$knocked %in% "g2", -2, 0.7 * x$g1)
  x$g3 <- x$g3 + 0.7 * x$g2
  x
}

sorted_edges <- function(fit) {
  edges <- tidy(fit, all = TRUE)
  edges[order(edges$from, edges$to), ]
}

selected_pairs <- function(fit) sort(paste(tidy(fit)$from, tidy(fit)$to))
