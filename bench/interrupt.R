# How long Ctrl-C takes to stop a fit, in any of its phases.
# Rscript bench/interrupt.R
source("bench/cdd-common.R")

# Waits for the result of a session's call, past the messages that it sends on the way.
answer <- function(session) {
  repeat {
    session$poll_process(-1)
    reply <- session$read()
    if (!is.null(reply) && reply$code != 301) {
      return(reply$result)
    }
  }
}

# The seconds from Ctrl-C to the prompt, at `n` moments spread over a call. NA if it had ended.
interrupt_delays <- function(call, x, n) {
  session <- callr::r_session$new()
  on.exit(session$close())
  session$run(function(x) {
    library(copulanet)
    assign("x", x, globalenv())
  }, list(x))
  run <- function(call) {
    tryCatch(is.null(eval(call, globalenv())), interrupt = function(condition) TRUE)
  }
  whole <- system.time(session$run(run, list(call)))[["elapsed"]]
  vapply(whole * seq_len(n) / (n + 1), function(moment) {
    session$call(run, list(call))
    Sys.sleep(moment)
    session$interrupt()
    delay <- system.time(interrupted <- answer(session), gcFirst = FALSE)[["elapsed"]]
    if (isTRUE(interrupted)) delay else NA_real_
  }, 0)
}

delay_row <- function(call, x, n) {
  delays <- stats::na.omit(interrupt_delays(call, x, n))
  data.frame(call = deparse1(call), interrupts = length(delays), longest_wait_s = max(delays))
}

set.seed(1)
series <- simulate_var(1500, 500, seed = 1)$data[-(1:2)]
print_table("1,500 genes x 500 points", list(
  delay_row(quote(granger_network(x)), series, 6),
  delay_row(quote(granger_network(x, batch = rep(1:50, each = 10))), series, 6),
  delay_row(quote(granger_path(x, lags = 1)), series, 6)
))
cells <- sparse_cells(2000, 20000)
print_table("2,000 genes x 20,000 cells", list(
  delay_row(quote(cdd_network(x, regulators = 1:300)), cells, 10),
  delay_row(quote(cdd_network(x, regulators = 1:300, hidden = 0)), cells, 10)
))
