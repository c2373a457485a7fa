// R matrices as Eigen sees them, and back.
#pragma once

#include <Rcpp.h>

#include <Eigen/Core>
#include <algorithm>

#include "core/memory.h"

namespace copulanet {

// `matrix` must outlive the map.
inline Eigen::Map<Eigen::MatrixXd> matrix_of(const Rcpp::NumericMatrix& matrix) {
  return {REAL(matrix), matrix.nrow(), matrix.ncol()};
}

template <class Matrix>
Rcpp::NumericMatrix as_r_matrix(const Matrix& matrix) {
  Rcpp::NumericMatrix out =
      Rcpp::no_init(static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()));
  prefer_huge_pages(out.begin(), matrix.size());
  std::copy_n(matrix.data(), matrix.size(), out.begin());
  return out;
}

template <class Vector>
Rcpp::NumericVector as_r_vector(const Vector& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

}  // namespace copulanet
