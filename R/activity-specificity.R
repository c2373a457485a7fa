#' Which regulators mark which group of cells
#'
#' Compares each regulator's activity in each group of samples with its activity in all the others.
#'
#' There is no p-value: the cells of one animal are not independent of each other, and regulons and
#' clusters that were found in the same cells agree by construction.
#'
#' @param activity A named matrix of regulators x samples, as [regulator_activity()] gives it.
#' @param groups The group of each sample, such as its cell type. `NA` leaves a sample out.
#' @param x,object The result of `regulator_specificity()`.
#' @param n How many of each group's most specific regulators to draw.
#' @param ... Must be empty.
#' @return A tibble with a row for each group and regulator, the most specific of each group first.
#'   * `group`, `regulator`: their names.
#'   * `specificity`: the chance that the regulator is more active in a sample of the group than in
#'     a sample of another (the area under the ROC curve). 0.5 is no difference; 1 means more
#'     active in every sample of the group, and 0 less active.
#'   * `difference`: its mean in the group less its mean in the others, in standard deviations.
#'   * `n`: the samples of the group in which the activity is not missing.
#'
#'   `plot()` and `autoplot()` give a heat map of `specificity`, as a ggplot.
#' @examples
#' set.seed(1)
#' type <- rep(c("B", "T"), each = 50)
#' cells <- matrix(rnorm(600), 6, dimnames = list(letters[1:6], NULL))
#' cells[1:3, type == "B"] <- cells[1:3, type == "B"] + 2
#' activity <- regulator_activity(cells, list(PAX5 = c("a", "b", "c"), MYC = c("d", "e", "f")))
#' specific <- regulator_specificity(activity, type)
#' specific
#' plot(specific)
#' @export
regulator_specificity <- function(activity, groups) {
  call <- current_env()
  if (!is.matrix(activity) || !is.numeric(activity) || is.null(rownames(activity))) {
    stop_argument(activity, "a numeric matrix with named rows", "activity", call)
  }
  groups <- check_groups(groups, activity, call)
  values <- t(activity[, !is.na(groups), drop = FALSE])
  groups <- groups[!is.na(groups)]
  inside <- rowsum(1L * !is.na(values), groups)
  outside <- rep(colSums(inside), each = nlevels(groups)) - inside
  # `x` is centred, so a group's sum also gives that of the others.
  contrast <- function(x) c(rowsum(x, groups, na.rm = TRUE) * (1 / inside + 1 / outside))
  ranks <- apply(values, 2, rank, na.last = "keep")
  table <- tibble::tibble(
    group = rep(factor(levels(groups), levels(groups)), ncol(values)),
    regulator = rep(colnames(values), each = nlevels(groups)),
    specificity = 0.5 + contrast(scale(ranks, scale = FALSE)) / c(inside + outside),
    difference = contrast(scale(values)), n = c(inside)
  )
  table <- table[order(table$group, -table$specificity), ]
  tibble::new_tibble(table, class = "copula_specificity")
}

check_groups <- function(groups, activity, call) {
  if (!is.atomic(groups) || length(groups) != ncol(activity)) {
    expected <- paste("a label for each of the", big_number(ncol(activity)), "samples")
    stop_argument(groups, expected, "groups", call)
  }
  if (setequal(names(groups), colnames(activity)) && !anyDuplicated(colnames(activity))) {
    groups <- groups[colnames(activity) %||% TRUE]
  }
  groups <- factor(groups)
  if (nlevels(groups) < 2) stop_argument(levels(groups), "two groups or more", "groups", call)
  groups
}

#' @rdname regulator_specificity
#' @export
autoplot.copula_specificity <- function(object, n = 5, ...) {
  check_no_dots(...)
  n <- check_count(n)
  object <- object[order(object$group, -object$specificity), ]
  best <- object[sequence(table(object$group)) <= n, ]
  # A regulator is drawn beside the group that it marks best, which gives a diagonal.
  best <- best[order(-best$specificity), ]
  best <- best[!duplicated(best$regulator), ]
  shown <- object[object$regulator %in% best$regulator, ]
  shown$regulator <- factor(shown$regulator, rev(best$regulator[order(best$group)]))
  new_plot(shown, aes(.data$group, .data$regulator, fill = .data$specificity)) +
    ggplot2::geom_tile() +
    ggplot2::scale_fill_gradient2(
      "Chance of higher activity\nthan in another group",
      low = COOL, high = WARM, midpoint = 0.5, limits = c(0, 1), breaks = c(0, 0.5, 1),
      oob = function(x, range) pmin(pmax(x, range[1]), range[2])
    ) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 45)) +
    ggplot2::coord_cartesian(expand = FALSE) +
    ggplot2::labs(title = "The most specific regulators of each group", x = NULL, y = NULL)
}

#' @rdname regulator_specificity
#' @export
plot.copula_specificity <- function(x, ...) autoplot(x, ...)
