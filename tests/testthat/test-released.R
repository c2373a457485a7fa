# What a user of version 0.1.0 holds. Its saved fits are in test-saved-fits.R.
fixture <- readRDS(test_path("fixtures", "checkpoints.rds"))
released_code <- normalizePath(test_path("fixtures", "docs-0.1.0.txt"))

for (name in names(ENGINES)) {
  test_that(paste0(name, ": a checkpoint of other methods is computed again, and left alone"), {
    saved <- fixture[[name]]
    directory <- withr::local_tempdir()
    old <- file.path(directory, names(saved$files))
    Map(writeBin, saved$files, old)
    before <- list(tools::md5sum(old), file.mtime(old))
    fit <- function(...) all_edges(ENGINES[[name]](saved$values, ...))
    expect_message(edges <- fit(checkpoint = directory), "methods have changed")
    expect_identical(edges, fit())
    expect_true(all(names(saved$edges) %in% names(edges)))
    resumable <- directory_state(directory)
    expect_identical(expect_silent(fit(checkpoint = directory)), edges)
    expect_identical(directory_state(directory), resumable)
    expect_identical(list(tools::md5sum(old), file.mtime(old)), before)
  })
}

test_that("the code of its README and first vignette runs", {
  skip_on_cran()
  withr::local_pdf(NULL)
  withr::local_dir(withr::local_tempdir())
  expect_output(source(released_code, local = new.env(), print.eval = TRUE), "<CDD network>")
})
