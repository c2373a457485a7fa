// Small dense helpers.
#pragma once

#include <Eigen/Core>

#include "core/math/arrays.h"

namespace copulanet {

// Scales `column` to length 1, unless it is zero, and returns the length it had.
inline double normalise(Eigen::Ref<Eigen::VectorXd> column) {
  const double length = column.norm();
  if (length > 0) column *= 1 / length;
  return length;
}

// `column` less its projection on the orthonormal `basis`.
inline Eigen::VectorXd residual_of(Eigen::VectorXd column,
                                   const Eigen::Ref<const Eigen::MatrixXd>& basis) {
  const auto n = static_cast<std::size_t>(column.size());
  for (Eigen::Index k = 0; k < basis.cols(); ++k)
    add_scaled(column.data(), -dot(basis.col(k).data(), column.data(), n), basis.col(k).data(), n);
  return column;
}

// An orthonormal basis of `columns`, in their order, without those that add nothing new.
inline Eigen::MatrixXd orthonormal_basis(const Eigen::MatrixXd& columns) {
  Eigen::MatrixXd basis(columns.rows(), columns.cols());
  Eigen::Index rank = 0;
  for (Eigen::Index j = 0; j < columns.cols(); ++j) {
    basis.col(rank) = residual_of(columns.col(j), basis.leftCols(rank));
    if (basis.col(rank).squaredNorm() > kAliased * columns.col(j).squaredNorm())
      normalise(basis.col(rank++));
  }
  return basis.leftCols(rank);
}

inline Eigen::MatrixXd side_by_side(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right) {
  Eigen::MatrixXd both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

}  // namespace copulanet
