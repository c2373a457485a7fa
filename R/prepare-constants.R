# The constants of the prepare stage. src/core/prepare/constants.h has those that C++ uses.

# Dense work on all genes takes this many values at a time.
BLOCK_VALUES <- 2e6

# A term that keeps less than this share of its length beside the others adds nothing.
ALIASED_TERM <- 1e-3

# Fewer samples than this give no fit of a pair.
MIN_CDD_SAMPLES <- 5

# Covariates: their curves may take one term for this many samples, up to a limit that keeps the
# projection cheap. A spline has more knots as the cube root of the samples grows.
SAMPLES_PER_TERM <- 6
MAX_COVARIATE_TERMS <- 120
MAX_SPLINE_DF <- 8
ROOT_SAMPLES_PER_DF <- 1.5

# Ranks within a stratum smaller than this are too coarse for a fit.
MIN_STRATUM <- 20

# Terms are shared if two genes have p-values this small over the number of genes (chance gives
# that once in 10,000), or if three times as many as chance would give have p < SHARED_LEVEL.
SHARED_STRICT <- 0.014
SHARED_LEVEL <- 0.05
SHARED_SHARE <- 0.15

# Terms that are optional, and the regulators of one regression, take at most this share of rows.
MOST_TERM_SHARE <- 1 / 3

# Fewer series than this are halved by blocks of time instead.
ENOUGH_SERIES <- 6

# Half-waves of the cosines that follow a drift, in the blocks that are tried in turn.
TREND_WAVES <- list(2:3, 4:7, 8:15, 16:31)

# Time steps count as equal to this many digits. A regular grid has at most this share of gaps.
STEP_DIGITS <- 5
MOST_GAP_SHARE <- 1 / 3

# Row weights: the relative variance of one gene's vote on a row's noise under normal errors, the
# quantile of chance that rows must pass to differ, and the most a row counts over the median. That
# cap keeps an interpolated sample, which looks noiseless, from counting extra.
NORMAL_SCATTER <- 3
CHANCE_QUANTILE <- 0.99
MOST_ROW_WEIGHT <- 2

# The checks for ignored depth and order look at this many genes, and need this z. Memory matters
# from SERIAL_MEMORY on, and a total counts as depth if no usual gene is this share of it.
PROBED_GENES <- 50
CONFOUNDING_Z <- 3.5
SERIAL_MEMORY <- 0.25
MOST_GENE_SHARE <- 0.15
