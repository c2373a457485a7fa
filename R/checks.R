# Argument checks. Each returns the argument in its internal type.

stop_argument <- function(x, expected, arg, call) {
  short <- is.atomic(x) && length(x) %in% seq_len(5)
  given <- if (short) "{.val {x}}" else "{.obj_type_friendly {x}}"
  stop_copulanet(
    c("{.arg {arg}} must be {expected}.", x = paste0("It is ", given, ".")), "argument",
    call = call
  )
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_bool(x)) stop_argument(x, "TRUE or FALSE", arg, call)
  x
}

check_string <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_string(x) || !nzchar(x)) stop_argument(x, "one string", arg, call)
  x
}

# `open` names the ends that are excluded: "min", "max" or both. `several` allows a vector.
check_number <- function(x, min = -Inf, max = Inf, open = NULL, several = FALSE,
                         arg = caller_arg(x), call = caller_env()) {
  ends <- c(min = min, max = max)
  sized <- length(x) == 1 || (several && length(x) > 1)
  if (!is.numeric(x) || !sized || !all(is.finite(x) & x >= min & x <= max & !x %in% ends[open])) {
    excluded <- names(ends) %in% open | is.infinite(ends)
    brackets <- ifelse(excluded, c("(", ")"), c("[", "]"))
    what <- if (several) "numbers in " else "a number in "
    stop_argument(x, paste0(what, brackets[1], min, ", ", max, brackets[2]), arg, call)
  }
  as.double(x)
}

check_count <- function(x, min = 1, max = .Machine$integer.max,
                        arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_scalar_integerish(x, finite = TRUE) || is.factor(x) || x < min || x > max) {
    limits <- format(c(min, max), big.mark = ",", scientific = FALSE, trim = TRUE)
    stop_argument(x, paste("a whole number from", limits[1], "to", limits[2]), arg, call)
  }
  as.integer(x)
}

# Like match.arg(), without partial matching: the whole of `choices` means the first.
check_choice <- function(x, choices, arg = caller_arg(x), call = caller_env()) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  if (!rlang::is_string(x, choices)) {
    stop_argument(x, paste("one of", toString(dQuote(choices, FALSE))), arg, call)
  }
  x
}

# `made_by` names the function whose result is wanted.
check_class <- function(x, class, made_by, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, class)) stop_argument(x, paste("the result of", made_by), arg, call)
  x
}

check_no_dots <- function(..., call = caller_env()) {
  if (...length() == 0) {
    return(invisible())
  }
  named <- setdiff(...names(), c("", NA))
  stop_copulanet(
    c(
      "Every argument must be known, and those after {.arg ...} must be named in full.",
      x = if (length(named) > 0) "Unknown: {.arg {named}}." else "An argument has no name."
    ), "argument",
    call = call
  )
}
