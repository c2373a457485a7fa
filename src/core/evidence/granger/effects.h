// The one regression behind every reported coefficient: a target on its own past and on every lag
// of the given regulators.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/evidence/granger/calibration.h"

namespace copulanet {

struct Effects {
  // Each regulator's lags in turn; NaN for a term that the others already hold.
  std::vector<double> estimates, std_errors;
  double df;
  double n;
  Eigen::VectorXd residual;  // unweighted, and not finite in a row that was left out
};

Effects regress(const Frame& frame, const Calibration& calibration, int target,
                const std::vector<int>& regulators);

}  // namespace copulanet
