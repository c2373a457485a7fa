#include "core/evidence/granger/ranking.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/evidence/granger/constants.h"
#include "core/evidence/granger/frame.h"

namespace copulanet {

// A ridge regression in which each rival's prior variance stands for how likely it is a parent.
struct SoftModel {
  Eigen::MatrixXd whitener;  // the inverse of the Cholesky factor of the posterior precision
  Eigen::VectorXd means;
  double noise = 1;
  Eigen::ArrayXd lengths, products;  // of each rival, given the others only
};

namespace {

// A piecewise linear map of the normal scores has a slope for each piece.
constexpr int kPieces = kShapeKnots.size() - 1;
using Slopes = Eigen::Matrix<double, kPieces, 1>;
using PieceProducts = Eigen::Matrix<double, kPieces, kPieces>;

// How much of each piece lies between 0 and `score`, with its sign.
Slopes pieces(double score) {
  const Eigen::Map<const Slopes> low(kShapeKnots.data());
  const Eigen::Map<const Slopes> high(kShapeKnots.data() + 1);
  return Slopes::Constant(score).cwiseMax(low).cwiseMin(high) -
         Slopes::Zero().cwiseMax(low).cwiseMin(high);
}

int piece_of(double score) {
  int piece = 0;
  for (int k = 1; k < kPieces; ++k) piece += score > kShapeKnots[k] ? 1 : 0;
  return piece;
}

// Within a piece, pieces(score) is this, with `score` added to that piece's entry.
Slopes offset_of(int piece) {
  return pieces(kShapeKnots[piece]) - kShapeKnots[piece] * Slopes::Unit(piece);
}

// The pieces of each sample against themselves, and against the scores just before and after it.
struct Neighbours {
  PieceProducts cross = PieceProducts::Zero();
  Slopes products = Slopes::Zero();
  double n_steps = 0;
};

// The sums over the scores in one piece that Neighbours are made from.
struct PieceSums {
  double count = 0, scores = 0, squares = 0, neighbours = 0, products = 0;

  void add(double score, double neighbour) {
    ++count;
    scores += score;
    squares += score * score;
    neighbours += neighbour;
    products += score * neighbour;
  }
};

Neighbours neighbours_of(const Frame& frame, const double* scores) {
  Neighbours sums;
  std::array<PieceSums, kPieces> by_piece;
  for (const int sample : frame.samples) {
    if (std::isnan(scores[sample] + scores[sample - 1])) continue;
    by_piece[piece_of(scores[sample])].add(scores[sample], scores[sample - 1]);
    by_piece[piece_of(scores[sample - 1])].add(scores[sample - 1], scores[sample]);
    ++sums.n_steps;
  }
  Slopes total = Slopes::Zero();
  for (int k = 0; k < kPieces; ++k) {
    const PieceSums& piece = by_piece[k];
    const Slopes offset = offset_of(k);
    const Slopes unit = Slopes::Unit(k);
    const Slopes sum = piece.count * offset + piece.scores * unit;
    sums.cross += sum * offset.transpose() +
                  (piece.scores * offset + piece.squares * unit) * unit.transpose();
    sums.products += piece.neighbours * offset + piece.products * unit;
    total += sum;
  }
  const Slopes mean = total / std::max(2 * sums.n_steps, 1.0);
  sums.cross -= total * mean.transpose();
  sums.products -= total * mean.sum();
  return sums;
}

// The increasing map that best predicts a gene's neighbours in time. It is shrunk to a straight
// line by as much as chance would bend it.
Slopes persistent_slopes(const Neighbours& sums) {
  Eigen::Matrix<double, kPieces - 1, kPieces> bends = decltype(bends)::Identity();
  bends.diagonal<1>().setConstant(-1);
  const PieceProducts penalty =
      kBendPenalty * bends.transpose() * bends + kAliased * PieceProducts::Identity();
  Slopes slopes = (sums.cross + penalty).llt().solve(sums.products);
  slopes = (slopes * std::copysign(1.0, slopes.sum())).cwiseMax(kAliased);
  const double total = sums.cross.sum();
  slopes *= std::sqrt(total / slopes.dot(sums.cross * slopes));
  const double bent = std::pow(slopes.dot(sums.products) / total, 2);
  const double straight = std::pow(sums.products.sum() / total, 2);
  const double gain = sums.n_steps * (bent - straight) / std::max(1 - bent, kAliased);
  if (!(gain > kChanceBend)) return Slopes::Ones();
  return (slopes.array() - 1) * (1 - kChanceBend / gain) + 1;
}

// Ranks stretch the noise around a gene's resting level, where samples crowd, and squeeze its
// excursions. Noise does not last from one time to the next, so this undoes both from ranks alone.
void restore_shape(const Frame& frame, Eigen::Ref<Eigen::VectorXd> scores) {
  const Slopes slopes = persistent_slopes(neighbours_of(frame, scores.data()));
  Slopes offsets;
  for (int k = 0; k < kPieces; ++k) offsets[k] = offset_of(k).dot(slopes);
  scores = scores.unaryExpr([&](double score) {
    const int piece = piece_of(score);
    return offsets[piece] + slopes[piece] * score;
  });
  const auto missing = scores.array().isNaN();
  scores.array() -=
      missing.select(0, scores).sum() / static_cast<double>(scores.size() - missing.count());
}

// A gene seldom decays at one rate from every level, and other genes would stand in for the curve.
void add_curved_decay(OwnModel& own) {
  Eigen::VectorXd square = residual_of(own.frame.adjusted(own.past.col(0).cwiseAbs2()), own.basis);
  if (normalise(square) < kAliased || own.df() <= own.frame.lags + 1) return;
  own.basis = side_by_side(own.basis, square);
  own.residual = residual_of(own.residual, own.basis);
}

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
  const Eigen::MatrixXd gram = gram_of(rivals);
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

// Each regulator's squared z against the last of `products`, once the others are taken out of what
// is `left` of it.
Eigen::ArrayXf z_squared(const Eigen::Ref<const Eigen::MatrixXf>& products, double noise,
                         Eigen::ArrayXf& left) {
  const Eigen::Index last = products.cols() - 1;
  subtract_products(left, products.leftCols(last), products.leftCols(last));
  return products.col(last).array().square() /
         (static_cast<float>(noise) * left.max(static_cast<float>(kLeastNew)));
}

void add_strongest(const Eigen::ArrayXf& alone, Ranking::Request& request) {
  if (request.open.size() == 0) return;
  Eigen::ArrayXf open = (request.open.array() > 0).select(alone, 0);
  for (const int rival : request.rivals) open[rival] = 0;
  int best = 0;
  for (int k = 0; k < kUnadjustedRivals && open.maxCoeff(&best) > 0; ++k) {
    request.rivals.push_back(best);
    open[best] = 0;
  }
}

double noise_df(const OwnModel& own) { return std::max(own.df(), 1.0); }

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
  if (ranked_) restore_shape(frame_, values.col(0));
  return values;
}

Eigen::VectorXd Ranking::pooled_lags(int gene) const {
  const Eigen::MatrixXd values = series(gene);
  const Frame alone = frame_.with_genes(values);
  Eigen::VectorXd pooled = alone.column(0, 1);
  for (int lag = 2; lag <= alone.lags; ++lag)
    add_column(pooled, std::pow(kLagDecay, lag - 1), alone.column(0, lag));
  return pooled;
}

// Only its rows and columns outlast the call: its frame keeps no genes.
OwnModel Ranking::own_model(int target) const {
  const Eigen::MatrixXd values = series(target);
  OwnModel own(frame_.with_genes(values), 0);
  add_curved_decay(own);
  normalise(own.residual);
  own.frame.scores = {};
  return own;
}

// Appends the whitened rivals to `against`, and then what they leave of the target.
SoftModel Ranking::fit_rivals(const OwnModel& own, const std::vector<int>& rivals,
                              Eigen::MatrixXd& against) const {
  const auto n_rivals = static_cast<Eigen::Index>(rivals.size());
  Eigen::MatrixXd columns(frame_.n_rows(), n_rivals);
  for (Eigen::Index k = 0; k < n_rivals; ++k) {
    Eigen::VectorXd pooled = design_.unit_column(rivals[k]);
    if (own.frame.nuisance != frame_.nuisance) pooled = own.frame.adjusted(std::move(pooled));
    columns.col(k) = residual_of(std::move(pooled), own.basis);
  }
  SoftModel model =
      average_models(columns, own.residual, noise_df(own), static_cast<double>(design_.n_terms()));
  against.conservativeResize(Eigen::NoChange, against.cols() + n_rivals + 1);
  auto added = against.rightCols(n_rivals + 1).setZero();
  added.col(n_rivals) = own.residual;
  for (Eigen::Index k = 0; k < n_rivals; ++k) {
    for (Eigen::Index j = 0; j <= k; ++j)
      add_column(added.col(k), model.whitener(k, j), columns.col(j));
    add_column(added.col(n_rivals), -model.means[k], columns.col(k));
  }
  return model;
}

std::vector<Eigen::ArrayXf> Ranking::strengths(std::vector<Request> requests) const {
  struct Fit {
    OwnModel own;
    Eigen::Index first, width;  // its columns in the product under way
    Eigen::ArrayXf left, alone;
    SoftModel model;
  };
  std::vector<Fit> fits;
  Eigen::MatrixXd against(frame_.n_rows(), 0);
  for (const Request& request : requests) {
    Fit& fit = fits.emplace_back(Fit{own_model(request.target), against.cols(), 0, {}, {}, {}});
    against = side_by_side(std::move(against),
                           side_by_side(fit.own.basis_with(fit.own.basis), fit.own.residual));
    fit.width = against.cols() - fit.first;
  }
  Eigen::MatrixXf products = design_.products(against);
  against.resize(Eigen::NoChange, 0);
  for (std::size_t k = 0; k < fits.size(); ++k) {
    Fit& fit = fits[k];
    fit.left = design_.squares_without(fit.own.frame.unused_rows());
    fit.alone =
        z_squared(products.middleCols(fit.first, fit.width), 1 / noise_df(fit.own), fit.left);
    add_strongest(fit.alone, requests[k]);
    fit.first = against.cols();
    fit.model = fit_rivals(fit.own, requests[k].rivals, against);
    fit.width = against.cols() - fit.first;
  }
  products = design_.products(against);
  std::vector<Eigen::ArrayXf> out(fits.size());
  for (std::size_t k = 0; k < fits.size(); ++k) {
    auto& [own, first, width, left, alone, model] = fits[k];
    Eigen::ArrayXf given = z_squared(products.middleCols(first, width), model.noise, left);
    const Eigen::ArrayXd of_rivals = model.products.square() / (model.lengths * model.noise);
    for (Eigen::Index j = 0; j < of_rivals.size(); ++j)
      given[requests[k].rivals[j]] = static_cast<float>(of_rivals[j]);
    out[k] =
        kGivenRivalsShare * given + kAloneShare * kAloneCeiling * alone / (kAloneCeiling + alone);
  }
  return out;
}

}  // namespace copulanet
