#include "core/evidence/granger/refit.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace copulanet {

Refit::Refit(const OwnModel& own, std::vector<int> pool, const Eigen::VectorXd& penalties)
    : pool_(std::move(pool)),
      lags_(own.frame.lags),
      n_own_(static_cast<int>(own.past.cols())),
      columns_(own.unit_columns(pool_, lengths_)),
      penalties_(columns_.cols() - 1 - n_own_),
      model_(columns_, n_own_, own.frame.df()) {
  select(penalties);
}

void Refit::select(const Eigen::VectorXd& penalties) {
  for (Eigen::Index k = 0; k < penalties_.size(); ++k) penalties_[k] = penalties[pool_[k / lags_]];
  model_.select(penalties_);
}

Refit Refit::under(const Eigen::VectorXd& penalties) const {
  Refit other = *this;
  other.select(penalties);
  return other;
}

std::vector<int> Refit::parents() const {
  std::vector<int> parents;
  for (int place = 0; place < static_cast<int>(pool_.size()); ++place) {
    bool chosen = false;
    for (int lag = 1; lag <= lags_; ++lag) chosen = chosen || model_.has(term(place, lag));
    if (chosen) parents.push_back(pool_[place]);
  }
  return parents;
}

Eigen::VectorXd Refit::lag_evidence() const {
  Eigen::VectorXd evidence = Eigen::VectorXd::Zero(lags_);
  for (int k = 0; k < lags_; ++k) {
    if (model_.has(k)) evidence[k] = model_.evidence(k);
  }
  return evidence;
}

Refit::Null Refit::without(int parent, const Eigen::VectorXd& term_lengths) const {
  const int first =
      term(static_cast<int>(std::find(pool_.begin(), pool_.end(), parent) - pool_.begin()), 1);
  Eigen::VectorXd penalties = penalties_;
  for (int k = 0; k < penalties.size(); ++k) {
    if (!model_.has(n_own_ + k)) penalties[k] = std::max(penalties[k], kStandInPenalty);
  }
  penalties.segment(first - n_own_, lags_).setConstant(std::numeric_limits<double>::infinity());
  Stepwise rest = model_;
  rest.select(penalties);

  const int response = static_cast<int>(columns_.cols()) - 1;
  Null null{
      rest.residual(columns_, response), Eigen::MatrixXd(columns_.rows(), lags_), rest.df(), {}};
  for (int k = 0; k < lags_; ++k) null.lags.col(k) = rest.residual(columns_, first + k);
  const double residual_length = std::max(null.residual.norm(), kAliased);
  null.residual *= lengths_[response];
  const Eigen::ArrayXd units =
      lengths_.segment(first, lags_).array() / term_lengths.array().max(kAliased);
  for (int i = 0; i < lags_; ++i) {
    null.products.with_residual[i] =
        rest.partial_product(first + i, response) * units[i] / residual_length;
    for (int j = 0; j <= i; ++j) {
      null.products.among_lags[i][j] =
          rest.partial_product(first + i, first + j) * units[i] * units[j];
    }
  }
  return null;
}

}  // namespace copulanet
