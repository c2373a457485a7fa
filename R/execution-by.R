# Calls `fit(data, execution)` once, or once for each group of `by`. Each group sets its own genes
# aside, so indices into `data$genes` must be taken inside `fit`. `settings` is everything besides
# the data that decides the result: a checkpoint is bound to both.
fit_by_group <- function(data, settings, execution, fit) {
  if (is.null(data$by)) {
    execution <- open_checkpoint(execution, data, settings)
    return(fit(data, execution))
  }
  call <- execution$call
  # Every group is checked before any is fitted.
  groups <- Map(function(rows, label) {
    with_context(group_data(data, rows, call), "group", label, call)
  }, split(seq_along(data$by), data$by), levels(data$by))
  execution <- open_checkpoint(execution, data, settings)
  # Genes set aside are reported for all groups at the end; any other kind of warning comes once.
  given <- "copulanet_warning_set_aside"
  once <- function(warning) {
    if (inherits(warning, given)) invokeRestart("muffleWarning")
    given <<- c(given, class(warning)[1])
  }
  fit_group <- function(group, label) {
    replace(with_context(fit(group, execution), "group", label, call), "group", label)
  }
  fits <- withCallingHandlers(Map(fit_group, groups, names(groups)), copulanet_warning = once)
  fits <- new_network_list(fits)
  warn_set_aside(fits)
  fits
}

group_data <- function(data, rows, call) {
  group <- take_samples(data, rows)
  group["by"] <- list(NULL)
  screen_data(group, call)
}
