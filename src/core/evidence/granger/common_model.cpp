#include "core/evidence/granger/common_model.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

namespace copulanet {

namespace {
// Small enough for the stack.
using LagMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMostLags, kMostLags>;
using LagVector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostLags, 1>;

// Products in single precision cannot resolve a smaller share of a term.
constexpr double kLeastNewInSingle = 1e-5;
}  // namespace

// The regression on the given regulators.
struct CommonModel::Base {
  const LagRegression& regression;
  std::vector<int> unused_rows;
  Eigen::MatrixXd products;  // a column a term: with the basis, then with the unit residual
};

CommonModel::CommonModel(const Frame& frame, std::vector<int> regulators, const ForEach& for_each)
    : frame_(frame),
      regulators_(std::move(regulators)),
      design_(frame.design(regulators_, for_each)),
      among_lags_(regulators_.size()) {
  for_each(regulators_.size(), [&](std::size_t k) {
    Eigen::MatrixXd lags(design_.columns().rows(), frame.lags);
    for (int i = 0; i < frame.lags; ++i)
      lags.col(i) = design_.columns().col(term(static_cast<Eigen::Index>(k), i)).cast<double>();
    among_lags_[k] = lags.transpose().lazyProduct(lags);
  });
}

CommonModel::Table CommonModel::effects(int target, const std::vector<int>& given) const {
  const auto n_regulators = static_cast<Eigen::Index>(regulators_.size());
  const Eigen::ArrayXXd none = Eigen::ArrayXXd::Constant(frame_.lags, n_regulators, NAN);
  Table table{none, none};
  const LagRegression fit(frame_, target, given);
  if (fit.df() <= frame_.lags || fit.unexplained() < kAliased) return table;
  const Eigen::MatrixXf products =
      design_.products(side_by_side(fit.own().basis_with(fit.basis()), fit.unit_residual()));
  const Base base{fit, fit.own().frame.unused_rows(), products.transpose().cast<double>()};
  for (Eigen::Index k = 0; k < n_regulators; ++k) {
    if (regulators_[k] == target) continue;
    const auto place = std::find(given.begin(), given.end(), regulators_[k]) - given.begin();
    if (place == static_cast<std::ptrdiff_t>(given.size())) {
      add(base, k, table);
    } else {
      for (int i = 0; i < frame_.lags; ++i) {
        const int held = fit.term(static_cast<int>(place), i + 1);
        table.estimates(i, k) = fit.coefficient(held);
        table.std_errors(i, k) = fit.std_error(held);
      }
    }
  }
  return table;
}

// By Frisch, Waugh and Lovell, the residual is regressed on what the base leaves of the lags.
void CommonModel::add(const Base& base, Eigen::Index regulator, Table& table) const {
  const int lags = frame_.lags;
  const Eigen::Index n_basis = base.products.rows() - 1;
  LagMatrix gram = among_lags_[regulator];
  LagVector with_residual(lags);
  for (int i = 0; i < lags; ++i) {
    const auto first = base.products.col(term(regulator, i));
    with_residual[i] = first[n_basis];
    for (int j = 0; j <= i; ++j) {
      gram(i, j) -= first.head(n_basis).dot(base.products.col(term(regulator, j)).head(n_basis)) +
                    design_.product_over(base.unused_rows, term(regulator, i), term(regulator, j));
    }
  }
  const Eigen::LLT<LagMatrix> factor(gram);
  if (factor.info() != Eigen::Success) return;
  if (factor.matrixLLT().diagonal().cwiseAbs2().minCoeff() < kLeastNewInSingle) return;
  const LagVector slopes = factor.solve(with_residual);
  const double noise =
      std::max(1 - slopes.dot(with_residual), kAliased) / (base.regression.df() - lags);
  for (int i = 0; i < lags; ++i) {
    const double units = base.regression.residual_length() / design_.length(term(regulator, i));
    table.estimates(i, regulator) = units * slopes[i];
    table.std_errors(i, regulator) =
        units * std::sqrt(noise * factor.solve(LagVector::Unit(lags, i))[i]);
  }
}

}  // namespace copulanet
