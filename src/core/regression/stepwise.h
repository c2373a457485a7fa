// Least squares on a few terms, adding and dropping one at a time by the sweep operator.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace copulanet {

class Stepwise {
 public:
  // `columns` have length 1 or 0, and the last is the response. The first `n_forced` stay in every
  // model. `df` is that of the model with no term.
  Stepwise(const Eigen::MatrixXd& columns, int n_forced, double df);

  // Adds and drops until a term is in exactly when its evidence exceeds its penalty, within a
  // quarter of the degrees of freedom. `penalties` has one entry for each term that is not forced.
  void select(const Eigen::VectorXd& penalties);

  // Twice the log-likelihood ratio between the models with and without `term`.
  double evidence(int term) const;

  bool has(int term) const { return has_[term]; }
  double df() const { return df_; }

  // Of `term`, which is in the model, in the regression of `column`, which is not.
  double coefficient(int term, int column) const { return swept_(term, column); }

  // For the `columns` that it was made from: what the model leaves of one that it does not hold,
  // and an orthonormal basis of those that it does.
  Eigen::VectorXd residual(const Eigen::MatrixXd& columns, int column) const;
  Eigen::MatrixXd basis(const Eigen::MatrixXd& columns) const;

  // Entry (first, second) of the inverse Gram matrix of the terms in the model.
  double inverse_gram(int first, int second) const { return -swept_(first, second); }

  // The product of two columns that are not in the model, after regressing both on it.
  double partial_product(int first, int second) const { return swept_(first, second); }

 private:
  void toggle(int term);

  Eigen::MatrixXd swept_;
  std::vector<bool> has_;
  int n_forced_;
  int response_;
  double df_;
  double least_df_;
};

}  // namespace copulanet
