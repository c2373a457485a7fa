// The constants of the prepare stage. R/prepare-constants.R has those that R uses.
#pragma once

namespace copulanet {

// A spread below this share of a gene's size is rounding error.
constexpr double kLeastSpread = 1e-13;

// Short memory is followed over this many lags, and over at most a third of the rows. The weights
// are flat over the first half of them, so that the lags that matter most are not shrunk.
constexpr int kShortLags = 16;
constexpr double kRowsPerShortLag = 3;

// Long memory changes slowly, so after every this many lags the grid of lags widens.
constexpr unsigned kLagsPerWidening = 16;

// Long memory ends once the autocorrelation has changed sign this often without reaching this
// squared z. Beyond that it is noise, which would add up.
constexpr int kMostCrossings = 2;
constexpr double kClearMemory = 9;

// A gene's curve in its own index has one degree for every this much of the cube root of its
// samples, up to a limit. A test's bias is the product of two genes' misfits, so few are enough.
constexpr double kRootRowsPerDegree = 1.6;
constexpr int kMostCurveDegree = 6;

// A batch with fewer samples than this would have nothing left beside a line of its own.
constexpr unsigned kLeastOwnCurve = 3;

// An index of variance 1 is squashed by x / sqrt(x^2 + this), which is nearly straight up to 2.
constexpr float kSquashSquared = 9;

// The terms and the curves are nearly at right angles, so that fitting them in turn ends quickly.
constexpr int kBackfitRounds = 2;

// Balanced factors are centred in one round, and most others in a few.
constexpr int kMostCentringRounds = 50;

// The running means of a column's past reach back about 8 and 64 rows.
constexpr float kShortMeanShare = 1.0F / 8;
constexpr float kLongMeanShare = 1.0F / 64;

// Row weights: the relative variance of one gene's measure of a row's noise under normal errors,
// and the most that a row counts over the median. That cap keeps an interpolated sample, which
// looks noiseless, from counting extra.
constexpr double kNormalScatter = 3;
constexpr double kMostRowWeight = 2;

// A term varies within groups if it keeps this share of its squares there.
constexpr double kLeastWithinShare = 3e-20;

// Steps of the power method for a regulon's first component. Each multiplies its lead over the
// second by the ratio of their variances, so only a regulon with no clear one stays near its mean.
constexpr int kPowerSteps = 5;

// The last member of a regulon starts with this much more weight than the first.
constexpr double kStartTilt = 0.25;

// A transcript orients an activity when their correlation has this normal deviate.
constexpr double kClearTranscript = 3;

// ---- Hidden factors

// A factor's eigenvalue passes the 99% point of the Tracy-Widom law. Among few genes it need only
// pass the 95% point, and the first the 80% point: a weak factor already fakes edges there, and
// find_wiring() has yet to judge it.
constexpr double kEdgeQuantile = 2;
constexpr double kFewGenesQuantile = 1;
constexpr double kFirstOfFewQuantile = 0;

// Factors are counted this often, among this many eigenvalues more than are expected to pass.
constexpr int kFactorCounts = 3;
constexpr int kSpareVectors = 6;

// The median of a squared normal number.
constexpr double kMedianSquare = 0.4549;

// A fit ends when no gene's noise changes by this share of itself, or of a small noise; or after
// this many steps.
constexpr double kNoiseTolerance = 0.005;
constexpr double kSmallNoise = 0.1;
constexpr int kMostFactorSteps = 40;

// A link's squared z is this many times the largest of chance: a weaker one may be a factor that
// was missed. Its fit ends at a change this small.
constexpr double kLinkPrice = 2;
constexpr double kLinkTolerance = 0.002;

// The rotation: its sweeps over all pairs of factors, and the squared loading that counts as small
// in the first sparse sweep and shrinks in each one.
constexpr int kQuartimaxSweeps = 4;
constexpr int kSparseSweeps = 12;
constexpr double kFirstSmall = 0.05;
constexpr double kSmallDecay = 0.6;

// No gene is taken for free of noise, or for the whole of a factor.
constexpr double kLeastNoise = 0.002;
constexpr double kLeastNoiseKept = 0.25;
constexpr double kMostOwnWeight = 0.95;

// Direct edges cannot stand in for a factor that moves more genes than this. Otherwise its best
// genes are fitted on up to as many neighbours as pruning allows, whose squared z must pass the
// largest that chance gives by a margin.
constexpr double kMostLocalGenes = 30;
constexpr unsigned kMostFollowers = 10;
constexpr int kMostNeighbours = 12;
constexpr double kNeighbourMargin = 2;

// Any three genes fit one factor, so a hidden one has four followers. It saves them this much
// deviance on average, and no one gene counts for more than the limit.
constexpr unsigned kLeastFollowers = 4;
constexpr double kLeastSaving = 1;
constexpr double kMostSaving = 15;

// Among few genes, factors and links fit if their deviance is within this many standard deviations
// of what chance gives. If not, there is a network, and a large factor must save this much.
constexpr double kMostMisfit = 2.5;
constexpr double kLeastSavingInNetwork = 5;

// A factor is faint if its strongest pair stays within this margin of a link's price. A follower
// then needs this share of the usual evidence.
constexpr double kFaintMargin = 9;
constexpr double kFaintFollowerShare = 0.5;

// A partner passes the largest squared z of chance by this margin, which one gene in 100 does.
constexpr double kPartnerMargin = 6;

}  // namespace copulanet
