#include "core/regression/ridge.h"

#include <Eigen/Cholesky>
#include <utility>

#include "core/math/arrays.h"

namespace copulanet {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;

namespace {

// Inverts the first half and then its Schur complement, so that nearly all the work is in products.
// NOLINTNEXTLINE(misc-no-recursion)
MatrixXf inverse_by_halves(const MatrixXf& matrix, const ForEach& for_each) {
  constexpr Index kMostWhole = 128;
  const Index n = matrix.cols();
  if (n <= kMostWhole) return matrix.llt().solve(MatrixXf::Identity(n, n));
  const auto products = [&](const MatrixXf& a, const MatrixXf& b) {
    return cross_products(ColumnSource::of(a), ColumnSource::of(b), for_each);
  };
  const Index half = n / 2;
  const Index rest = n - half;
  const MatrixXf across = matrix.topRightCorner(half, rest);
  const MatrixXf first = inverse_by_halves(matrix.topLeftCorner(half, half), for_each);
  const MatrixXf slopes = products(across, first);
  const MatrixXf second = inverse_by_halves(
      matrix.bottomRightCorner(rest, rest) - products(across, slopes.transpose()), for_each);
  const MatrixXf below = products(second, slopes);
  MatrixXf inverse(n, n);
  inverse << first + products(slopes, below), -below.transpose(), -below, second;
  return inverse;
}

struct RidgeFit {
  MatrixXf coefficients;
  ArrayXf variances;  // of each predictor's coefficients
  ArrayXf squares;    // of each predictor
};

// With W = (X'X + penalty I)^-1, the coefficients are W X'y and their variance W - penalty W^2.
RidgeFit by_predictors(const RidgeProblem& problem, const ForEach& for_each) {
  MatrixXf gram = own_products(problem.predictors, for_each);
  const ArrayXf squares = gram.diagonal();
  const MatrixXf inverse = ridge_inverse(std::move(gram), problem.penalty, for_each);
  return {cross_products(ColumnSource::of(inverse), ColumnSource::of(problem.products), for_each),
          inverse.diagonal() - problem.penalty * inverse.colwise().squaredNorm().transpose(),
          squares};
}

// The same from X W = (X X' + penalty I)^-1 X, when there are fewer samples than predictors.
RidgeFit by_samples(const RidgeProblem& problem, const ForEach& for_each) {
  const MatrixXf x = problem.predictors.whole(for_each);
  const MatrixXf transposed = x.transpose();
  const ColumnSource samples = ColumnSource::of(transposed);
  const MatrixXf inverse =
      ridge_inverse(own_products(samples, for_each), problem.penalty, for_each);
  const MatrixXf contrasts =
      cross_products(ColumnSource::of(inverse), ColumnSource::of(x), for_each);
  return {cross_products(ColumnSource::of(contrasts), problem.responses, for_each),
          contrasts.colwise().squaredNorm().transpose(), x.colwise().squaredNorm().transpose()};
}

}  // namespace

MatrixXf ridge_inverse(MatrixXf gram, float penalty, const ForEach& for_each) {
  gram.diagonal().array() += penalty;
  return inverse_by_halves(gram, for_each);
}

MatrixXf ridge_correlations(const RidgeProblem& problem, const ForEach& for_each) {
  const bool wide = problem.predictors.cols > problem.predictors.rows;
  RidgeFit fit = wide ? by_samples(problem, for_each) : by_predictors(problem, for_each);
  const ArrayXf scale = (fit.squares / fit.variances.max(static_cast<float>(kAliased))).sqrt();
  for_each_column(problem.responses.cols, for_each, [&](Index j) {
    auto column = fit.coefficients.col(j).array();
    if (const Index own = problem.own[j]; own != kNowhere) {
      // Leaving a response out of its own regression divides the rest by 1 less its coefficient.
      column /= 1 - column[own];
      column[own] = 0;
    }
    column *= scale;
  });
  return std::move(fit.coefficients);
}

}  // namespace copulanet
