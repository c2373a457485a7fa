# Which factors are the network itself, and so must not be adjusted away.

# The factors that one regulator accounts for: it follows the factor closely, and holds more of the
# evidence for it than any gene would if all merely followed it.
hub_factors <- function(model, is_regulator, counted, closure) {
  evidence <- model$loadings^2 / model$noise
  witnesses <- min(nrow(evidence), HUB_WITNESSES)
  # Cochran's (1941) limit for the largest of several squared normal numbers.
  level <- HUB_LEVEL / witnesses
  limit <- stats::qbeta(level, 1 / 2, (witnesses - 1) / 2, lower.tail = FALSE)
  # That is enough for a module of a few genes. But to take a broad factor for a hub would join it
  # to every gene, and in `counted` data a gene stands out by merely being abundant.
  strict <- counted | factor_breadth(model) > MODULE_SHARE * nrow(evidence)
  limit <- pmax(limit, strict * STRICT_HUB_SHARE)
  least <- ifelse(strict, STRICT_HUB_SIGNAL, LEAST_HUB_SIGNAL)
  measured <- logical(ncol(evidence))
  repeat {
    leader <- apply(evidence, 2, which.max)
    signal <- apply(evidence, 2, max)
    share <- signal / apply(evidence, 2, function(e) sum(sort(e, TRUE)[seq_len(witnesses)]))
    alone <- apply(evidence, 2, has_sole_regulator, is_regulator, closure)
    hubs <- which(!measured & is_regulator[leader] & (share > limit & signal > least | alone))
    if (length(hubs) == 0) {
      return(measured)
    }
    # A regulator accounts for one factor, and is no witness of another.
    best <- hubs[which.max(share[hubs])]
    measured[best] <- TRUE
    evidence[leader[best], ] <- 0
  }
}

# Whether one regulator alone is among a factor's followers, where chance would seldom have made it
# the best of them. Followers that make up much of a fixed total would join it to all other genes.
has_sole_regulator <- function(evidence, is_regulator, closure) {
  follows <- evidence > FOLLOWER_SHARE * max(evidence)
  share <- mean(is_regulator)
  sum(follows & is_regulator) == 1 && sum(closure[follows]^2) < MOST_MODULE_TOTAL &&
    share * (1 - share)^(sum(follows) - 1) < SOLE_HUB_LEVEL
}

# How many genes each factor would move if it moved them equally.
factor_breadth <- function(model) colSums(model$loadings^2)^2 / colSums(model$loadings^4)

# The factors that a few direct edges can stand in for. Chains and triangles of genes also give
# large eigenvalues, but there a gene's neighbours predict it better than the factor does. Factors
# are judged from the largest down, each beside the hidden ones before it. NA if too few genes
# follow one to tell. `barred` genes are nobody's neighbours.
local_factors <- function(correlations, model, df, is_regulator, barred = FALSE) {
  weights <- factor_weights(model)
  with_genes <- crossprod_cpp(correlations, weights, 1L)
  squares <- model$loadings^2
  hidden <- factor_breadth(model) > MOST_LOCAL_GENES
  for (factor in setdiff(order(-colSums(squares)), which(hidden))) {
    used <- c(which(hidden), factor)
    votes <- vapply(utils::head(order(-squares[, factor]), FACTOR_VOTERS), function(gene) {
      given <- seen_by_others(correlations, weights[, used, drop = FALSE], with_genes[, used], gene)
      open <- (is_regulator | is_regulator[gene]) & !barred
      cost <- function(given) neighbour_cost(correlations, given, gene, open, df)
      saved <- cost(take_columns(given, -length(used))) - cost(given)
      follows <- given[gene, length(used)]^2 * df > FOLLOWER_Z^2 * (1 - sum(given[gene, ]^2))
      if (follows) saved else NA
    }, 0)
    enough <- sum(!is.na(votes)) >= LEAST_FOLLOWERS
    hidden[factor] <- if (enough) mean(votes > 0, na.rm = TRUE) > LEAST_VOTES else NA
  }
  !hidden
}

# The correlations of all genes with the factors, as the genes other than `gene` measure them. Each
# factor is first freed of those before it.
seen_by_others <- function(correlations, weights, with_genes, gene) {
  with_genes <- with_genes - outer(correlations[, gene], weights[gene, ])
  weights[gene, ] <- 0
  gram <- crossprod(weights, with_genes)
  t(backsolve(chol(gram + diag(ALIASED_TERM^2, nrow(gram))), t(with_genes), transpose = TRUE))
}

# The deviance of `gene` after forward selection among the `open` genes, with a price for each.
# `given` holds the correlations of all genes with uncorrelated variables that are in the model.
neighbour_cost <- function(correlations, given, gene, open, df) {
  open[gene] <- FALSE
  price <- 2 * log(length(open)) + NEIGHBOUR_MARGIN
  paid <- ncol(given) * FOLLOWER_Z^2
  variance <- pmax(1 - rowSums(given^2), LEAST_NOISE)
  left_of <- function(j) correlations[, j] - drop(given %*% given[j, ])
  for (step in seq_len(MOST_NEIGHBOURS)) {
    gain <- (open & variance > LEAST_NOISE) * left_of(gene)^2 / variance / variance[gene]
    best <- which.max(gain)
    if (gain[best] * (df - ncol(given)) < price || variance[gene] <= LEAST_NOISE) break
    added <- left_of(best) / sqrt(variance[best])
    given <- cbind(given, added)
    variance <- pmax(variance - added^2, LEAST_NOISE)
    paid <- paid + price
  }
  df * log(variance[gene]) + paid
}

# A hub may follow a hidden factor too, and then the rotation mixes the two. Most genes are not the
# hub's targets, so a robust regression of its loadings on the hidden ones says by how much (Wang,
# Zhao, Hastie and Owen 2017, Ann Stat 45:1863). The hidden factors take that part over.
turn_from_network <- function(model, left_in) {
  hidden <- take_columns(model$loadings, !left_in)
  turn <- diag(length(left_in))
  for (factor in which(left_in)) {
    fit <- suppressWarnings(MASS::rlm(hidden, model$loadings[, factor], psi = MASS::psi.bisquare))
    turn[factor, !left_in] <- stats::coef(fit)
  }
  hidden_first <- order(left_in)
  turn[, hidden_first] <- qr.Q(qr(turn[, hidden_first, drop = FALSE]))
  model[c("loadings", "sums")] <- list(model$loadings %*% turn, model$sums %*% turn)
  model
}
