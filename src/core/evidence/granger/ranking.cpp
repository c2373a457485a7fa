#include "core/evidence/granger/ranking.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/evidence/granger/constants.h"
#include "core/evidence/granger/frame.h"

namespace copulanet {

namespace {

// The size of a step as a quadratic in its level, over the mean size; zero if ties hide it.
Eigen::Vector3d noise_by_level(const Frame& frame, const double* values) {
  Eigen::Matrix3d cross = Eigen::Matrix3d::Identity();
  Eigen::Vector3d sizes = Eigen::Vector3d::Zero();
  double n_ties = 0;
  for (const int sample : frame.samples) {
    const double size = std::abs(values[sample] - values[sample - 1]);
    if (std::isnan(size)) continue;
    const double level = (values[sample] + values[sample - 1]) / 2;
    const Eigen::Vector3d powers(1, level, level * level);
    cross += powers * powers.transpose();
    sizes += size * powers;
    n_ties += size == 0 ? 1 : 0;
  }
  if (sizes[0] == 0 || n_ties > kMostTiedSteps * cross(0, 0)) return Eigen::Vector3d::Zero();
  return cross.llt().solve(sizes) * (cross(0, 0) / sizes[0]);
}

// Replaces each normal score by the integral of 1 / noise up to it, so that steps are equally noisy
// at every level. That undoes the squeezing of large excursions, from the ranks alone.
void stabilise_variance(const Frame& frame, Eigen::Ref<Eigen::VectorXd> values) {
  constexpr int kCells = 16;
  constexpr double kWidth = 2 * kNoiseRange / kCells;
  const Eigen::Vector3d noise = noise_by_level(frame, values.data());
  std::array<double, kCells + 1> integral{};
  for (int cell = 0; cell < kCells; ++cell) {
    const double level = (cell + 0.5) * kWidth - kNoiseRange;
    integral[cell + 1] =
        integral[cell] + kWidth * std::exp(-std::clamp(level * (noise[1] + level * noise[2]),
                                                       -kMostLogNoise, kMostLogNoise));
  }
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const double place = (values[i] + kNoiseRange) / kWidth;
    const int cell = std::clamp(static_cast<int>(place), 0, kCells - 1);
    values[i] = integral[cell] + (place - cell) * (integral[cell + 1] - integral[cell]) -
                integral[kCells / 2];
  }
}

// A ridge regression in which each rival's prior variance stands for how likely it is a parent.
struct SoftModel {
  Eigen::MatrixXd whitener;  // the inverse of the Cholesky factor of the posterior precision
  Eigen::VectorXd means;
  double noise = 1;
  Eigen::ArrayXd lengths, products;  // of each rival, given the others only
};

SoftModel fit_soft_model(const Eigen::MatrixXd& gram, const Eigen::VectorXd& products,
                         const Eigen::ArrayXd& variances, double df) {
  SoftModel model;
  Eigen::MatrixXd precision = gram;
  precision.diagonal() += variances.inverse().matrix();
  model.whitener =
      precision.llt().matrixL().solve(Eigen::MatrixXd::Identity(gram.rows(), gram.cols()));
  model.means = model.whitener.transpose() * (model.whitener * products);
  model.noise = std::max(1 - products.dot(model.means), kAliased) / df;
  const Eigen::ArrayXd spread = model.whitener.colwise().squaredNorm();
  model.lengths = (spread.inverse() - variances.inverse()).max(kAliased);
  model.products = model.means.array() / spread;
  return model;
}

// The posterior second moment of a coefficient that is zero, weak or strong, in units of `noise`.
double second_moment(double product, double length, double noise, double n_rows,
                     double prior_odds) {
  double odds = 0;
  double moment = 0;
  for (const double effect : kEffectVariances) {
    const double variance = 1 / (1 / (effect * n_rows) + length);
    const double z_squared = product * product * variance / noise;
    odds += prior_odds / 2 * std::sqrt(variance / (effect * n_rows)) *
            std::exp(std::min(z_squared / 2, 50.0));
    moment = variance * (z_squared + 1);
  }
  return moment * odds / (1 + odds) + kAliased;
}

SoftModel average_models(const Eigen::MatrixXd& rivals, const Eigen::VectorXd& residual, double df,
                         double n_regulators) {
  const Eigen::MatrixXd gram = rivals.transpose().lazyProduct(rivals);
  const Eigen::VectorXd products = rivals.transpose() * residual;
  const auto n_rows = static_cast<double>(rivals.rows());
  const double share = std::min(kMostParentShare, kExpectedParents / n_regulators);
  Eigen::ArrayXd variances = Eigen::ArrayXd::Constant(rivals.cols(), kStartingVariance * n_rows);
  for (int round = 1;; ++round) {
    SoftModel model = fit_soft_model(gram, products, variances, df);
    if (round == kAveragingRounds) return model;
    for (Eigen::Index k = 0; k < variances.size(); ++k) {
      variances[k] = (variances[k] + second_moment(model.products[k], model.lengths[k], model.noise,
                                                   n_rows, share / (1 - share))) /
                     2;
    }
  }
}

}  // namespace

// Rows count alike: a loud row is a risk to a test, but it is where regulation shows most.
Ranking::Ranking(const Frame& frame, int n_regulators, bool ranked, const ForEach& for_each)
    : frame_(frame.unweighted()),
      ranked_(ranked),
      design_(
          frame.n_rows(), n_regulators,
          [this](Eigen::Index gene) { return pooled_lags(static_cast<int>(gene)); }, for_each) {}

Eigen::MatrixXd Ranking::series(int gene) const {
  Eigen::MatrixXd values = frame_.series(gene);
  if (ranked_) stabilise_variance(frame_, values.col(0));
  return values;
}

// Each lag counts half as much as the one before.
Eigen::VectorXd Ranking::pooled_lags(int gene) const {
  const Eigen::MatrixXd values = series(gene);
  const Frame alone = frame_.with_genes(values);
  Eigen::VectorXd pooled = alone.column(0, 1);
  for (int lag = 2; lag <= alone.lags; ++lag)
    pooled += std::ldexp(1.0, 1 - lag) * alone.column(0, lag);
  return pooled;
}

Eigen::ArrayXd Ranking::strengths(int target, const std::vector<int>& rivals) const {
  const Eigen::MatrixXd values = series(target);
  OwnModel own(frame_.with_genes(values), 0);
  normalise(own.residual);
  const double df = std::max(own.df(), 1.0);
  const Eigen::MatrixXd own_basis = own.basis_with(own.basis);
  const auto n_rivals = static_cast<Eigen::Index>(rivals.size());
  Eigen::MatrixXd columns(frame_.n_rows(), n_rivals);
  for (Eigen::Index k = 0; k < n_rivals; ++k) {
    const auto pooled = design_.columns().col(rivals[k]).head(frame_.n_rows()).cast<double>();
    columns.col(k) = residual_of(own.frame.adjusted(pooled), own.basis);
  }
  const SoftModel model =
      average_models(columns, own.residual, df, static_cast<double>(design_.n_terms()));

  Eigen::MatrixXd against(frame_.n_rows(), own_basis.cols() + n_rivals + 2);
  against.leftCols(own_basis.cols()) = own_basis;
  against.middleCols(own_basis.cols(), n_rivals) = columns.lazyProduct(model.whitener.transpose());
  against.col(against.cols() - 2) = own.residual;
  against.col(against.cols() - 1) = own.residual - columns * model.means;
  const Eigen::MatrixXf products = design_.products(against);

  Eigen::ArrayXf left = design_.squares_without(own.frame.unused_rows());
  const auto z_squared = [&](Eigen::Index first, Eigen::Index count, Eigen::Index residual,
                             double noise) {
    for (Eigen::Index k = first; k < first + count; ++k) left -= products.col(k).array().square();
    return Eigen::ArrayXd(
        (products.col(residual).array().square() / left.max(static_cast<float>(kLeastNew)))
            .cast<double>() /
        noise);
  };
  const Eigen::ArrayXd alone = z_squared(0, own_basis.cols(), against.cols() - 2, 1 / df);
  Eigen::ArrayXd given_rivals =
      z_squared(own_basis.cols(), n_rivals, against.cols() - 1, model.noise);
  for (Eigen::Index k = 0; k < n_rivals; ++k) {
    given_rivals[rivals[k]] =
        model.products[k] * model.products[k] / (model.lengths[k] * model.noise);
  }
  return kGivenRivalsShare * given_rivals + kAloneShare * alone / (1 + alone / kAloneCeiling);
}

}  // namespace copulanet
