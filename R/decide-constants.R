# The constants of the decide stage. src/core/decide/constants.h has those that C++ uses.

# The engines hold prior weights in single precision.
WEIGHT_RANGE <- c(1e-12, 1e12)

# A Granger fit that keeps only its best candidates can select at least this many edges.
LEAST_SELECTABLE <- 4e6

# The score of a direction that the data speak against is this share of what it would be.
SCORE_DISCOUNT <- 0.5

# Known targets are dealt into this many folds. A known target is tested against an activity that
# lacks one fold's worth of the others, and each fold costs a column for every regulator.
ACTIVITY_FOLDS <- 4

# The chance that a made-up network keeps a given hidden factor from being adjusted for.
REGULON_FACTOR_LEVEL <- 0.01

# An edge speaks for its regulator as a hub if its p-value is below this, by the log of their ratio.
# That is capped, so that a regulator with many targets outranks one with a single sure one.
COUNTED_P <- 0.05
MOST_EDGE_EVIDENCE <- 10

# The fewest and the most targets whose correlations say how far their evidence repeats itself.
HUB_PROBES <- c(100, 500)
