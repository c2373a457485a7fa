# The constants of the decide stage. src/core/decide/constants.h has those that C++ uses.

# The engines hold prior weights in single precision.
WEIGHT_RANGE <- c(1e-12, 1e12)

# A Granger fit that keeps only its best candidates can select at least this many edges.
LEAST_SELECTABLE <- 4e6

# The score of a direction that the data speak against is this share of what it would be.
SCORE_DISCOUNT <- 0.5
