// Serial correlation, and how much it inflates the variance of a correlation.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/math/arrays.h"
#include "core/prepare/constants.h"

namespace copulanet {

using ShortMemory = Eigen::Array<float, kShortLags, 1>;

// Bartlett's (1935) factor 1 + 2 sum_k r_a(k) r_b(k), for two columns' memories. Between them they
// carry the weight of each lag.
template <class A, class B>
double bartlett_factor(const Eigen::ArrayBase<A>& a, const Eigen::ArrayBase<B>& b) {
  const Eigen::Index n = std::min(a.size(), b.size());
  return 1 + (a.head(n) * b.head(n)).sum();
}

inline double bartlett_factor(const ShortMemory& a, const ShortMemory& b) {
  return 1 + (a * b).sum();
}

// For waves 1, 2, ...: the `power` of each and of its higher neighbour, over the mean power of
// `n_neighbours` waves beside them. The higher side counts, so that neither a drift nor the edge of
// a filter's band is a peak. The first two waves get 0.
Eigen::ArrayXd peak_heights(const Eigen::ArrayXd& power, Eigen::Index n_neighbours);

// Which rows follow each other in time. T is float or double, and columns have length 1.
template <class T>
class SerialOrder {
 public:
  // A run of equal `labels` is one series. With null, no row follows another.
  SerialOrder(const int* labels, std::size_t n_rows);

  // Whether `row` and the row `steps` after it lie in one series.
  bool continues(std::size_t row, int steps) const { return room_[row] >= static_cast<T>(steps); }

  // How many pairs of rows lie `steps` apart in one series, and a column's correlation over them.
  double n_pairs(std::size_t steps) const { return steps < pairs_.size() ? pairs_[steps] : 0; }
  double correlation(const T* column, std::size_t steps) const {
    if (n_pairs(steps) == 0) return 0;
    return lagged_dot(column, room_.data(), steps, room_.size()) * pairs_[0] / pairs_[steps];
  }

  // Signed, for a column that is nearly white, such as a residual: its products at each lag. One
  // of the two memories in Bartlett's factor must be multiplied by `short_weights()`.
  ShortMemory short_memory(const T* column) const;
  const ShortMemory& short_weights() const { return short_weights_; }

  // Weighted, and as long as the column's memory lasts. Signs are dropped, so that noise cannot
  // cancel true memory.
  Eigen::ArrayXf long_memory(const T* column) const;

 private:
  std::vector<T> room_;        // how many rows follow each in its series
  std::vector<double> pairs_;  // of rows 0, 1, ... steps apart
  ShortMemory short_weights_ = ShortMemory::Zero();
};

}  // namespace copulanet
