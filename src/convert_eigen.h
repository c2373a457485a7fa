// R matrices as Eigen sees them, and back.
#pragma once

#include <Rcpp.h>

#include <Eigen/Core>

namespace copulanet {

// `matrix` must outlive the map.
inline Eigen::Map<Eigen::MatrixXd> matrix_of(const Rcpp::NumericMatrix& matrix) {
  return {REAL(matrix), matrix.nrow(), matrix.ncol()};
}

template <class Matrix>
Rcpp::NumericMatrix as_r_matrix(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.data()};
}

template <class Vector>
Rcpp::NumericVector as_r_vector(const Vector& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

}  // namespace copulanet
