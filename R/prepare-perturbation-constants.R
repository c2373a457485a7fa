# The constants of the prepare stage for perturbations, and for the plans of infer_network().

# Fewer controls than LEAST_CONTROLS are no baseline if there are LEAST_PANEL
# perturbed genes, whose median is a better one. Ranks lose little from RANKED_GROUP samples a gene.
LEAST_CONTROLS <- 2
LEAST_PANEL <- 8
RANKED_GROUP <- 15

# Terms for the curves of covariates, each of which costs a pass over every value.
MAX_EFFECT_TERMS <- 16

# A ridge of this share of each term's length shows which effects the design cannot tell apart.
ALIASING_RIDGE <- 1e-10

# Small groups hold several dense copies of their values.
BYTES_PER_VALUE <- 80

# Values with zeros are logged after adding this quantile of the positive ones.
LOG_OFFSET <- 0.05

# The fewest genes that show how variances spread, that show a sample's own level or noise, and that
# show how variance changes with level.
LEAST_GENES_POOLED <- 5
LEAST_GENES_FOR_LEVELS <- 20
LEAST_GENES_FOR_TREND <- 200

# Floors that keep the log of a variance finite: absolute, and as a share of the median gene's.
LEAST_VARIANCE <- 1e-20
LEAST_VARIANCE_SHARE <- 1e-5

# A panel's bulk lies within OUTLIER_SPREADS standard deviations, as 99.95% of normal noise does.
# Robust fits settle in PANEL_ROUNDS, and the shape of the bulk is read from TAIL_QUANTILES.
OUTLIER_SPREADS <- 3.5
PANEL_ROUNDS <- 4
TAIL_QUANTILES <- 1000

# A tail is taken to be this much heavier than its middle says. Scaling each gene by its own bulk
# makes t(3) noise look like t(3.7).
TAIL_MARGIN <- 1.4

# Two standard errors of a median absolute deviation, times the root of the number of genes.
LOUDNESS_MARGIN <- 2.33

# A depth that follows the analysed genes' total this closely is that total. It is corrected from
# the DEPTH_GENES most abundant.
OWN_TOTAL_CORRELATION <- 0.99
DEPTH_GENES <- 300

# An effect within UNMOVED_Z standard errors is taken for none. One beyond CLEAR_EFFECT_Z is rare
# enough by chance for two guides to agree on it in no gene of a genome.
UNMOVED_Z <- 2
CLEAR_EFFECT_Z <- 4

# A guide has failed if it clearly has less than this share of the others' effect.
WORKING_GUIDE_SHARE <- 1 / 3

# infer_network() takes lags from LEAST_STEPS steps in time, and measures dependence within groups
# of LEAST_ALIKE samples.
LEAST_STEPS <- 12
LEAST_ALIKE <- 3

# Same-time tests are adjusted for this many harmonics of a season. Their splines do the rest.
SAME_TIME_HARMONICS <- 2
