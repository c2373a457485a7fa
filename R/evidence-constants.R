# The constants of the evidence stage that R uses. Each engine's constants.h has the rest.

# `lags = "auto"` tries as many lags as leave half of the transitions, and this many for each lag.
# It keeps the longest at which a term is significant at LAG_LEVEL over all terms.
ROWS_PER_LAG <- 10
LAG_LEVEL <- 0.01

# A pruned pair is judged mostly at the gene where it is best explained. The other gene has this
# say, down to a p-value of LEAST_OTHER_P, as conditioning on a common target can cancel an edge.
OTHER_END_SHARE <- 0.2
LEAST_OTHER_P <- 1e-6
