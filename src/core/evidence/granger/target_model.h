// The regression that a target's regulators are tested against.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "core/evidence/granger/refit.h"
#include "core/evidence/granger/target_paths.h"

namespace copulanet {

// A target on its own past and its parents, with the products of every term of the design.
struct TargetModel {
  TargetModel(const Design& design, OwnModel own_model, Refit parents);

  OwnModel own;
  Refit refit;
  Eigen::MatrixXd basis;
  Eigen::VectorXd residual;  // length 1
  double residual_length;
  double df;
  std::vector<int> unused_rows;
  Eigen::MatrixXf products;  // of each term with what it must be freed of, then with `residual`
};

// Rows that miss a parent cannot be adjusted for it. They go, unless they are most of the data.
std::vector<int> rows_missing_parents(const Frame& frame, const std::vector<int>& parents);

class TargetModels {
 public:
  TargetModels(const Problem& problem, const Selection& selection, const Threads& threads);

  const Design& design() const { return design_; }

  // Hands each target's number and model to `use`, on any thread. It skips a target that has too
  // little left beyond its own past.
  void fit(const std::function<void(std::size_t, const TargetModel&)>& use) const;

  // The parents, or those that the extended BIC keeps.
  std::vector<int> chosen(const Target& target, const TargetModel& model) const;

 private:
  std::vector<std::vector<int>> screen(const std::vector<OwnModel>& owns, std::size_t first) const;
  TargetModel conditional(OwnModel own, const Target& target, std::vector<int> pool) const;
  TargetModel pairwise(const OwnModel& own) const;
  std::vector<int> entering(const TargetModel& model, const Eigen::VectorXd& penalties) const;

  const Problem& problem_;
  const Selection& selection_;
  const Threads& threads_;
  SerialOrder<double> order_;
  Design design_;
};

}  // namespace copulanet
