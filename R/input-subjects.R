# From `formula`, `subjects` and `test` to a model of the subjects:
#   used         which fits have every variable of the formula
#   term         subjects x columns, what is tested
#   others       subjects x columns, what is adjusted for
#   is_mean      whether the term is the population mean
#   strata       labels of the subjects among whom the term may be permuted
#   description  the test in words; `signs` names a positive and a negative effect
subject_model <- function(names, formula, subjects, test, call) {
  check_subject_formula(formula, call)
  variables <- subject_variables(names, formula, subjects, call)
  used <- !seq_along(names) %in% stats::na.action(variables)
  columns <- centred_model_matrix(variables, call)
  labels <- c("(Intercept)", attr(stats::terms(variables), "term.labels"))
  test <- test %||% labels[min(2, length(labels))]
  tested <- tested_columns(columns, labels, test, call)
  model <- list(
    used = used, term = columns[, tested, drop = FALSE], others = columns[, !tested, drop = FALSE],
    is_mean = tested[1]
  )
  check_testable(model, test, call)
  c(
    model, list(strata = permutation_strata(variables, model)),
    describe_test(test, setdiff(labels[-1], test), variables, model)
  )
}

check_subject_formula <- function(formula, call) {
  if (!rlang::is_formula(formula, lhs = FALSE)) {
    stop_argument(formula, "a formula with no left side, such as ~ group + age", "formula", call)
  }
  if (any(c("|", ".", "offset") %in% all.names(formula)) ||
    attr(stats::terms(formula), "intercept") == 0) {
    stop_copulanet(c(
      "{.arg formula} must keep its intercept and name each term, with no offset or {.code |}.",
      i = "For people measured twice, write {.code ~ condition + factor(person)}."
    ), "argument", call = call)
  }
}

subject_variables <- function(names, formula, subjects, call) {
  if (!is.null(subjects) && !is.data.frame(subjects)) {
    stop_argument(subjects, "a data frame with a row for each fit", "subjects", call)
  }
  absent <- setdiff(all.vars(formula), names(subjects))
  if (length(absent) > 0) {
    stop_copulanet(c(
      "{.arg subjects} must have a column for each variable of {.arg formula}.",
      x = "Not found: {some(absent)}", i = if (!is.null(subjects)) "It has: {some(names(subjects))}"
    ), "argument", call = call)
  }
  table <- if (is.null(subjects)) {
    data.frame(row.names = seq_along(names))
  } else {
    as.data.frame(subjects)[subject_rows(names, subjects, call), , drop = FALSE]
  }
  stats::model.frame(formula, table, na.action = stats::na.omit, drop.unused.levels = TRUE)
}

# Row numbers stand for names only as a last resort: a table in another order would match them too.
subject_rows <- function(names, subjects, call) {
  columns <- lapply(Filter(is.atomic, subjects), as.character)
  row_names <- list(rownames(subjects))
  numbered <- .row_names_info(subjects) < 0
  labels <- c(columns[1], if (!numbered) row_names, columns[-1])
  if (numbered && (anyDuplicated(columns[[1]]) || !any(names %in% columns[[1]]))) {
    labels <- c(labels, row_names[nrow(subjects) == length(names)])
  }
  once_each <- function(label) all(tabulate(match(label, names), length(names)) == 1)
  label <- Find(once_each, labels)
  if (is.null(label)) {
    counts <- tabulate(match(columns[[1]], names), length(names))
    stop_copulanet(c(
      "{.arg subjects} must have one row for each fit, named in its first column or its row names.",
      x = if (any(counts == 0)) "No row: {some(names[counts == 0])}",
      x = if (any(counts > 1)) "Several rows: {some(names[counts > 1])}",
      i = "Its first column holds: {some(columns[[1]])}"
    ), "argument", call = call)
  }
  match(names, label)
}

# Every variable is centred, so that each term is tested at the average of the others, and the
# intercept is the mean over the subjects.
centred_model_matrix <- function(variables, call) {
  unusable <- vapply(variables, function(x) NROW(unique(x)) < 2 || any(x %in% c(-Inf, Inf)), NA)
  if (any(unusable)) {
    stop_copulanet(c(
      "Each variable of {.arg formula} must be finite, and vary between the complete subjects.",
      x = "Not so: {some(names(variables)[unusable])}"
    ), "argument", call = call)
  }
  variables[] <- lapply(variables, function(x) {
    if (!is_labels(x)) {
      return(scale(unclass(x), scale = FALSE))
    }
    x <- factor(x, ordered = FALSE)
    dummies <- stats::contr.treatment(levels(x))
    stats::`contrasts<-`(x, value = sweep(dummies, 2, colMeans(dummies[x, , drop = FALSE])))
  })
  columns <- stats::model.matrix(stats::terms(variables), variables)
  columns[, -1] <- scale(columns[, -1], scale = FALSE)
  columns
}

is_labels <- function(x) is.factor(x) || is.character(x) || is.logical(x)

tested_columns <- function(columns, labels, test, call) {
  check_string(test, call = call)
  check_choice(test, union(labels, colnames(columns)), call = call)
  if (test %in% labels) labels[attr(columns, "assign") + 1] == test else colnames(columns) == test
}

check_testable <- function(model, test, call) {
  whole <- qr(cbind(model$others, model$term))
  if (whole$rank >= nrow(model$term)) {
    stop_copulanet(c(
      "There must be more subjects than {.arg formula} has coefficients.",
      x = "Subjects: {nrow(model$term)}. Coefficients: {ncol(whole$qr)}."
    ), "argument", call = call)
  }
  if (whole$rank < qr(model$others)$rank + ncol(model$term)) {
    stop_copulanet(c(
      "The tested term must add something to the rest of {.arg formula}.",
      x = "The other terms already determine {.val {test}}."
    ), "argument", call = call)
  }
  if (any(stats::hat(whole) > ALONE & stats::hat(qr(model$others)) <= ALONE)) {
    stop_copulanet(c(
      "Each level of {.val {test}} needs at least two subjects.",
      i = "One subject cannot show how much the subjects of a group vary."
    ), "argument", call = call)
  }
}

# A subject with a leverage above this is fitted exactly.
ALONE <- 1 - 1e-8

# The finest factor that is adjusted for and within which the term still varies, such as the person
# in a paired design.
permutation_strata <- function(variables, model) {
  factors <- lapply(Filter(is_labels, variables), factor)
  blocks <- Filter(function(labels) {
    dummies <- outer(labels, levels(labels), "==") + 0
    max(abs(qr.resid(qr(model$others), dummies))) < 1e-6
  }, factors)
  c(blocks[order(-vapply(blocks, nlevels, 1L))], list(rep(1L, nrow(model$term))))[[1]]
}

describe_test <- function(test, others, variables, model) {
  levels <- if (is_labels(variables[[test]])) levels(factor(variables[[test]]))
  words <- if (model$is_mean) {
    c("the population mean", "positive", "negative")
  } else if (length(levels) == 2) {
    contrast <- paste0(test, ", ", levels[2], " minus ", levels[1])
    c(contrast, paste(c("higher in", "lower in"), levels[2]))
  } else if (ncol(model$term) > 1) {
    c(paste("any effect of", test), paste(c("higher", "lower"), "than the first level"))
  } else {
    c(paste("the slope on", test), paste(c("rises with", "falls with"), test))
  }
  adjusted <- if (length(others) > 0) paste(", adjusted for", toString(others))
  list(description = paste0(words[1], adjusted), signs = words[-1])
}
