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

# Rows must pass this quantile of chance to differ in weight.
CHANCE_QUANTILE <- 0.99

# ---- Regulators measured by their known targets

# Known targets are dealt into this many folds. A known target is tested against an activity that
# lacks one fold's worth of the others, and each fold costs a column for every regulator.
ACTIVITY_FOLDS <- 4

# The chance that a made-up network keeps a given hidden factor from being adjusted for.
REGULON_FACTOR_LEVEL <- 0.01

# ---- Depth

# Depth is recognised from this many genes. They must rise together by this z.
DEPTH_PROBES <- 100
DEPTH_Z <- 1.8

# A total is fixed if it has under this share of its parts' variance, as rounding would leave.
FIXED_TOTAL_VARIANCE <- 0.01

# Saved values are rounded: a small count is whole to within this.
WHOLE_TOLERANCE <- 0.05
MOST_CHECKED_COUNT <- 20
LEAST_CHECKED_COUNTS <- 30

# Normalised values are turned back into counts if this share of them come out whole.
RECOUNT_SHARE <- 0.95

# Depth is recognised in at most this many samples, and a fixed total in this many.
DEPTH_SAMPLES <- 10000
VARIANCE_SAMPLES <- 500

# A library size may be scaled a little, and still be the total of the genes.
MOST_TOTAL_SHARE <- 1.2

# Values with this share of exact zeros are taken to come from sequencing.
LEAST_ZERO_SHARE <- 0.05

# The pull of a fixed total is measured if it could move a z by this much. This share of it is added
# back, so that its error makes no edge.
LEAST_PULL_Z <- 0.3
PULL_SHARE <- 0.8

# ---- Hidden factors

# Factors are found among this many genes, and then measured on all.
FACTOR_PROBES <- 500

# Iterations that only need to come close take this many steps. No gene is the whole of a sum.
MOST_FACTOR_STEPS <- 40
MOST_OWN_WEIGHT <- 0.95

# A hub is held against half of the genes that follow its factor, within these limits. The level is
# for all factors together. A gene with more than this closure (a tenth of the variance of a fixed
# total) is no hub.
LEAST_WITNESSES <- 3
MOST_WITNESSES <- 10
HUB_LEVEL <- 0.05
MOST_HUB_CLOSURE <- 1 / 3

# A false hub brings many false edges, so the chance that a regulator leads counts this many times.
LEADER_CAUTION <- 2.5

# A gene follows a factor if it has this share of the best gene's evidence.
FOLLOWER_SHARE <- 1 / 5

# Where this share of all genes have several partners, a factor is left to a regulator that has this
# share of its best gene's evidence. It must move at most this share of the genes, unless the
# regulator has this many times more signal than noise.
WIRED_SHARE <- 1 / 10
NEAR_BEST <- 1 / 2
MODULE_SHARE <- 1 / 4
HUB_SIGNAL <- 9

# Any three genes fit one factor. Among at most this many genes, a few direct edges or one large
# part can move them all.
MOST_LOCAL_GENES <- 30
LEAST_FOLLOWERS <- 4

# A draw of the factors is exact for normal data only. Of the correlation that their error could
# make, this share may be left in curves.
DOUBT_SHARE <- 1 / 2

# ---- Order that the call did not mention

# Memory is looked for in this many genes, and a gene that sorts the samples in this many of them.
MEMORY_PROBES <- 200
SORTED_SAMPLES <- 100

# A gene sorts the samples if this share of its steps go one way, and it is not mostly tied.
SORTED_SHARE <- 0.99
LEAST_SORTED_STEPS <- 1 / 4
