// Ridge regression of many responses on the same predictors.
#pragma once

#include <Eigen/Core>

#include "core/math/column_source.h"

namespace copulanet {

// Marks a response that is no predictor.
constexpr Eigen::Index kNowhere = -1;

// (gram + penalty I)^-1, for a penalty above 0.
Eigen::MatrixXf ridge_inverse(Eigen::MatrixXf gram, float penalty,
                              const ForEach& for_each = in_sequence);

struct RidgeProblem {
  const ColumnSource& predictors;
  const ColumnSource& responses;
  const Eigen::MatrixXf& products;  // predictors' responses
  const Positions& own;             // the predictor that each response is, or kNowhere
  float penalty;
};

// Predictors x responses: each coefficient over its standard error for noise of variance 1, times
// the predictor's length. That is the correlation of a unit response with the part of a unit
// predictor that the others leave to it. A response is never regressed on itself.
Eigen::MatrixXf ridge_correlations(const RidgeProblem& problem, const ForEach& for_each);

}  // namespace copulanet
