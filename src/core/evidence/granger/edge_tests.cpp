#include "core/evidence/granger/edge_tests.h"

#include <algorithm>

namespace copulanet {

EdgeTests::EdgeTests(const Frame& frame, const Design& design, int n_regulators, double rounding,
                     const ForEach& for_each)
    : design_(design),
      n_regulators_(n_regulators),
      lags_(frame.lags),
      rounding_(rounding),
      calibration_(frame),
      profiles_(n_regulators),
      among_lags_(lags_ * (lags_ + 1) / 2, n_regulators) {
  const Eigen::MatrixXf& columns = design.columns();
  for_each(n_regulators, [&](std::size_t index) {
    const auto regulator = static_cast<int>(index);
    profiles_[index] = calibration_.profile(frame, regulator);
    double* product = among_lags_.col(regulator).data();
    for (int i = 0; i < lags_; ++i) {
      for (int j = 0; j <= i; ++j) {
        *product++ = columns.col(term(regulator, i))
                         .cast<double>()
                         .dot(columns.col(term(regulator, j)).cast<double>());
      }
    }
  });
}

void EdgeTests::partial_products(const TargetModel& model, int regulator,
                                 PartialProducts& out) const {
  const Eigen::Index last = model.products.cols() - 1;
  const double* total = among_lags_.col(regulator).data();
  for (int i = 0; i < lags_; ++i) {
    const Eigen::Index first = term(regulator, i);
    out.with_residual[i] = model.products(first, last);
    for (int j = 0; j <= i; ++j) {
      const Eigen::Index second = term(regulator, j);
      double left = *total++;
      if (!model.unused_rows.empty())
        left -= design_.product_over(model.unused_rows, first, second);
      for (Eigen::Index k = 0; k < last; ++k)
        left -= model.products(first, k) * model.products(second, k);
      out.among_lags[i][j] = left;
    }
  }
}

template <class Column>
TestResult EdgeTests::test_one(int regulator, const Baseline& null, const PartialProducts& products,
                               const Column& column) const {
  TestResult result = calibration_.test(null.model, profiles_[regulator], products, 1);
  // The sandwich takes a pass over the rows and can only raise a p-value.
  if (result.p_value < kSandwichBelow) {
    const double ratio = noise_ratio(column(result.lag), null.residual, null.model.n_rows);
    if (ratio > 1) result = calibration_.test(null.model, profiles_[regulator], products, ratio);
  }
  const double units =
      null.residual_length / std::max(design_.length(term(regulator, result.lag - 1)), kAliased);
  result.slope *= units;
  result.std_error *= units;
  return result;
}

std::vector<TestResult> EdgeTests::run(const TargetModel& model,
                                       const Eigen::VectorXd& weights) const {
  const OwnModel& own = model.own;
  const ShortMemory fitted = calibration_.fitted_memory(model.basis);
  const double persistence = calibration_.persistence(own.frame, own.response);
  const auto model_of = [&](const Eigen::VectorXd& residual, double length, double df) {
    NullModel null = calibration_.null_model(own.frame, residual, fitted, df, persistence);
    if (length > 0)
      null.least_unexplained = std::min(1.0, rounding_ * (df - 1) / (length * length));
    return null;
  };
  std::vector<TestResult> results(n_regulators_);

  const NullModel shared = model_of(model.residual, model.residual_length, model.df);
  PartialProducts products;
  for (int regulator = 0; regulator < n_regulators_; ++regulator) {
    if (weights[regulator] == 0) continue;
    partial_products(model, regulator, products);
    const auto column = [&](int lag) {
      return residual_of(own.frame.column(regulator, lag), model.basis);
    };
    results[regulator] =
        test_one(regulator, {shared, model.residual, model.residual_length}, products, column);
  }
  Eigen::VectorXd term_lengths(lags_);
  for (const int parent : model.refit.parents()) {
    for (int k = 0; k < lags_; ++k) term_lengths[k] = design_.length(term(parent, k));
    Refit::Null null = model.refit.without(parent, term_lengths);
    const double length = normalise(null.residual);
    const auto column = [&](int lag) { return null.lags.col(lag - 1); };
    results[parent] =
        test_one(parent, {model_of(null.residual, length, null.df), null.residual, length},
                 null.products, column);
  }
  return results;
}

}  // namespace copulanet
