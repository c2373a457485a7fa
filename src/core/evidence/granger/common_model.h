// Every regulator's effect on a target in one regression that is given, not chosen, so that the
// effects of different subjects mean the same.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/evidence/granger/effects.h"
#include "core/tasks.h"

namespace copulanet {

class CommonModel {
 public:
  // `frame` must outlive it.
  CommonModel(const Frame& frame, std::vector<int> regulators, const ForEach& for_each);

  // Lags x regulators. Each regulator is fitted with the target's own past and the regulators
  // `given` (as genes), as a Regression would. NaN where there is none.
  struct Table {
    Eigen::ArrayXXd estimates, std_errors;
  };
  Table effects(int target, const std::vector<int>& given) const;

 private:
  struct Base;
  void add(const Base& base, Eigen::Index regulator, Table& table) const;
  Eigen::Index term(Eigen::Index regulator, int lag_index) const {
    return lag_index * static_cast<Eigen::Index>(regulators_.size()) + regulator;
  }

  const Frame& frame_;
  std::vector<int> regulators_;
  Design design_;
  std::vector<Eigen::MatrixXd> among_lags_;  // each regulator's Gram matrix
};

}  // namespace copulanet
