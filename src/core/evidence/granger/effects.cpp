#include "core/evidence/granger/effects.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/evidence/granger/target_model.h"

namespace copulanet {

LagRegression::LagRegression(const Frame& frame, int target, const std::vector<int>& regulators)
    : LagRegression(std::make_shared<OwnModel>(
                        frame.without(rows_missing_parents(frame, regulators)), target),
                    regulators) {}

LagRegression::LagRegression(std::shared_ptr<const OwnModel> own,
                             const std::vector<int>& regulators)
    : own_(std::move(own)),
      columns_(own_->unit_columns(regulators, lengths_)),
      model_(columns_, n_terms(), own_->frame.df()),
      residual_(model_.residual(columns_, n_terms())),
      left_(normalise(residual_)) {}

double LagRegression::units(int term) const {
  return model_.has(term) && df() >= 1 ? lengths_[n_terms()] / lengths_[term] : NAN;
}

double LagRegression::std_error(int term) const {
  return units(term) * left_ * std::sqrt(model_.inverse_gram(term, term) / df());
}

Eigen::VectorXd LagRegression::loading(int term) const {
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(columns_.rows());
  for (int j = 0; j < n_terms() && model_.has(term); ++j) {
    if (!model_.has(j)) continue;
    add_scaled(sum.data(), model_.inverse_gram(j, term) / lengths_[term], columns_.col(j).data(),
               static_cast<std::size_t>(sum.size()));
  }
  return sum;
}

TargetEffects::TargetEffects(const Frame& frame, const Calibration& calibration, int target)
    : frame_(frame),
      calibration_(calibration),
      target_(target),
      own_(std::make_shared<OwnModel>(frame, target)),
      own_memory_(calibration.fitted_memory(own_->basis)),
      persistence_(calibration.persistence(own_->frame, own_->response)) {}

Effects TargetEffects::regress(const std::vector<int>& regulators,
                               const std::vector<int>& lags) const {
  const std::vector<int> missing = rows_missing_parents(frame_, regulators);
  if (missing.empty()) return on_own_rows(regulators, lags);
  return TargetEffects(frame_.without(missing), calibration_, target_)
      .on_own_rows(regulators, lags);
}

Effects TargetEffects::on_own_rows(const std::vector<int>& regulators,
                                   const std::vector<int>& lags) const {
  const LagRegression fit(own_, regulators);
  const Frame& rows = fit.own().frame;
  const Eigen::VectorXd& residual = fit.unit_residual();
  Effects effects{{}, {}, fit.df(), static_cast<double>(rows.n_used())};
  const Eigen::MatrixXd basis = fit.basis();
  const Eigen::Index n_added = std::max<Eigen::Index>(0, basis.cols() - own_->basis.cols());
  const NullModel null = calibration_.null_model(
      rows, residual, own_memory_ + calibration_.summed_memory(basis.rightCols(n_added)), fit.df(),
      persistence_);
  for (int term = fit.term(0, 1); term < fit.n_terms(); ++term) {
    effects.estimates.push_back(fit.coefficient(term));
    effects.std_errors.push_back(NAN);
    const int place = (term - fit.term(0, 1)) / rows.lags;
    if (!lags.empty() && term != fit.term(place, lags[place])) continue;
    Eigen::VectorXd alone = fit.loading(term);
    normalise(alone);
    const double inflation = variance_inflation(null, calibration_.profile(rows, alone)) *
                             noise_ratio(alone, residual, effects.n);
    effects.std_errors.back() = fit.std_error(term) * std::sqrt(inflation);
  }
  return effects;
}

}  // namespace copulanet
