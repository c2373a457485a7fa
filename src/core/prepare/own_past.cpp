#include "core/prepare/own_past.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/math/arrays.h"
#include "core/prepare/constants.h"

namespace copulanet {

namespace {

// Calls visit(row, past, is_first), which may overwrite that row. Until a running mean has enough
// rows, it is the plain mean of those it has.
template <class Visit>
void for_each_past(const float* column, std::size_t n, const SerialOrder<float>& order,
                   Visit visit) {
  Eigen::Vector3f past = Eigen::Vector3f::Zero();
  float seen = 0;
  for (std::size_t row = 0; row < n; ++row) {
    const float value = column[row];
    visit(row, past, seen == 0);
    const float share = 1 / ++seen;
    past = {value, past[1] + std::max(share, kShortMeanShare) * (value - past[1]),
            past[2] + std::max(share, kLongMeanShare) * (value - past[2])};
    if (order.continues(row, 1)) continue;
    past.setZero();
    seen = 0;
  }
}

}  // namespace

OwnPast::OwnPast(const float* column, std::size_t n, const SerialOrder<float>& order) {
  Eigen::Matrix3d gram = Eigen::Matrix3d::Zero();
  Eigen::Vector3d sums = Eigen::Vector3d::Zero();
  double squares = 0;
  for_each_past(column, n, order, [&](std::size_t row, const Eigen::Vector3f& past, bool is_first) {
    if (is_first) return;
    const Eigen::Vector3d terms = past.cast<double>();
    gram.noalias() += terms * terms.transpose();
    sums += terms * column[row];
    squares += double{column[row]} * column[row];
  });
  if (squares == 0 || gram.trace() == 0) return;
  gram.diagonal().array() += kAliased * gram.trace();
  const Eigen::Vector3d slopes = gram.llt().solve(sums);
  slopes_ = slopes.cast<float>();
  first_scale_ = static_cast<float>(std::sqrt(std::max(0.0, 1 - slopes.dot(sums) / squares)));
}

void OwnPast::remove(float* column, std::size_t n, const SerialOrder<float>& order) const {
  for_each_past(column, n, order, [&](std::size_t row, const Eigen::Vector3f& past, bool is_first) {
    column[row] = is_first ? first_scale_ * column[row] : column[row] - slopes_.dot(past);
  });
}

}  // namespace copulanet
