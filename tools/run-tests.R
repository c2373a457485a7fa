# Runs the tests against the installed package, and ends with a one-line count.
# The optional argument selects test files by name.
Sys.setenv(NOT_CRAN = "true", TESTTHAT_PARALLEL = "true", TESTTHAT_CPUS = 2)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = c(commandArgs(trailingOnly = TRUE), ".")[1], package = "copulanet",
  load_package = "installed", reporter = "summary", stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
cat(
  sprintf("%d passed, %d failed, %d skipped\n", sum(!failed & !skipped), sum(failed), sum(skipped))
)
quit(status = as.integer(any(failed)))
