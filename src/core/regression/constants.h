// The limits and tuning of the elastic-net solver.
#pragma once

#include <cstddef>

namespace copulanet {

// The shared Gram matrix is at most 576 MB. Past 16 terms a row, fetching its entries misses the
// cache more than forming them costs.
constexpr double kMostGramTerms = 12000;
constexpr double kMostGramTermsPerRow = 16;

// A product from the packed kernel costs about an eighth of one formed alone, and a column of the
// Gram matrix about as much as 4 rows of the packed product.
constexpr double kPackedGain = 8;
constexpr std::ptrdiff_t kGramColumnCost = 4;

// The working set's own Gram matrix is at most 256 MB.
constexpr std::size_t kMostTerms = 8192;

// Terms join the working set this many steps before their gradient, if it stood still, would reach
// the penalty. A miss costs one more gradient; a needless term slows every later sweep.
constexpr float kLookAhead = 0.7F;

constexpr int kMostSweeps = 100000;

// Stepwise selection leaves this share of the degrees of freedom to estimate the noise.
constexpr double kFreeShare = 0.75;

}  // namespace copulanet
