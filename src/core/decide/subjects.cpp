#include "core/decide/subjects.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/math/columns.h"

namespace copulanet {

namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

template <class Matrix>
auto view(Matrix& matrix) {
  using Value = std::remove_pointer_t<decltype(matrix.data())>;
  return MatrixView<Value>{matrix.data(), static_cast<std::size_t>(matrix.rows()),
                           static_cast<std::size_t>(matrix.cols())};
}

MatrixXd products(const PackedColumns<double>& a, Index n_columns, const MatrixXd& b) {
  MatrixXd out(n_columns, b.cols());
  a.crossprod(view(b), view(out));
  return out;
}

// The coefficients of the last `count` columns, given an orthonormal basis of all in their order.
VectorXd last_coefficients(const MatrixXd& columns, const MatrixXd& basis, const VectorXd& response,
                           Index count) {
  const MatrixXd triangle = basis.rightCols(count).transpose() * columns.rightCols(count);
  return triangle.triangularView<Eigen::Upper>().solve(basis.rightCols(count).transpose() *
                                                       response);
}

// Wald's test with the HC2 sandwich, so that groups need not vary alike. The sandwich is taken for
// a Wishart matrix of the same total variance, which makes the statistic Hotelling's (Tipton and
// Pustejovsky 2015). The last `count` columns of `basis` are tested.
void sandwich_test(const MatrixXd& basis, Index count, const VectorXd& response, TermTest& test) {
  const MatrixXd tested = basis.rightCols(count);
  const ArrayXd free = (1 - basis.rowwise().squaredNorm().array()).max(kAliased);
  const VectorXd variances = residual_of(response, basis).array().square() / free;
  const VectorXd effect = tested.transpose() * response;
  const MatrixXd sandwich = tested.transpose() * variances.asDiagonal() * tested;
  const auto size = static_cast<double>(count);
  const double spread = (tested.rowwise().squaredNorm().array().square() / free).sum();
  const double wishart_df = std::min(test.cochran_df, size * (size + 1) / (2 * spread));
  test.df = wishart_df - size + 1;
  if (test.df <= 0) return;
  test.statistic = effect.dot(sandwich.ldlt().solve(effect)) * test.df / (wishart_df * size);
}

}  // namespace

SubjectEffects::SubjectEffects(const ArrayXd& estimates, const ArrayXd& std_errors) {
  const auto known = estimates.isFinite() && std_errors.isFinite() && std_errors > 0;
  estimates_ = known.select(estimates, 0);
  precision_ = known.select(std_errors.square().inverse(), 0);
}

SubjectEffects::Weighted SubjectEffects::weighted(const MatrixXd& design) const {
  const VectorXd own_scale = precision_.sqrt();
  const MatrixXd basis = orthonormal_basis(own_scale.asDiagonal() * design);
  const double df = static_cast<double>((precision_ > 0).count() - basis.cols());
  const double cochran = residual_of(own_scale.array() * estimates_, basis).squaredNorm();
  const double slope = (precision_ * (1 - basis.rowwise().squaredNorm().array())).sum();
  const double between = df >= 1 ? std::max(0.0, (cochran - df) / slope) : 0;
  const VectorXd scale = (precision_ / (1 + between * precision_)).sqrt();
  return {scale, scale.array() * estimates_, between, cochran, df};
}

TermTest test_term(const SubjectEffects& effects, const SubjectModel& model) {
  const MatrixXd design = side_by_side(model.others, model.term);
  const SubjectEffects::Weighted weighted = effects.weighted(design);
  const MatrixXd columns = weighted.scale.asDiagonal() * design;
  const MatrixXd basis = orthonormal_basis(columns);
  const Index count = model.term.cols();
  const Index n_others = orthonormal_basis(columns.leftCols(model.others.cols())).cols();
  if (weighted.df < 1 || basis.cols() < n_others + count) return {};
  const VectorXd coefficients = last_coefficients(columns, basis, weighted.response, count);
  Index largest = 0;
  coefficients.cwiseAbs().maxCoeff(&largest);
  TermTest test;
  test.estimate = coefficients[largest];
  test.between_sd = std::sqrt(weighted.between);
  test.cochran = weighted.cochran;
  test.cochran_df = weighted.df;
  sandwich_test(basis, count, weighted.response, test);
  if (count == 1) test.std_error = std::abs(test.estimate) / std::sqrt(test.statistic);
  return test;
}

Relabellings::Relabellings(const MatrixXd& terms, Index n_columns)
    : n_columns_(n_columns), n_draws_(terms.cols() / n_columns), terms_(view(terms)) {
  MatrixXd squares(terms.rows(), n_draws_ * n_columns * (n_columns + 1) / 2);
  Index next = 0;
  for (Index i = 0; i < n_columns; ++i) {
    for (Index j = 0; j <= i; ++j, next += n_draws_) {
      squares.middleCols(next, n_draws_) =
          terms.middleCols(i * n_draws_, n_draws_)
              .cwiseProduct(terms.middleCols(j * n_draws_, n_draws_));
    }
  }
  squares_ = PackedColumns<double>(view(std::as_const(squares)));
}

// A Cholesky factorisation of the term's Gram matrix, free of the other columns, in which every
// entry is an array over the relabellings.
ArrayXd Relabellings::statistics(const SubjectEffects& effects, const MatrixXd& others) const {
  const SubjectEffects::Weighted weighted = effects.weighted(others);
  const MatrixXd basis = orthonormal_basis(weighted.scale.asDiagonal() * others);
  const VectorXd residual = residual_of(weighted.response, basis);
  const double df = weighted.df - static_cast<double>(n_columns_);
  ArrayXd explained = ArrayXd::Zero(n_draws_);
  if (df < 1 || residual.squaredNorm() == 0) return explained;
  const MatrixXd along = products(terms_, n_draws_ * n_columns_,
                                  weighted.scale.asDiagonal() * side_by_side(basis, residual));
  const MatrixXd squares =
      products(squares_, n_draws_ * n_columns_ * (n_columns_ + 1) / 2, weighted.scale.cwiseAbs2());
  const auto block = [&](const MatrixXd& all, Index k) {
    return all.middleRows(k * n_draws_, n_draws_).array();
  };
  std::vector<ArrayXd> factor, projection;  // the factor's lower triangle, row by row
  const auto at = [](Index i, Index j) { return i * (i + 1) / 2 + j; };
  for (Index i = 0; i < n_columns_; ++i) {
    ArrayXd with_residual = block(along, i).rightCols(1);
    for (Index j = 0; j <= i; ++j) {
      ArrayXd entry = block(squares, at(i, j));
      for (Index k = 0; k < basis.cols(); ++k)
        entry -= block(along, i).col(k) * block(along, j).col(k);
      for (Index k = 0; k < j; ++k) entry -= factor[at(i, k)] * factor[at(j, k)];
      if (j < i) {
        factor.emplace_back(entry / factor[at(j, j)]);
        with_residual -= factor.back() * projection[j];
      } else {
        const ArrayXd whole = block(squares, at(i, i));
        factor.emplace_back((entry > kAliased * whole).select(entry.sqrt(), INFINITY));
      }
    }
    projection.emplace_back(with_residual / factor.back());
    explained += projection.back().square();
  }
  const ArrayXd left = (residual.squaredNorm() - explained).max(kAliased * residual.squaredNorm());
  return explained / left * (df / static_cast<double>(n_columns_));
}

}  // namespace copulanet
