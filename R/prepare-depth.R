# Depth, and totals that are held fixed, for every engine.

# values   each sample's log depth, or NULL if there is none to adjust for
# exact    FALSE if it is only a guess, which may hold some biology too
# label    what print() calls it
# closure  for each gene: given their total, two genes correlate by minus the product of these
# units    NULL, or what turns normalised values back into counts: see as_counts_again()
sample_depth <- function(data, threads = 1L) {
  probes <- probe_genes(data$values, data$genes, DEPTH_PROBES, threads)
  rows <- evenly_spaced(nrow(data$values), DEPTH_SAMPLES)
  probed <- as.matrix(take_columns(data$values, probes)[rows, , drop = FALSE])
  depth <- if (is.null(data$sums)) counted_depth(data) else normalised_depth(data, probed, rows)
  varies <- !is.null(depth$values) && diff(range(depth$values)) > ALIASED_TERM * max(depth$values)
  if (varies && isTRUE(depth$own)) {
    if (isTRUE(depth$detection)) probed <- sign(probed)
    varies <- genes_rise_together(probed, data$batch[rows], threads)
  }
  closure <- depth$fixed %||% (if (varies) depth$closure) %||% double(length(data$genes))
  if (!varies) {
    return(list(closure = closure))
  }
  list(
    values = log(depth$values), label = paste0("depth (from ", depth$source, ")"),
    exact = !isTRUE(depth$guessed), closure = closure, units = depth$units
  )
}

# Values that are raw counts once their scale is undone, with whatever depth the input found.
counted_depth <- function(data, rate = 0) {
  if (is.null(data$depth)) {
    return(NULL)
  }
  depth <- total_depth(data$values, data$depth, data$depth_source, rate)
  depth$own <- depth$own && data$depth_source != "`depth`"
  depth
}

# It is the genes' `own` if they make up most of it. Size factors are no total, and have no closure.
total_depth <- function(values, totals, source, rate = 0) {
  totals <- positive_depths(totals)
  moments <- part_moments_cpp(values, rate, totals)
  share <- sum(moments$mean)
  is_total <- isTRUE(share <= MOST_TOTAL_SHARE)
  closure <- if (is_total) closures(moments, 1)
  own <- is_total && share > 1 / 2
  list(values = totals, source = source, closure = closure, own = own)
}

# The scale of each column of `data$sums`, as the rate that undo_scale() takes.
COUNT_RATES <- c(total = 0, exp = 1, exp2 = log(2))

undo_scale <- function(x, rate) if (rate == 0) x else expm1(rate * x)

# `probed` holds some genes in these `rows`.
normalised_depth <- function(data, probed, rows) {
  closure <- fixed_total_closure(data, probed)
  lattice <- lattice_depth(data, probed, rows)
  depth <- if (!is.null(lattice$rate)) {
    counted_depth(data, lattice$rate)
  } else if (!is.null(data$depth)) {
    list(values = data$depth, source = data$depth_source, units = lattice$units)
  }
  if (is.null(depth)) check_count_units(data, lattice)
  depth <- depth %||% lattice %||% c(detected_depth(data, probed, closure), list(guessed = TRUE))
  if (is.null(depth$values)) check_composition(data, closure)
  c(depth, list(fixed = closure))
}

# Dividing by depth gives the shallowest samples, which know least, the most extreme ranks. Counts
# beside their depth do not, and so find more.
as_counts_again <- function(values, units, threads) {
  counts <- recount_cpp(values, units$rate, units$values, threads)
  if (is.matrix(values)) values[] <- counts else values@x <- counts
  values
}

# Among many genes, the mark that one large part leaves on the others is found as a hidden factor.
check_composition <- function(data, closure) {
  if (data$n_measured <= MOST_LOCAL_GENES && any(closure > 1)) {
    stop_input(c(
      "{.arg x} must not be a composition of a few parts with one that outweighs the rest.",
      x = "Every sample has the same total, so {some(data$genes[which.max(closure)])} moves all
           the others by arithmetic alone.",
      i = "Pass the counts or amounts as they were before dividing by the total. With
           {.code depth = FALSE} the shares are fitted as they are."
    ), call = NULL)
  }
}

# Among a few genes, a sample's smallest value is often not one count, and nothing else tells depth.
check_count_units <- function(data, lattice) {
  is_rough <- !is.null(lattice) && is.null(lattice$units) && is.null(lattice$rate)
  if (is_rough && data$n_measured > 2 && data$n_measured <= MOST_LOCAL_GENES) {
    stop_input(c(
      "{.arg x} must not be the normalised counts of a few genes without their depth.",
      x = "Dividing by depth ties the genes together, and {data$n_measured} genes do not show it.",
      i = "Pass all genes and name the {.arg regulators} and {.arg targets}, or give {.arg depth}.
           With {.code depth = FALSE} the values are fitted as they are."
    ), call = NULL)
  }
}

# Proportions, CPM, TPM and their logarithms have a total that varies far less than its parts. Two
# genes that do so are simply opposites.
fixed_total_closure <- function(data, probed) {
  probed <- probed[evenly_spaced(nrow(probed), VARIANCE_SAMPLES), , drop = FALSE]
  for (scale in names(COUNT_RATES)[data$n_measured > 2]) {
    totals <- data$sums[data$sums[, "total"] != 0 | data$sums[, "detected"] > 0, scale]
    parts <- undo_scale(probed, COUNT_RATES[[scale]])
    squares <- (t(parts) - colMeans(parts, na.rm = TRUE))^2
    parts <- sum(squares, na.rm = TRUE) / nrow(parts)
    if (is.finite(parts) && isTRUE(stats::var(totals) < FIXED_TOTAL_VARIANCE * parts)) {
      moments <- part_moments_cpp(data$values, COUNT_RATES[[scale]], rep(1, nrow(data$values)))
      return(closures(moments, mean(totals)))
    }
  }
}

# Counts on another scale are whole multiples of the smallest value, once that scale is undone.
# Normalised counts are whole multiples of each sample's own smallest, which is one count.
lattice_depth <- function(data, probed, rows) {
  for (scale in names(COUNT_RATES)[!any(probed < 0, na.rm = TRUE)]) {
    rate <- COUNT_RATES[[scale]]
    depths <- 1 / undo_scale(data$sums[, "smallest"], rate)
    counts <- undo_scale(probed, rate)
    if (whole_share(counts * max(0, depths, na.rm = TRUE)) > 1 / 2) {
      depth <- total_depth(data$values, data$sums[, scale], "the totals of the values", rate)
      return(c(depth, rate = rate))
    }
    whole <- whole_share(counts * depths[rows])
    if (whole > 1 / 2) {
      depths[is.na(depths)] <- min(depths, na.rm = TRUE)
      units <- if (whole > RECOUNT_SHARE) list(rate = rate, values = depths)
      source <- "the value of one count in each sample"
      return(list(values = depths, source = source, units = units))
    }
  }
}

whole_share <- function(counts) {
  small <- counts[which(counts > 1 + WHOLE_TOLERANCE & counts < MOST_CHECKED_COUNT)]
  if (length(small) < LEAST_CHECKED_COUNTS) 0 else mean(abs(small - round(small)) < WHOLE_TOLERANCE)
}

# Other values with many zeros, such as estimated counts or TPM, show depth in what they detect.
detected_depth <- function(data, probed, closure) {
  if (any(probed < 0, na.rm = TRUE) || mean(probed == 0, na.rm = TRUE) < LEAST_ZERO_SHARE) {
    return(NULL)
  }
  if (is.null(closure) && all(is.finite(data$sums[, "total"]))) {
    return(total_depth(data$values, data$sums[, "total"], "the totals of the values"))
  }
  depth <- total_depth(sign(data$values), data$sums[, "detected"], "the number of genes detected")
  c(depth, detection = TRUE)
}

# Independent parts that hold shares a and b of the variance of their sum have, given that sum, a
# correlation of -sqrt(a b / ((1 - a) (1 - b))), and variances in proportion to a (1 - a).
closures <- function(moments, total) {
  if (!all(is.finite(moments$variance)) || sum(moments$variance) == 0) {
    return(NULL)
  }
  unread <- max(0, total - sum(moments$mean)) / (sum(abs(moments$mean)) + .Machine$double.xmin)
  shares <- 0
  for (step in seq_len(MOST_FACTOR_STEPS)) {
    variances <- moments$variance / (1 - shares)
    shares <- pmin(variances / sum(variances) / (1 + unread), MOST_OWN_WEIGHT)
  }
  sqrt(shares / (1 - shares))
}

# A total of the genes themselves is a depth only if most of them rise with the others, and a few
# direct edges do not explain that.
genes_rise_together <- function(values, batch, threads) {
  scores <- complete_scores(values, if (!is.null(batch)) droplevels(batch), threads)
  covariances <- crossprod_cpp(scores, scores, threads) - tcrossprod(colSums(scores)) / nrow(scores)
  lengths <- sqrt(pmax(diag(covariances), ALIASED_TERM^2))
  correlations <- covariances / tcrossprod(lengths)
  if (ncol(scores) > MOST_LOCAL_GENES) {
    with_others <- colSums(correlations) - diag(correlations)
    others <- sum(correlations) - 2 * with_others - diag(correlations)
    r <- with_others / sqrt(pmax(others, ALIASED_TERM^2))
    return(stats::median(r) * sqrt(nrow(scores)) > DEPTH_Z)
  }
  usual_z <- stats::median(correlations[upper.tri(correlations)]) * sqrt(nrow(scores))
  if (ncol(scores) <= LEAST_FOLLOWERS || usual_z * sqrt(ncol(scores)) < DEPTH_Z) {
    return(FALSE)
  }
  model <- judged_factors(correlations, nrow(scores) - 1)
  !isTRUE(model$local[which.max(colSums(model$loadings^2))])
}
