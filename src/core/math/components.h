// The leading principal components of many columns, and which columns lie close in them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/math/column_source.h"

namespace copulanet {

struct Components {
  Eigen::MatrixXf loadings;   // a row for each component: its products with the columns
  Eigen::VectorXf variances;  // the rows' sums of squares
};

// By subspace iteration (Halko, Martinsson and Tropp 2011) from a fixed start. They are exact when
// `count` reaches the rank of `columns`; otherwise the weakest are rough.
Components leading_components(const ColumnSource& columns, Eigen::Index count,
                              const ForEach& for_each);

// `matrix` with each column that is not 0 scaled to length 1.
Eigen::MatrixXf unit_columns(Eigen::MatrixXf matrix);

// For each of the unit `columns`, the `count` others of `among` that lie closest to it or to its
// opposite, closest first.
std::vector<Positions> nearest_columns(const Eigen::MatrixXf& columns, const Positions& among,
                                       std::size_t count, const ForEach& for_each);

// The places of the `count` largest of value(0) .. value(n - 1) above 0, largest first. Of equal
// values the earlier wins.
template <class Value>
Positions largest(Eigen::Index n, std::size_t count, Value value) {
  Positions best;
  decltype(value(0)) least = 0;
  for (Eigen::Index i = 0; i < n && count > 0; ++i) {
    if (!(value(i) > least)) continue;
    const auto larger = [&](Eigen::Index a, Eigen::Index b) { return value(a) > value(b); };
    best.insert(std::upper_bound(best.begin(), best.end(), i, larger), i);
    if (best.size() > count) best.pop_back();
    if (best.size() == count) least = value(best.back());
  }
  return best;
}

}  // namespace copulanet
