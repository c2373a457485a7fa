// Weighs each row by how quiet it is across the genes: long steps, noisy series and bad arrays
// count less. Differences that chance can explain are shrunk away.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace copulanet {

// Rows that may share a level of noise.
struct RowGroups {
  std::vector<int> labels;  // from 0, and none is left out
  double chance;            // the most that chance gives a chi-squared with a term for each group
};

// The root of each row's weight. `residuals` is rows x genes, with 0 for a missing value.
Eigen::VectorXd row_scales(const Eigen::Ref<const Eigen::MatrixXd>& residuals,
                           const std::vector<RowGroups>& groupings);

}  // namespace copulanet
