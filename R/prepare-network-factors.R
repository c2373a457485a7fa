# Which factors are the network itself, and so must not be adjusted away.

# The factors that are local, or that one regulator accounts for. `model` covers all genes, and
# `judged` is what judged_factors() made of the probes.
network_factors <- function(model, judged, is_regulator) {
  left_in <- !judged$local %in% FALSE
  open <- which(!left_in)
  noise <- model$noise + rowSums(take_columns(model$loadings, left_in)^2)
  evidence <- model$loadings^2 / noise
  narrow <- is_module(judged)
  wired <- judged$wired >= WIRED_SHARE ||
    are_led_by_regulators(take_columns(evidence, intersect(open, which(narrow))), is_regulator)
  # A regulator accounts for the factor that rests on it most, and is no witness of another.
  for (factor in intersect(order(-apply(evidence, 2, max) / colSums(evidence)), open)) {
    own <- evidence[, factor]
    chance <- min(1, LEADER_CAUTION * leader_chance(own, is_regulator)) *
      lead_chance(own, model$breadth[factor])
    left_in[factor] <- is_regulator[which.max(own)] && chance < HUB_LEVEL / length(open) ||
      wired && has_likely_hub(own, is_regulator, narrow[factor])
    if (left_in[factor]) evidence[which.max(own * is_regulator), ] <- 0
  }
  left_in
}

is_module <- function(model) {
  most_genes <- min(MOST_LOCAL_GENES, MODULE_SHARE * nrow(model$loadings))
  model$breadth < max(LEAST_FOLLOWERS, most_genes)
}

# The chance that a factor's best gene is a regulator, if it is; and the only one that follows, if
# it is that too.
leader_chance <- function(evidence, is_regulator) {
  follows <- evidence > FOLLOWER_SHARE * max(evidence)
  share <- mean(is_regulator)
  others <- if (sum(follows & is_regulator) == 1) sum(follows) - 1 else 0
  if (is_regulator[which.max(evidence)]) share * (1 - share)^others else 1
}

# Fisher's combination of those chances over the factors.
are_led_by_regulators <- function(evidence, is_regulator) {
  chances <- vapply(asplit(evidence, 2), leader_chance, 0, is_regulator)
  any(chances < 1) &&
    stats::pchisq(-2 * sum(log(chances)), 2 * length(chances), lower.tail = FALSE) < HUB_LEVEL
}

# The chance that the best gene leads by so much, given the gaps among the next ones. Under a Pareto
# tail, the log gaps times their ranks are alike and exponential (Hill 1975, Ann Stat 3:1163).
# Abundance gives counts a heavy tail; any lighter one makes the test cautious.
lead_chance <- function(evidence, breadth) {
  witnesses <- min(max(round(breadth / 2), LEAST_WITNESSES), MOST_WITNESSES)
  top <- utils::head(sort(evidence, decreasing = TRUE), witnesses + 2) + .Machine$double.xmin
  gaps <- -diff(log(top)) * seq_along(top[-1])
  (1 + gaps[1] / (sum(gaps[-1]) + .Machine$double.eps))^(1 - length(gaps))
}

# Genes that follow a noisy hub cannot be told from genes that follow a hidden cause. Where much
# else is wired, the hub is the likelier if a regulator follows the factor nearly as well as any
# gene, and the factor is `narrow` or that regulator all but equals it.
has_likely_hub <- function(evidence, is_regulator, narrow) {
  best <- max(evidence * is_regulator)
  best >= NEAR_BEST * max(evidence) && (narrow || best > HUB_SIGNAL)
}

# Against a fixed total, a module moves as one large part: its genes' `closure` grows by this much.
module_closure <- function(loadings, closure) {
  follows <- sweep(loadings^2, 2, FOLLOWER_SHARE * apply(loadings^2, 2, max), ">")
  drop(abs(loadings * follows) %*% abs(crossprod(loadings * follows, closure)))
}
