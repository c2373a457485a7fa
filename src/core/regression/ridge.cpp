#include "core/regression/ridge.h"

#include <Eigen/Cholesky>
#include <utility>

#include "core/math/arrays.h"

namespace copulanet {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;

namespace {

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
  constexpr Index kSpan = 64;
  gram.diagonal().array() += penalty;
  const Eigen::LLT<MatrixXf> factor(gram);
  gram.setIdentity();
  for_each_span(gram.cols(), kSpan, for_each,
                [&](Index first, Index n) { factor.solveInPlace(gram.middleCols(first, n)); });
  return gram;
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
