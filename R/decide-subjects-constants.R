# The constants of the tests over subjects.

# An effect is present at this error rate. Present effects share this much of the error rate of the
# tests between them, and all effects share the rest: at worst, a p-value counts four times.
PRESENT_BELOW <- 0.05
PRESENT_SHARE <- 0.75
