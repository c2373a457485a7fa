// Replaces the samples of a regression by a few weighted nodes.
//
// The log-likelihood is a sum of smooth functions of u, some of them times the response's score.
// Gauss quadrature for the distribution of the observed u gives the first kind to degree 2K - 1
// with K nodes, and interpolation on those nodes the second. Its weights are positive however many
// samples are tied.
#pragma once

#include <cstddef>
#include <vector>

#include "core/evidence/direction/kernels.h"
#include "core/evidence/direction/pair_ranks.h"

namespace copulanet::cdd {

struct Nodes {
  std::size_t count = 0;
  std::vector<double> basis;  // padded columns: 1, u, and orthonormal polynomials from degree 2
  std::vector<double> weight;
  std::vector<double> total;
};

class Quadrature {
 public:
  // `totals` is the response's score, summed by level of `predictor`, which must outlive this. The
  // degree falls short of `max_degree` if u has too few values.
  Quadrature(const Margin& predictor, std::vector<double> totals, std::size_t max_degree);

  // One node for each level.
  const Nodes& exact() const { return exact_; }

  // At most `count` nodes.
  Nodes gauss(std::size_t count);

  // The least-squares fit of the score, and the sum of squares that it explains.
  std::vector<double> least_squares() const;
  double explained() const;

 private:
  bool add_polynomial();
  std::size_t n_columns() const { return exact_.basis.size() / exact_.weight.size(); }

  const Margin& predictor_;
  double n_;
  Nodes exact_;
  // The polynomials obey norm[j + 1] p[j + 1] = (u - centre[j]) p[j] - norm[j] p[j - 1].
  std::vector<double> centres_;
  std::vector<double> norms_;
  std::vector<double> moments_;  // the sums of total p[j]
  // The last two at each level, times their norms.
  std::vector<double> current_;
  std::vector<double> previous_;
};

}  // namespace copulanet::cdd
