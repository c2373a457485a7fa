# Six persons with 20 moments each.
example_diary <- function() {
  withr::local_seed(4)
  data.frame(mood = stats::rnorm(120), stress = stats::rnorm(120), sleep = stats::rnorm(120))
}

test_engines("text that is not ASCII works, declared or not, valid or not", function(engine) {
  edges_with <- function(text, role) {
    table <- data.frame(t(example_counts(n = 100)), row.names = NULL)
    names(table)[1] <- text[1]
    dose <- stats::setNames(list(rep(c(text[2], "none"), each = 50)), role)
    fit <- do.call(engine, c(list(table), dose))
    edges <- all_edges(if (role == "by") fit[[text[2]]] else fit)
    sort(edges$p_value[edges$from == text[1] | edges$to == text[1]])
  }
  for (role in c("series", "batch", "covariates", "by")) {
    expected <- edges_with(c("IL-1b", "1 uM"), role)
    expect_gt(length(expected), 0)
    expect_equal(edges_with(c("IL-1\xce\xb2", "1 \xc2\xb5M"), role), expected)
    expect_equal(edges_with(c("IL-1\xdf", "1 \xb5M"), role), expected)
  }
})

test_that("a long table is told to widen, whatever the call says of it", {
  long <- data.frame(name = c("a", "b", "c"), sample = rep(1:6, each = 3), value = sin(1:18))
  wider <- cbind(long, scaled = cos(1:18))
  expect_refusal(as_network_data(long), "\"name\" repeats.*pivot_wider")
  expect_refusal(as_network_data(long, features = "rows"), "pivot_wider")
  expect_refusal(as_network_data(wider, regulators = "a"), "pivot_wider")
  names(wider)[1] <- "gene_id"
  expect_refusal(as_network_data(wider, time = "sample"), "pivot_wider")
})

test_that("the groups of a grouped tibble need a role", {
  skip_if_not_installed("dplyr")
  for (who in list(rep(c(7.5, 2, 31), each = 40), rep(c("x", "y", "z"), each = 40))) {
    grouped <- dplyr::group_by(cbind(example_diary(), who), who)
    expect_refusal(as_network_data(grouped), "grouped by \"who\".*series = \"who\"")
    expect_identical(
      as_network_data(grouped, series = "who")[c("values", "series")],
      as_network_data(example_diary(), series = who)[c("values", "series")]
    )
  }
})

test_that("labels and counters are known by their values", {
  patterns <- list(
    runs = rep(c(1041, 17, 230, 5, 88, 412), each = 20), counter = rep(1:10, 12),
    nested = rep(1:4, 6, each = 5), rising = 0:119, cycle = rep(c(1041, 17, 230), 40),
    skipping = rep(1:10, 14)[-seq(3, 140, by = 7)]
  )
  for (diary in list(example_diary(), round(example_diary() + 4))) {
    for (values in patterns) {
      table <- cbind(diary, patno = values)
      expect_refusal(as_network_data(table), "\"patno\", which the call gives no role")
      expect_identical(as_network_data(table, targets = "patno")$genes, names(table))
    }
  }
  numbered <- cbind(example_diary(), patterns$runs)
  expect_refusal(as_network_data(stats::setNames(numbered, paste0("V", 1:4))), "\"V4\"")
  expect_length(as_network_data(stats::setNames(numbered, paste0("G", 1:4)))$genes, 4)
})

test_that("measured whole numbers are not taken for labels or counters", {
  withr::local_seed(1)
  for (n in c(12, 40, 200)) {
    means <- exp(stats::rnorm(60, sd = 2) + outer(stats::rnorm(60), seq(-1, 1, length.out = n)))
    counts <- matrix(stats::rpois(60 * n, means), 60)
    expect_length(labels_and_counters(new_source(counts, TRUE, paste0(1:60, "g"), NULL)), 0)
  }
})

test_that("an array with its subjects first is refused, and read once turned", {
  cube <- array(sin(1:120), c(4, 10, 3), list(paste0("sub-0", 1:4), NULL, c("V1", "MT", "FEF")))
  expect_refusal(as_network_data(cube), "\"sub-01\".*aperm")
  expect_refusal(as_network_data(cube, regulators = "MT", features = "rows"), "aperm")
  expect_identical(as_network_data(aperm(cube))$genes, c("V1", "MT", "FEF"))
  dimnames(cube)[[1]] <- paste0("mouse", 1:4)
  expect_refusal(as_network_data(cube), "aperm")
  expect_identical(as_network_data(cube, features = "rows")$genes, paste0("mouse", 1:4))
})

test_that("names give the condition, the time and the replicate", {
  design <- expand.grid(replicate = 1:3, time = c(0, 2, 4, 6, 8, 10), condition = c("WT", "KO"))
  counts <- example_counts(n = 36)
  for (form in c("%s_%dh_rep%d", "%s.T%d.r%d", "%s-day%d-R%d")) {
    colnames(counts) <- sprintf(form, design$condition, design$time, design$replicate)
    expect_refusal(as_network_data(counts), "time = \"names\"")
    data <- as_network_data(counts, "names", by = "condition")
    expected <- as_network_data(counts, design$time, design[c(3, 1)], by = design$condition)
    expect_identical(data$values[c(19:36, 1:18), ], expected$values)
    expect_identical(c(nlevels(data$series), data$time), c(6, expected$time))
    averaged <- as_network_data(counts, "names", replicates = "average")
    expect_identical(averaged$series, factor(rep(c("KO", "WT"), each = 6)))
    expect_equal(averaged$values[7, ], rowMeans(counts[, 1:3]))
  }
  colnames(counts) <- sprintf("%s.T%d.%d", design$condition, design$time, design$replicate)
  expect_refusal(as_network_data(counts, "names"), "Cannot read \"WT.T0.1\"")
})

test_that("a mistyped label is named", {
  with_label <- function(label, role = "series") {
    labels <- replace(rep(c("ctrl", "heat"), each = 60), 60, label)
    do.call(as_network_data, c(list(example_diary()), stats::setNames(list(labels), role)))
  }
  for (role in c("series", "batch", "by", "covariates")) {
    expect_refusal(with_label("ctrl ", role), "\"ctrl \" \\(1 sample\\) is likely a slip")
    expect_refusal(with_label("CTRL", role), "\"CTRL\".*slip for \"ctrl\" \\(59\\)")
  }
  expect_message(with_label("ctlr"), "one sample.*\"ctlr\"")
  genotypes <- rep(c("AA", "Aa", "aa"), c(80, 35, 5))
  expect_identical(nlevels(as_network_data(example_diary(), batch = genotypes)$batch), 3L)
})

test_that("ordered factors are ranked, and have no depth", {
  codes <- as.data.frame(lapply(example_diary(), cut, 4, labels = FALSE))
  for (labels in list(c("never", "seldom", "often", "always"), c("1", "2", "3", "10"))) {
    data <- as_network_data(as.data.frame(lapply(codes, ordered, 1:4, labels)))
    expect_identical(data$values, as_network_data(codes)$values)
    expect_null(data$depth)
  }
  staged <- cbind(codes, stage = ordered(rep(c("early", "late"), each = 60)))
  expect_equal(as_network_data(staged, batch = "stage")$depth, unname(rowSums(codes)))
})

test_that("rows numbered as by lm() are samples", {
  values <- as.matrix(example_diary())
  values[5, ] <- NA
  residuals <- stats::resid(stats::lm(values ~ sin(1:120)))
  expected <- `rownames<-`(residuals, NULL)
  expect_identical(read_quietly(residuals, ordered = FALSE)$values, expected)
  expect_refusal(as_network_data(residuals), "uneven times")
  expect_identical(read_quietly(residuals, "names", regulators = "mood")$values, expected)
  expect_identical(read_quietly(as.data.frame(residuals), ordered = FALSE)$values, expected)
})

test_that("a heading in another case is pointed out", {
  table <- stats::setNames(example_table(), c("TIME", "SERIES", "a", "b", "c"))
  expect_refusal(as_network_data(table, "time", "series"), "\"time\" is \"TIME\".*case")
})

test_that("a covariate that is constant within batches is said to be absorbed", {
  covariates <- data.frame(age = rep(c(20, 31, 47), each = 40), motion = sin(1:120))
  expect_message(
    as_network_data(example_diary(), covariates = covariates, batch = rep(1:3, each = 40)),
    "constant within each batch: \"age\"\\."
  )
  expect_no_message(as_network_data(example_diary(), covariates = covariates, batch = rep(1:3, 40)))
})

test_that("perturbed genes are labels of samples, and are read though not asked for", {
  table <- example_diary()[1:3, ]
  data <- as_network_data(table, perturbed = names(table), ordered = FALSE)
  expect_identical(as.character(data$perturbed), names(table))
  expect_identical(data$genes, names(table))
  table$knocked <- c("sleep + unmeasured", "", NA)
  data <- as_network_data(
    table,
    perturbed = "knocked", regulators = "mood", targets = "stress", ordered = FALSE
  )
  expect_identical(as.character(data$perturbed), c("sleep + unmeasured", NA, NA))
  expect_identical(data[c("genes", "targets")], list(genes = names(table)[1:3], targets = 2L))
})

test_that("steady states and repeated times are kept until the series are asked for", {
  table <- example_table()
  table$time <- c(NA, 0, 0, 1, 2, 3, 0, 1, 2, 3, NA, NA)
  table$dish[c(1, 12)] <- NA
  data <- as_network_data(table, "time", "dish", ordered = NA)
  expect_identical(data$time, c(0, 0, 1, 2, 3, 0, 1, 2, 3, NA, NA, NA))
  fields <- c("values", "time", "series")
  expect_identical(
    as_series(data, NULL)[fields],
    as_network_data(table[2:10, ], "time", "dish", replicates = "average")[fields]
  )
})

test_that("what would not fit in memory is refused before it is made", {
  withr::local_options(copulanet.memory = 1e8)
  cells <- Matrix::sparseMatrix(
    rep(1:2000, 25), 1:5e4,
    x = 0.5, dimnames = list(paste0("g", 1:2000), NULL)
  )
  refused <- function(code, pattern) expect_refusal(code, pattern, "copulanet_error_memory")
  refused(simulate_var(2000, 100, 100), "fewer genes")
  refused(simulate_expression(2000, 100, 100), "fewer genes")
  refused(bin_pseudotime(cells, 1:5e4, bins = 5e4), "fewer `bins`")
  refused(as_network_data(cells, covariates = factor(rep(1:500, 100))), "500 levels.*`batch`")
})
