# The score of cdd_network(), from its formulas and whole matrices. The tests hold the C++ against
# it, and bench/ranking-tuning.R varies its constants.

SCORE_CONSTANTS <- list(
  penalty = 1, noise_edges = 3, precision = 1, negative = 2 / 3, neighbours = 5, curves = 1,
  breadth = 0.5
)

# Unit normal scores and parabolas of a samples x genes matrix, less where few samples carry them.
reference_features <- function(x) {
  u <- apply(x, 2, rank) / (nrow(x) + 1)
  both <- lapply(seq_len(ncol(x)), function(j) qr.Q(qr(cbind(1, qnorm(u[, j]), (u[, j] - 0.5)^2))))
  lapply(c(scores = 2, parabolas = 3), function(k) {
    columns <- vapply(both, function(basis) basis[, k], u[, 1])
    if (k == 2) columns <- sweep(columns, 2, sign(colSums(columns * u)), "*")
    trust <- pmin(1, (1 + 60 / nrow(x)) / (1 + 20 * colSums(columns^4)))
    structure(sweep(columns, 2, sqrt(trust), "*"), dimnames = list(NULL, colnames(x)))
  })
}

# Everything that does not depend on the constants. All genes of `x` are targets.
reference_parts <- function(x, regulators = colnames(x)) {
  features <- reference_features(x)
  z <- features$scores
  svd <- svd(z, nu = 0, nv = min(32, dim(z)))
  loadings <- structure(t(svd$v) * svd$d[seq_len(ncol(svd$v))], dimnames = list(NULL, colnames(x)))
  shared <- crossprod(loadings)
  closeness <- abs(cov2cor(shared)) - 2 * diag(ncol(x))
  list(
    n = nrow(x), loadings = loadings, shared = shared, order = apply(-closeness, 2, order),
    products = crossprod(z[, regulators], z), other = outer(regulators, colnames(x), "!="),
    curves = crossprod(features$parabolas[, regulators], z)
  )
}

reference_ridge <- function(parts, penalty) {
  regulators <- rownames(parts$products)
  gram <- parts$products[, regulators]
  inverse <- solve(gram + diag(penalty, nrow(gram)))
  coefficients <- inverse %*% parts$products
  coefficients[, regulators] <- -sweep(inverse, 2, diag(inverse), "/")
  coefficients * sqrt(diag(gram) / diag(inverse %*% gram %*% inverse)) * parts$other
}

reference_precision <- function(parts, noise_edges) {
  loadings <- parts$loadings
  level <- noise_edges * (1 + sqrt(ncol(loadings) / parts$n))^2
  removed <- rowSums(loadings^2) / (rowSums(loadings^2) + level)
  shared <- crossprod(loadings[, rownames(parts$products)] * removed, loadings)
  (parts$products - shared) * parts$other
}

reference_borrowing <- function(m, parts, neighbours) {
  genes <- ncol(m)
  near <- cbind(c(parts$order[seq_len(min(neighbours, genes - 1)), ]), 0)
  near[, 2] <- rep(seq_len(genes), each = nrow(near) / genes)
  weights <- Matrix::sparseMatrix(
    near[, 1], near[, 2],
    x = abs(parts$shared[near]) / neighbours * min(1, genes / 100), dims = c(genes, genes)
  )
  (m + as.matrix(m %*% weights)) / (1 + as.matrix(parts$other %*% weights)) * parts$other
}

reference_score <- function(parts, constants = SCORE_CONSTANTS) {
  ridge <- reference_ridge(parts, constants$penalty)
  partial <- reference_precision(parts, constants$noise_edges)
  partial <- constants$precision * partial * sqrt(sum(ridge^2) / sum(partial^2))
  m <- ifelse(abs(partial) > abs(ridge), partial, ridge)
  negative <- min(1, max(constants$negative, (sum(pmin(m, 0)^4) / sum(pmax(m, 0)^4))^0.25))
  unnamed <- (nrow(m) / ncol(m))^2
  m <- pmax(m, -negative^(1 - unnamed) * m)
  if (constants$neighbours > 0) m <- reference_borrowing(m, parts, constants$neighbours)
  direct <- pmin(1, colSums(m^2) / colSums((parts$products * parts$other)^2))
  curves <- sweep(pmax(parts$curves^2 - 9 / parts$n, 0), 2, direct, "*") * parts$other
  m <- sqrt(m^2 + constants$curves * curves)
  mean_of <- function(values) rowSums(values) / rowSums(parts$other)
  breadth <- pmin(1, mean_of(m) / mean_of(m^4)^0.25 / 0.606)
  peak <- sum(mean_of(m^4))
  m <- sweep(m, 2, (colSums(m^2) / mean(colSums(m^2)))^(unnamed / 4), "/")
  m <- m * (mean_of(m^2) / mean(mean_of(m^2)))^(0.75 * unnamed)
  tanh(m * (peak / sum(mean_of(m^4)))^0.25 * breadth^(constants$breadth * (1 - unnamed)))
}

scored_samples <- function(data) {
  with_scores(cdd_samples(data, list(depth = FALSE), list(threads = 1L)), 1L)
}
