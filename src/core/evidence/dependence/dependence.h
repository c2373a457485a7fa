// The test of whether two genes depend on each other, in any shape.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/decide/shortlist.h"
#include "core/evidence/dependence/features.h"

namespace copulanet::cdd {

// The product of two genes' values is a correlation that they may show though they are independent.
struct Slack {
  double closure = 0;  // from a fixed total: a falling line, or a curve
  double pull = 0;     // the part of that line that is measured, and so is added back
  double doubt = 0;    // from the error of hidden factors: a curve
};

// A gene with what the test needs of each of its features.
struct TestedGene {
  TestedGene() = default;
  TestedGene(const Expression& expression, std::size_t gene, const Samples& samples, Slack slack);

  ScoredGene scores;
  std::array<std::vector<float>, kFeatures> variance;
  std::array<Eigen::ArrayXf, kFeatures> memory;
  Eigen::ArrayXf whole_memory;  // of the normal score with its own past left in
  Slack slack;
};

// A gene whose features are at hand.
struct GeneInTable {
  const TestedGene& gene;
  const FeatureTable& table;
  std::size_t slot;
};

// Of b -> a. The estimate is the correlation of the normal scores.
struct Dependence : Evidence {
  float serial = 1;  // the number of samples over the effective number
  // The pair of features that shows it best: their correlation, and by how much its variance
  // exceeds that of independent, light-tailed samples.
  float best_correlation = 0;
  float best_inflation = 1;
  std::uint8_t feature_a = 0;
  std::uint8_t feature_b = 0;
};

// `products` holds a's features in rows times b's in columns. P-values above `exact_below` skip a
// pass over the samples that could only raise them.
Dependence test_dependence(const GeneInTable& a, const GeneInTable& b,
                           MatrixView<const float> products, const Samples& samples,
                           double exact_below);

// Turns a product of unit features into a correlation over the samples that both genes have.
double overlap_scale(const ScoredGene& a, const ScoredGene& b);

// The squared normal deviate of a correlation with `df` residual degrees of freedom.
double squared_deviate(double correlation, double df);

struct Correlation {
  double estimate;
  double std_error;
  double df;
};

// The correlation of normal scores on Fisher's z scale; NaN if there are too few samples.
Correlation fisher_correlation(const TestedGene& a, const TestedGene& b, const Samples& samples);

}  // namespace copulanet::cdd
