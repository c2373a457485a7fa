// From partial correlations to p-values that hold far into the tail. Least squares assumes
// independent normal errors; serial correlation and rare spikes both make chance look like signal.
#pragma once

#include <Eigen/Core>
#include <array>
#include <memory>
#include <vector>

#include "core/evidence/granger/constants.h"
#include "core/evidence/granger/frame.h"
#include "core/prepare/serial.h"

namespace copulanet {

struct Shape {
  float skewness;
  float excess_kurtosis;
};

// What the test needs to know of the regression that lacks the regulator.
struct NullModel {
  double df;
  double n_rows;
  Shape shape;
  ShortMemory residual_memory;
  ShortMemory fitted_memory;
  double chance_excess;
  double persistence;  // of the target
  double most_shared;
  double unit_root_scale;
  double least_unexplained = 0;  // the share of the residual that no regulator can truly explain
};

// A regulator's lags and the response, all free of the null model's terms: lower triangle of the
// lags' cross products, and their products with the residual scaled to length 1.
struct PartialProducts {
  std::array<std::array<double, kMostLags>, kMostLags> among_lags;
  std::array<double, kMostLags> with_residual;
};

struct RegulatorProfile {
  ShortMemory memory;
  double persistence;
  std::vector<Shape> shapes;  // one a lag
};

struct TestResult {
  double p_value = 1;
  double z_squared = 0;  // of the strongest lag
  int lag = 1;
  double slope = 0;  // of that lag given the others, on the scale of the products
  double std_error = 0;
  double explained = 0;  // share of the residual
  bool positive = true;  // the slope of that lag alone
  double p_lead = 0;     // see SameTimeCheck
};

// How much noisier the target is where the regulator is large than elsewhere, beyond chance: the
// sandwich variance over the plain one. Both vectors are free of the null model's terms.
double noise_ratio(const Eigen::VectorXd& regulator, const Eigen::VectorXd& residual,
                   double n_rows);

// The variance of a cross-correlation over what least squares assumes.
double variance_inflation(const NullModel& null, const RegulatorProfile& regulator);

// Of the residual, what one lag or all lags together must explain for a p-value to be that small.
struct LeastShares {
  float one_lag;
  float all_lags;
};

class Calibration {
 public:
  explicit Calibration(const Frame& frame);

  // The summed memory of the orthonormal `basis`; and with that of the nuisance.
  ShortMemory summed_memory(const Eigen::Ref<const Eigen::MatrixXd>& basis) const;
  ShortMemory fitted_memory(const Eigen::MatrixXd& basis) const {
    return nuisance_memory_ + summed_memory(basis);
  }

  // The correlation of a column with its last value, whatever the weights of the rows.
  double persistence(const Frame& frame, const Eigen::VectorXd& column) const;

  // Of a regulator, from its `lags` of length 1.
  RegulatorProfile profile_of_lags(const Frame& frame, const Eigen::MatrixXd& lags) const;

  // Of one column of length 1, without its shape.
  RegulatorProfile profile(const Frame& frame, const Eigen::VectorXd& column) const {
    return {order_.short_memory(column.data()), persistence(frame, column), {}};
  }

  // `fitted` comes from fitted_memory().
  NullModel null_model(const Frame& frame, const Eigen::VectorXd& residual,
                       const ShortMemory& fitted, double df, double persistence) const;

  LeastShares least_shares(double p_value, double df) const;

  // `noise_ratio` is at least 1: see noise_ratio().
  TestResult test(const NullModel& null, const RegulatorProfile& regulator,
                  const PartialProducts& products, double noise_ratio) const;

 private:
  // What undoes the weights of the rows, in a row's product with the next and in its square.
  struct StepWeights {
    Eigen::ArrayXd across, within;
  };
  StepWeights step_weights(const Frame& frame) const;

  int lags_;
  SerialOrder<double> order_;
  ShortMemory nuisance_memory_ = ShortMemory::Zero();
  double lag_share_;
  std::shared_ptr<const Nuisance<double>> all_rows_;  // tells the frame that `steps_` belong to
  StepWeights steps_;
};

}  // namespace copulanet
