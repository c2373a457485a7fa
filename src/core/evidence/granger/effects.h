// The one regression behind every reported coefficient: a target on its own past and on every lag
// of the given regulators.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <vector>

#include "core/evidence/granger/calibration.h"
#include "core/evidence/granger/frame.h"
#include "core/regression/stepwise.h"

namespace copulanet {

// Its terms are the own past, then each regulator's lags in turn. Rows are weighted, and a row that
// is left out is 0 in every column.
class LagRegression {
 public:
  LagRegression(const Frame& frame, int target, const std::vector<int>& regulators);

  // On the rows of `own`, which regressions of one target may share.
  LagRegression(std::shared_ptr<const OwnModel> own, const std::vector<int>& regulators);

  const OwnModel& own() const { return *own_; }
  double df() const { return model_.df(); }
  int n_terms() const { return static_cast<int>(columns_.cols()) - 1; }

  // The term of the regulator at `place` (from 0) among `regulators`.
  int term(int place, int lag) const {
    return static_cast<int>(own_->past.cols()) + place * own_->frame.lags + lag - 1;
  }

  // NaN for a term that the others already hold. The error is that of plain least squares.
  double coefficient(int term) const { return units(term) * model_.coefficient(term, n_terms()); }
  double std_error(int term) const;

  // What the other terms leave of this one, scaled so that its product with the response is the
  // coefficient.
  Eigen::VectorXd loading(int term) const;

  const Eigen::VectorXd& unit_residual() const { return residual_; }
  double residual_length() const { return lengths_[n_terms()] * left_; }
  double unexplained() const { return left_ * left_; }  // share of the response's sum of squares
  Eigen::MatrixXd basis() const { return model_.basis(columns_); }

 private:
  double units(int term) const;

  std::shared_ptr<const OwnModel> own_;
  Eigen::VectorXd lengths_;
  Eigen::MatrixXd columns_;
  Stepwise model_;
  Eigen::VectorXd residual_;
  double left_;
};

struct Effects {
  // Each regulator's lags in turn; NaN for a term that the others already hold.
  std::vector<double> estimates, std_errors;
  double df;
  double n;
};

// Some regressions of one target, which share what does not depend on their regulators.
class TargetEffects {
 public:
  // `frame` and `calibration` must outlive this.
  TargetEffects(const Frame& frame, const Calibration& calibration, int target);

  // With `lags`, one for each regulator, the other lags get no standard error, which is most of the
  // cost.
  Effects regress(const std::vector<int>& regulators, const std::vector<int>& lags) const;

 private:
  Effects on_own_rows(const std::vector<int>& regulators, const std::vector<int>& lags) const;

  const Frame& frame_;
  const Calibration& calibration_;
  int target_;
  std::shared_ptr<const OwnModel> own_;
  ShortMemory own_memory_;
  double persistence_;
};

}  // namespace copulanet
