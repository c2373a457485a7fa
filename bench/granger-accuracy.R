# granger_network() with default settings on public data and on simulate_expression().
# Rscript bench/granger-accuracy.R [dream4] [simulated] [real] [known] [forest]
source("bench/common.R")
options(cli.progress_show_after = Inf)

fit <- function(...) suppressMessages(suppressWarnings(granger_network(...)))
paper_rule <- function(...) {
  edges <- fit(..., margins = "winsor", trend = "none", select = "aic")$edges
  unclass(stats::xtabs(coefficient ~ from + to, edges))
}

dream4 <- function(size, number) {
  file <- function(kind) {
    data_file("dream4", sprintf("insilico_size%d_%d_%s.tsv", size, number, kind))
  }
  data <- read.delim(file("timeseries"))
  list(
    data = cbind(time = data$Time, series = cumsum(data$Time == 0), data[-1]),
    truth = read.delim(file("goldstandard"), header = FALSE)
  )
}

# The method of dynGENIE3 (Huynh-Thu and Geurts 2018) with its default 1,000 trees, on ranger: each
# gene's rate of change plus its decay, regressed on the levels of all genes.
forest_ranking <- function(data) {
  values <- as.matrix(data[-(1:2)])
  now <- which(diff(data$series) == 0)
  importances <- vapply(
    colnames(values),
    function(target) {
      level <- values[, target]
      decay <- max(vapply(
        split(seq_along(level), data$series),
        function(rows) {
          ends <- rows[c(which.min(level[rows]), which.max(level[rows]))]
          diff(log(pmax(level[ends], 1e-6))) / abs(diff(data$time[ends]))
        },
        0
      ))
      rate <- (level[now + 1] - level[now]) / diff(data$time)[now] + decay * level[now]
      forest <- ranger::ranger(
        x = values[now, ],
        y = rate,
        num.trees = 1000,
        min.node.size = 1,
        importance = "impurity",
        num.threads = 1,
        seed = 1,
        write.forest = FALSE,
        oob.error = FALSE
      )
      forest$variable.importance / sum(forest$variable.importance)
    },
    values[1, ]
  )
  importances * (1 - diag(ncol(values)))
}

methods <- list(
  default = function(data) fit(data, "time", "series", threads = 1),
  `margins = "none"` = function(data) fit(data, "time", "series", margins = "none", threads = 1),
  `the paper's rule` = function(data) paper_rule(data, "time", "series", threads = 1)
)
if (wanted("forest")) {
  methods$`dynGENIE3's method` <- forest_ranking
}

compare_methods <- function(label, cases) {
  do.call(
    rbind,
    Map(
      function(method, name) {
        scores <- do.call(
          rbind,
          lapply(cases, function(case) {
            start <- Sys.time()
            result <- method(case$data)
            time <- as.numeric(Sys.time() - start, units = "secs")
            cbind(
              evaluate_network(result, case$truth)[c(
                "auroc",
                "average_precision",
                "precision",
                "recall"
              )],
              seconds = time
            )
          })
        )
        data.frame(data = label, method = name, as.list(colMeans(scores, na.rm = TRUE)))
      },
      methods,
      names(methods)
    )
  )
}

if (wanted("dream4")) {
  print_table(
    "DREAM4 time series",
    list(
      compare_methods("size 10", lapply(1:5, dream4, size = 10)),
      compare_methods("size 100", lapply(1:2, dream4, size = 100))
    )
  )
}

if (wanted("simulated")) {
  cases <- function(n, ...) {
    lapply(100 + seq_len(n), function(seed) simulate_expression(..., seed = seed))
  }
  print_table(
    "simulate_expression()",
    list(
      compare_methods("10 genes, 5 series of 21", cases(10, 10, 21, 5)),
      compare_methods("50 genes, 10 series of 21", cases(3, 50, 21, 10)),
      compare_methods(
        "50 genes, counts with dropout",
        cases(3, 50, 21, 10, depth = 2000, dropout = 0.1, depth_spread = 0)
      )
    )
  )
}

# The edges selected in one experiment, against their p-value and sign in the other.
recurrence <- function(found, other) {
  again <- merge(found[found$selected, ], other, by = c("from", "to"))
  data.frame(
    edges = nrow(again),
    selected_again = sum(again$selected.y),
    by_chance = nrow(again) * mean(other$selected),
    confirmed = sum(again$p_value.y < 0.05 & again$sign.x == again$sign.y),
    confirmed_by_chance = nrow(again) * mean(other$p_value < 0.05) / 2
  )
}

if (wanted("real")) {
  utils::data("tcell", package = "longitudinal")
  # The two experiments differ in level, so each is standardised.
  as_table <- function(x, offset) {
    design <- longitudinal::get.time.repeats(x)
    time <- rep(design$time, design$repeats)
    data.frame(time, series = offset + sequence(design$repeats), scale(unclass(x)))
  }
  tcell <- rbind(as_table(tcell.10, 0), as_table(tcell.34, 10))
  both <- lapply(list(tcell.34, tcell.10), function(x) tidy(fit(x), all = TRUE))
  print_table(
    "T cells: the edges of one experiment in the other",
    cbind(found_in = c("tcell.34", "tcell.10"), do.call(rbind, Map(recurrence, both, rev(both))))
  )

  hela <- read.csv(data_file("hela", "exp3_19genes.csv"))
  a549 <- read.csv(data_file("a549", "dexamethasone.csv.gz"))
  count <- function(...) nrow(tidy(fit(...)))
  counts <- function(data, ...) {
    data.frame(
      data,
      default = count(...),
      `1 lag` = count(..., lags = 1),
      `no safeguards` = count(
        ...,
        trend = "none", hidden = 0, control = granger_control(levels = FALSE, same_time = FALSE)
      ),
      `each pair alone` = count(..., conditional = FALSE),
      check.names = FALSE
    )
  }
  print_table(
    "Edges at fdr = 0.05",
    list(
      counts("T cells", tcell, "time", "series"),
      counts("HeLa, 19 genes", hela, "time_h"),
      counts("A549", a549, "time_h", "replicate")
    )
  )
}

beeline <- function(name) {
  read <- function(file, ...) read.csv(data_file("beeline", name, file), ...)
  cells <- as.matrix(read("ExpressionData.csv", row.names = 1))
  series <- suppressMessages(bin_pseudotime(
    cells,
    as.matrix(read("PseudoTime.csv", row.names = 1))
  ))
  list(fit = fit(series, "time", "series"), truth = read("refNetwork.csv"))
}

if (wanted("known")) {
  irma <- lapply(c("on", "off"), function(state) {
    read.csv(data_file("irma", sprintf("switch_%s_timeseries.csv", state)))
  })
  netsim <- read.csv(data_file("netsim", "timeseries.csv.gz"))
  sets <- list.files(data_file("beeline"))
  cases <- c(
    list(
      IRMA = list(
        fit = fit(do.call(rbind, irma), "step", "restart"),
        truth = read.csv(data_file("irma", "edges.csv"))
      ),
      NetSim = list(
        fit = fit(netsim, "t", "subject", batch = "subject"),
        truth = read.csv(data_file("netsim", "edges.csv"))
      )
    ),
    stats::setNames(lapply(sets, beeline), paste("BEELINE", sets))
  )
  print_table(
    "Other known networks",
    Map(
      function(case, name) {
        scores <- evaluate_network(case$fit, case$truth)
        columns <- c("auroc", "average_precision", "chance_precision", "precision")
        data.frame(data = name, scores[columns], edges = nrow(tidy(case$fit)))
      },
      cases,
      names(cases)
    )
  )
}
