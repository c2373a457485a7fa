#include "core/prepare/links.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/prepare/constants.h"

namespace copulanet {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

// The pairs whose covariance chance would not give, the clearest first. Its squared z is its
// squared correlation times both genes' `worth`.
std::vector<Link> matched_pairs(const MatrixXd& covariances, const VectorXd& worth) {
  const VectorXd scale = covariances.diagonal().array().max(kLeastNoise).rsqrt();
  const MatrixXd correlations = scale.asDiagonal() * covariances * scale.asDiagonal();
  MatrixXd open = worth.asDiagonal() * correlations.cwiseAbs2() * worth.asDiagonal();
  open.triangularView<Eigen::Lower>().setZero();
  std::vector<Link> links;
  for (Index a = 0, b = 0; open.maxCoeff(&a, &b) > chance_of_pairs(open.cols());) {
    links.push_back({a, b, std::clamp(correlations(a, b), kLeastNoise - 1, 1 - kLeastNoise)});
    for (const Index gene : {a, b}) {
      open.row(gene).setZero();
      open.col(gene).setZero();
    }
  }
  return links;
}

FactorModel refit_from(const Correlations& correlations, const FactorModel& model) {
  return refit(correlations, model, model.whitened(model.loadings));
}

// Likelihood ratios, from the last link up. Among four genes two links can stand in for a part of
// the loadings, which only a new fit shows.
FactorModel with_needed_links(const Correlations& correlations, double df, FactorModel model) {
  model = refit_from(correlations, model);
  const double price = kLinkPrice * chance_of_pairs(correlations.cols()) / df;
  double misfit = deviance(correlations, model);
  for (auto k = static_cast<std::ptrdiff_t>(model.links.size()) - 1; k >= 0; --k) {
    FactorModel without = model;
    without.links.erase(without.links.begin() + k);
    without = refit_from(correlations, without);
    const double misfit_without = deviance(correlations, without);
    if (misfit_without >= misfit + price) continue;
    model = std::move(without);
    misfit = misfit_without;
  }
  return model;
}

}  // namespace

double chance_of_pairs(Index n_genes) {
  const auto genes = static_cast<double>(n_genes);
  return 2 * std::log(genes * (genes - 1) / 2);
}

std::vector<Link> likely_links(const Correlations& correlations, double df) {
  const MatrixXd precision =
      inverse_beside(correlations, static_cast<double>(correlations.cols()) / df);
  std::vector<Link> links =
      matched_pairs(precision, VectorXd::Constant(correlations.cols(), std::sqrt(df)));
  for (Link& link : links) link.correlation *= -1;
  return links;
}

// A gene's own weight in the factors shrinks what they leave of its correlations.
FactorModel with_better_links(const Correlations& correlations, double df, FactorModel model) {
  if (!model.links.empty()) model = with_needed_links(correlations, df, std::move(model));
  const Eigen::ArrayXd own = model.weights().cwiseProduct(model.loadings).rowwise().sum();
  std::vector<Link> links = matched_pairs(left_by(correlations, model.loadings),
                                          std::sqrt(df) / (1 - own.min(kMostOwnWeight)));
  const auto same_pair = [](const Link& x, const Link& y) { return x.a == y.a && x.b == y.b; };
  if (std::is_permutation(links.begin(), links.end(), model.links.begin(), model.links.end(),
                          same_pair))
    return model;
  model.links = std::move(links);
  return with_needed_links(correlations, df, std::move(model));
}

}  // namespace copulanet
