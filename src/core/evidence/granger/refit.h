// A target's parents, chosen without shrinkage from a pool of regulators.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/evidence/granger/calibration.h"
#include "core/evidence/granger/frame.h"
#include "core/regression/stepwise.h"

namespace copulanet {

class Refit {
 public:
  // A lag of regulator r is chosen when its evidence exceeds penalties[r].
  Refit(const OwnModel& own, std::vector<int> pool, const Eigen::VectorXd& penalties);

  // The same pool, chosen from again.
  Refit under(const Eigen::VectorXd& penalties) const;

  const std::vector<int>& pool() const { return pool_; }
  std::vector<int> parents() const;

  // An orthonormal basis of the own past and the chosen terms.
  Eigen::MatrixXd basis() const { return model_.basis(columns_); }

  // The evidence for each lag of the target's own past.
  Eigen::VectorXd lag_evidence() const;

  struct Null {
    Eigen::VectorXd residual;
    Eigen::MatrixXd lags;  // the parent's, free of the model
    double df;
    PartialProducts products;
  };

  // The model chosen anew without `parent`, so that the parent has no say in what it is tested
  // against. `term_lengths` are the lengths of its lags in the units that `products` should have.
  Null without(int parent, const Eigen::VectorXd& term_lengths) const;

 private:
  int term(int place, int lag) const { return n_own_ + place * lags_ + lag - 1; }
  void select(const Eigen::VectorXd& penalties);

  std::vector<int> pool_;
  int lags_;
  int n_own_;
  Eigen::VectorXd lengths_;
  Eigen::MatrixXd columns_;
  Eigen::VectorXd penalties_;
  Stepwise model_;
};

}  // namespace copulanet
