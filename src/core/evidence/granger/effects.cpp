#include "core/evidence/granger/effects.h"

#include <cmath>

#include "core/evidence/granger/target_model.h"

namespace copulanet {

Effects regress(const Frame& frame, const Calibration& calibration, int target,
                const std::vector<int>& regulators) {
  const OwnModel own(frame.without(rows_missing_parents(frame, regulators)), target);
  Eigen::VectorXd lengths;
  const Eigen::MatrixXd columns = own.unit_columns(regulators, lengths);
  const auto n_terms = static_cast<int>(columns.cols()) - 1;
  const Stepwise model(columns, n_terms, own.frame.df());
  Eigen::VectorXd residual = model.residual(columns, n_terms);
  Effects effects{{},
                  {},
                  model.df(),
                  static_cast<double>(own.frame.n_used()),
                  lengths[n_terms] * residual.cwiseQuotient(own.frame.scale)};
  const double noise = normalise(residual) / std::sqrt(model.df());
  const NullModel null =
      calibration.null_model(own.frame, residual, calibration.fitted_memory(model.basis(columns)),
                             model.df(), calibration.persistence(own.frame, own.response));
  for (auto term = static_cast<int>(own.past.cols()); term < n_terms; ++term) {
    // What the other terms leave of this one, over its squared length.
    Eigen::VectorXd alone = Eigen::VectorXd::Zero(columns.rows());
    for (int j = 0; j < n_terms; ++j) {
      if (model.has(j)) alone += model.inverse_gram(j, term) * columns.col(j);
    }
    const double plain_error = noise * normalise(alone);
    const double inflation = variance_inflation(null, calibration.profile(own.frame, alone)) *
                             noise_ratio(alone, residual, effects.n);
    const double units =
        model.has(term) && model.df() >= 1 ? lengths[n_terms] / lengths[term] : NAN;
    effects.estimates.push_back(units * model.coefficient(term, n_terms));
    effects.std_errors.push_back(units * plain_error * std::sqrt(inflation));
  }
  return effects;
}

}  // namespace copulanet
