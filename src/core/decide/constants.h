// The constants of the decide stage. R/decide-constants.R has those that R uses.
#pragma once

namespace copulanet {

// An edge votes for its regulator as a hub with its strength above what chance often gives, capped
// so that one target alone cannot make a hub. Every edge has a small base vote.
constexpr double kChanceStrength = 3;
constexpr double kMostStrength = 50;
constexpr double kBaseVote = 0.1;

// Votes are rounded to this many steps a unit, so that their sums are exact in any order.
constexpr double kVoteSteps = 64;

// The fewest targets that rate a regulator, and the fewest regulators that show a spread.
constexpr double kLeastRated = 3;

// Keeps the odds of a regulator with no votes above 0.
constexpr double kMostReliability = 0.999;

// ---- The score of independent samples. bench/ranking.R says which data set these.

// A regulator's own variance is 1, so this halves a lone one's coefficient, and lets near copies
// share an effect.
constexpr float kRidgePenalty = 1;

// With more regulators and more samples than this, the ridge regression would cost more than all
// the tests, and is left out.
constexpr int kMostRidgeRank = 2000;

// The principal components that are shrunk, and that say which genes are alike.
constexpr int kComponents = 32;

// A component is halved at this many times the largest variance that noise gives (Marchenko and
// Pastur 1967).
constexpr double kNoiseEdges = 3;

// However much commoner activation is, repression keeps this weight.
constexpr double kLeastNegativeWeight = 2.0 / 3;

// A target borrows evidence from this many others, and known edges from this many known targets.
constexpr unsigned kNeighbours = 5;
constexpr unsigned kKnownNeighbours = 30;

// Among fewer targets than this, the nearest are seldom alike, and weigh less in proportion.
constexpr float kAmpleTargets = 100;

// Without a list of regulators, scores rise with this power of their regulator's mean square, and
// fall with this power of their target's.
constexpr double kHubPower = 0.75;
constexpr double kCrowdingPower = 0.25;

// A curve counts for what it has above this squared deviate.
constexpr float kChanceCurve = 9;

// Normal noise has a breadth of sqrt(2 / pi) / 3^(1/4). A narrower regulator's scores are scaled
// by this power of the ratio.
constexpr double kNoiseBreadth = 0.606;
constexpr double kBreadthPower = 0.5;

// Two genes that rest on this many samples each keep half of their correlation.
constexpr double kHalfTrustedSupport = 20;

}  // namespace copulanet
