// The constants of the test of dependence, and of pruning.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace copulanet::cdd {

// The normal score, then the Legendre polynomials of degree 2 to 4 in the rank.
constexpr std::size_t kFeatures = 4;

// A feature's sum of squares is taken as at least this, so that rounding error is no feature.
constexpr float kLeastSquares = 1e-3F;

// A gene has many ties if more than this share of the pairs of samples in a batch are tied.
constexpr double kMostTiedPairs = 0.01;

// A product of two features, and its share of the error rate in Bonferroni's bound. Most
// dependence is monotone, and most of the rest has one bend.
struct Term {
  std::uint8_t a;
  std::uint8_t b;
  double share;
};

constexpr std::array<Term, 8> kTerms{{{0, 0, 0.7},
                                      {1, 0, 0.07},
                                      {0, 1, 0.07},
                                      {2, 0, 0.03},
                                      {0, 2, 0.03},
                                      {3, 0, 0.03},
                                      {0, 3, 0.03},
                                      {1, 1, 0.04}}};

// Below this squared deviate, a curved term has a bound of more than 1.
constexpr double kLeastCurve = 3;

// Among terms with a bound below this, the best is the one with the largest correlation.
constexpr double kBeyondDoubt = 1e-6;

// A curve must beat the line by more than rounding: in an exact copy both correlate fully.
constexpr double kCurveHandicap = 1e-4;

// P-values above this, or above the false discovery rate if that is larger, skip a pass over the
// samples that could only raise them.
constexpr double kExactBelow = 0.1;

// The products of two normal features have at most 3 times the sum of squares that independence
// gives. Student's t is trusted up to there, and not at all from kUntrustedExcess.
constexpr double kNormalExcess = 3;
constexpr double kUntrustedExcess = 5;

// ---- Pruning

// A target is regressed on up to this many regulators, and on one for this many samples.
constexpr std::size_t kMaxGiven = 12;
constexpr std::size_t kSamplesPerGiven = 25;

// A few features cannot remove all of a gene's effect: this share of a correlation may stay.
constexpr double kLeftOver = 0.025;

// A feature with less variance left than this is fully explained.
constexpr double kLeastVariance = 1e-4;

}  // namespace copulanet::cdd
