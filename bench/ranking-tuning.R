# What each term of the score gives, and how much of its lead comes from choosing its constants on
# the data that judge it.
# Rscript bench/ranking-tuning.R
source("bench/ranking-common.R")
source("tests/testthat/helper-ranking.R")

GRID <- list(
  penalty = c(0.5, 1, 2), noise_edges = c(1.5, 3, 6), precision = c(0, 0.8, 1, 1.2),
  negative = c(0.5, 2 / 3, 1), neighbours = c(0, 3, 5, 10), curves = c(0, 1, 2),
  breadth = c(0, 0.25, 0.5, 1)
)

sets <- c(bulk_sets(), cell_sets())
parts <- lapply(sets, function(set) reference_parts(set$x, set$regulators))
set_of <- sub("[.].*", "", names(GENIE3_LIFT))
bulk <- !grepl(".", names(GENIE3_LIFT), fixed = TRUE)

# Lift over GENIE3's for each reference.
ratios <- local({
  seen <- list()
  function(constants) {
    key <- toString(constants)
    if (is.null(seen[[key]])) {
      seen[[key]] <<- unlist(Map(function(part, set) {
        lifts(reference_score(part, constants), set)
      }, parts, sets)) / GENIE3_LIFT
    }
    seen[[key]]
  }
})

by_kind <- function(ratio) {
  data.frame(bulk = geometric_mean(ratio[bulk]), cells = geometric_mean(ratio[!bulk]))
}

off <- list(precision = 0, negative = 1, neighbours = 0, curves = 0, breadth = 0)
print_table("Lift over GENIE3's without each term", lapply(c("none", names(off)), function(term) {
  cbind(without = term, by_kind(ratios(modifyList(SCORE_CONSTANTS, off[names(off) == term]))))
}))

# One pass over the constants, from plain ridge regression. Bulk and cells weigh the same.
tune <- function(used) {
  merit <- function(constants) sum(tapply(log(ratios(constants))[used], bulk[used], mean))
  constants <- modifyList(SCORE_CONSTANTS, off)
  for (name in c(names(off), setdiff(names(GRID), names(off)))) {
    trials <- lapply(GRID[[name]], function(value) replace(constants, name, value))
    constants <- trials[[which.max(vapply(trials, merit, 0))]]
  }
  constants
}

chosen <- sapply(names(sets), function(name) tune(set_of != name), simplify = FALSE)
held_out <- unlist(lapply(names(sets), function(name) ratios(chosen[[name]])[set_of == name]))
print_table("Constants chosen without each set", Map(data.frame, without = names(sets), chosen))
print_table("With those", data.frame(data = names(held_out), lift = held_out * GENIE3_LIFT))
print_table("The same, over GENIE3's", by_kind(held_out))
