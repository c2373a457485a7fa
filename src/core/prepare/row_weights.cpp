#include "core/prepare/row_weights.h"

#include <algorithm>
#include <cstdint>

#include "core/math/order.h"
#include "core/prepare/constants.h"

namespace copulanet {

using Eigen::ArrayXd;
using Eigen::Index;

namespace {

// Each row's group mean of `x`, which has mean 1 and the given precisions, shrunk towards 1.
ArrayXd shrunken_means(const ArrayXd& x, const ArrayXd& precision, const RowGroups& groups) {
  const std::vector<int>& labels = groups.labels;
  ArrayXd total = ArrayXd::Zero(*std::max_element(labels.begin(), labels.end()) + 1);
  ArrayXd offsets = total;
  for (Index i = 0; i < x.size(); ++i) {
    total[labels[i]] += precision[i];
    offsets[labels[i]] += precision[i] * (x[i] - 1);
  }
  offsets /= total;
  const double excess =
      std::max(0.0, (total * offsets.square()).sum() - groups.chance) / total.sum();
  offsets *= excess / (excess + total.inverse());
  return ArrayXd::NullaryExpr(x.size(), [&](Index i) { return 1 + offsets[labels[i]]; });
}

double median_of(const ArrayXd& x) {
  const std::vector<std::uint32_t> order = sorted_order(x.data(), x.size());
  return (x[order[(order.size() - 1) / 2]] + x[order[order.size() / 2]]) / 2;
}

}  // namespace

// Fourth roots of the squares follow what most genes do, not the few that respond to a regulator.
Eigen::VectorXd row_scales(const Eigen::Ref<const Eigen::MatrixXd>& residuals,
                           const std::vector<RowGroups>& groupings) {
  ArrayXd counts = ArrayXd::Zero(residuals.rows());
  ArrayXd roots = counts;
  ArrayXd sizes = counts;
  for (Index j = 0; j < residuals.cols(); ++j) {
    const auto size = residuals.col(j).array().abs();
    counts += (size > 0).cast<double>();
    roots += size.sqrt();
    sizes += size;
  }
  if (!(counts > 0).any()) return Eigen::VectorXd::Ones(counts.size());
  const ArrayXd typical = roots / counts.max(1);
  const ArrayXd noise = typical.square().square();
  const double spread = (counts > 0).select(sizes / typical.square(), 0).sum() / counts.sum() - 1;
  const ArrayXd precision = counts.max(1) / std::max(kNormalScatter, 4 * 4 * spread);
  ArrayXd variance = ArrayXd::Constant(noise.size(), noise.mean());
  for (const RowGroups& groups : groupings)
    variance *= shrunken_means(noise / variance, precision, groups);
  variance = variance.max(median_of(variance) / kMostRowWeight);
  return (variance.mean() / variance).sqrt();
}

}  // namespace copulanet
