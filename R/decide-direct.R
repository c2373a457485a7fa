# Which effects of a perturbation pass through another perturbed gene.

# If perturbing a moves b part of the way that b's own perturbation does, then b's effects follow in
# that proportion. Gives each edge the largest `share` of its effect that one such `mediator`
# predicts. `own` is each gene's shift under its own perturbation.
mediated_effects <- function(edges, own) {
  share <- double(length(edges$from))
  mediator <- rep(NA_integer_, length(share))
  clear <- which(abs(edges$z) > PATH_Z)
  out_of <- split(clear, factor(edges$from[clear], seq_along(own)))
  for (effects in out_of[lengths(out_of) > 1]) {
    steps <- out_of[edges$to[effects]]
    first <- rep(effects, lengths(steps))
    second <- unlist(steps, use.names = FALSE)
    whole <- effects[match(edges$to[second], edges$to[effects])]
    dose <- pmin(pmax(edges$estimate[first] / own[edges$to[first]], -1), 1)
    predicted <- dose * edges$estimate[second] / edges$estimate[whole]
    paths <- which(predicted > 0)
    # The last of several assignments to one edge stands.
    paths <- paths[order(predicted[paths])]
    share[whole[paths]] <- predicted[paths]
    mediator[whole[paths]] <- edges$to[first[paths]]
  }
  list(share = pmin(share, 1), mediator = mediator)
}

# Adds `explained_by`, and ranks each effect by the part of it that no path explains.
discount_indirect <- function(edges, own) {
  paths <- mediated_effects(edges, own)
  edges$strength <- edges$strength * pmax(1 - paths$share, LEAST_DIRECT_SHARE)^2
  size <- abs(edges$estimate)
  left <- (1 - paths$share) * size / edges$std_error
  indirect <- paths$share > MEDIATED_SHARE | (paths$share > LEAST_DIRECT_SHARE & left < UNMOVED_Z)
  edges$explained_by <- replace(paths$mediator, !indirect, NA)
  edges
}
