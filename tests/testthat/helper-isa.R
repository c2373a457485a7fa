# The results of `run()` under each instruction set that this CPU has.
for_each_isa <- function(run) {
  on.exit(force_isa_cpp(2))
  lapply(0:force_isa_cpp(2), function(level) {
    force_isa_cpp(level)
    run()
  })
}
