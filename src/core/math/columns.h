// Small dense helpers.
#pragma once

#include <Eigen/Core>
#include <cmath>

#include "core/math/arrays.h"
#include "core/math/crossprod.h"
#include "core/tasks.h"

namespace copulanet {

inline double squared_length(const Eigen::Ref<const Eigen::VectorXd>& column) {
  return dot(column.data(), column.data(), static_cast<std::size_t>(column.size()));
}

// Scales `column` to length 1, unless it is zero, and returns the length it had.
inline double normalise(Eigen::Ref<Eigen::VectorXd> column) {
  const double length = std::sqrt(squared_length(column));
  if (length > 0) column *= 1 / length;
  return length;
}

// column += scale * other
inline void add_column(Eigen::Ref<Eigen::VectorXd> column, double scale,
                       const Eigen::Ref<const Eigen::VectorXd>& other) {
  add_scaled(column.data(), scale, other.data(), static_cast<std::size_t>(column.size()));
}

// Takes from `column` its projection on the orthonormal `basis`.
inline void remove_basis(Eigen::Ref<Eigen::VectorXd> column,
                         const Eigen::Ref<const Eigen::MatrixXd>& basis) {
  const auto n = static_cast<std::size_t>(column.size());
  for (Eigen::Index k = 0; k < basis.cols(); ++k)
    add_column(column, -dot(basis.col(k).data(), column.data(), n), basis.col(k));
}

inline Eigen::VectorXd residual_of(Eigen::VectorXd column,
                                   const Eigen::Ref<const Eigen::MatrixXd>& basis) {
  remove_basis(column, basis);
  return column;
}

// An orthonormal basis of `columns`, in their order, without those that add nothing new.
inline Eigen::MatrixXd orthonormal_basis(Eigen::MatrixXd columns) {
  Eigen::Index rank = 0;
  for (Eigen::Index j = 0; j < columns.cols(); ++j) {
    throw_if_cancelled();
    const double whole = squared_length(columns.col(j));
    remove_basis(columns.col(j), columns.leftCols(rank));
    const double squares = squared_length(columns.col(j));
    if (squares > kAliased * whole) columns.col(rank++) = columns.col(j) * (1 / std::sqrt(squares));
  }
  columns.conservativeResize(Eigen::NoChange, rank);
  return columns;
}

inline Eigen::MatrixXd gram_of(const Eigen::MatrixXd& columns) {
  const auto size = static_cast<std::size_t>(columns.cols());
  Eigen::MatrixXd products(size, size);
  gram({columns.data(), static_cast<std::size_t>(columns.rows()), size},
       {products.data(), size, size});
  return products;
}

inline Eigen::MatrixXd side_by_side(Eigen::MatrixXd left,
                                    const Eigen::Ref<const Eigen::MatrixXd>& right) {
  left.conservativeResize(Eigen::NoChange, left.cols() + right.cols());
  left.rightCols(right.cols()) = right;
  return left;
}

}  // namespace copulanet
