#include "core/prepare/wiring.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/math/columns.h"
#include "core/math/components.h"
#include "core/math/products.h"
#include "core/prepare/constants.h"
#include "core/prepare/links.h"

namespace copulanet {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;

namespace {

MatrixXd some_factors(const MatrixXd& matrix, const Positions& factors) {
  MatrixXd some(matrix.rows(), static_cast<Index>(factors.size()));
  for (Index k = 0; k < some.cols(); ++k) some.col(k) = matrix.col(factors[k]);
  return some;
}

enum class Fit : std::uint8_t { kGood, kPoor, kUntested };

// Whether the factors and links are all there is to a few genes, by Bartlett's (1950) test.
Fit fit_of(const Correlations& correlations, const FactorModel& model, double df) {
  const auto p = static_cast<double>(correlations.cols());
  const auto k = static_cast<double>(model.loadings.cols());
  if (p > kMostLocalGenes || df < 2 * p) return Fit::kUntested;
  const Eigen::LLT<MatrixXd> factor(correlations);
  if (factor.info() != Eigen::Success) return Fit::kUntested;
  const double least = 2 * factor.matrixLLT().diagonal().array().log().sum() + p;
  const double statistic = (df - p / 3) * (deviance(correlations, model) - least);
  const double free = ((p - k) * (p - k) - p - k) / 2 - static_cast<double>(model.links.size());
  return statistic - free < kMostMisfit * std::sqrt(2 * std::max(free, 1.0)) ? Fit::kGood
                                                                             : Fit::kPoor;
}

// Asks the genes that follow a factor best what it saves them beside their neighbours.
class FactorJudge {
 public:
  FactorJudge(const Correlations& correlations, const FactorModel& model, double df,
              const GeneRoles& roles)
      : correlations_(correlations),
        model_(model),
        roles_(roles),
        weights_(model.weights()),
        with_genes_(dense_crossprod(correlations, weights_)),
        fit_(fit_of(correlations, model, df)),
        df_(df),
        chance_(2 * std::log(static_cast<double>(correlations.cols()))) {}

  // On the last of `factors`, beside the others.
  FactorKind kind_of(const Positions& factors) const {
    const auto loading = [&](Index gene) {
      return std::abs(model_.loadings(gene, factors.back()));
    };
    const Positions followers = largest(weights_.rows(), kMostFollowers, loading);
    // Edges that could stand in for a faint factor are no clearer than it is, so it pays no price.
    const bool faint = fit_ == Fit::kGood && followers.size() > 1 &&
                       std::pow(loading(followers[0]) * loading(followers[1]), 2) * df_ <
                           kLinkPrice * chance_of_pairs(weights_.rows()) + kFaintMargin;
    const double least_gain = (faint ? kFaintFollowerShare : 1) * chance_;
    std::vector<double> savings;
    for (const Index gene : followers) {
      const MatrixXd given = seen_by_others(factors, gene);
      const Index last = given.cols() - 1;
      const double gain = std::pow(given(gene, last), 2) * df_;
      if (gain <= least_gain * (1 - given.row(gene).squaredNorm())) continue;
      const double saved =
          cost(given.leftCols(last), gene) - cost(given, gene) + (faint ? chance_ : 0);
      savings.push_back(std::clamp(saved, -kMostSaving, kMostSaving));
    }
    if (savings.size() < kLeastFollowers) return FactorKind::kUnclear;
    // A factor in a hub's place saves the hub all its neighbours, and saves its targets nothing.
    savings.erase(std::max_element(savings.begin(), savings.end()));
    // A factor that holds less than one gene's variance is no network (Kaiser's rule).
    const bool may_be_network =
        fit_ == Fit::kPoor && model_.loadings.col(factors.back()).squaredNorm() > 1;
    const double needed = (may_be_network ? kLeastSavingInNetwork : kLeastSaving) *
                          static_cast<double>(savings.size());
    const bool is_needed = std::accumulate(savings.begin(), savings.end(), 0.0) > needed;
    return is_needed ? FactorKind::kHidden : FactorKind::kLocal;
  }

 private:
  // The correlations of all genes with the factors, as the genes other than `gene` measure them.
  // Each factor is first freed of those before it.
  MatrixXd seen_by_others(const Positions& factors, Index gene) const {
    MatrixXd weights = some_factors(weights_, factors);
    const MatrixXd with_genes =
        some_factors(with_genes_, factors) - correlations_.col(gene).lazyProduct(weights.row(gene));
    weights.row(gene).setZero();
    MatrixXd gram = dense_crossprod(weights, with_genes);
    gram.diagonal().array() += kAliased;
    const MatrixXd root = gram.llt().matrixU().solve(MatrixXd::Identity(gram.rows(), gram.cols()));
    return dense_crossprod(with_genes.transpose(), root);
  }

  // The deviance of `gene` after forward selection among its neighbours, with one price for each
  // neighbour and factor. `given` holds the correlations of all genes with uncorrelated variables
  // in the model.
  double cost(MatrixXd given, Index gene) const {
    const double price = chance_ + kNeighbourMargin;
    const auto left_of = [&](Index j) -> ArrayXd {
      return correlations_.col(j) - given * given.row(j).transpose();
    };
    ArrayXd variance = (1 - given.rowwise().squaredNorm().array()).max(kLeastNoise);
    for (int chosen = 0; chosen < kMostNeighbours && variance[gene] > kLeastNoise; ++chosen) {
      const ArrayXd gain = left_of(gene).square() / variance / variance[gene];
      const Positions best = largest(gain.size(), 1, [&](Index j) {
        return is_neighbour(j, gene) && variance[j] > kLeastNoise ? gain[j] : 0;
      });
      if (best.empty() || gain[best[0]] * (df_ - static_cast<double>(given.cols())) < price) break;
      const ArrayXd added = left_of(best[0]) / std::sqrt(variance[best[0]]);
      given = side_by_side(given, added.matrix());
      variance = (variance - added.square()).max(kLeastNoise);
    }
    return df_ * std::log(variance[gene]) + static_cast<double>(given.cols()) * price;
  }

  bool is_neighbour(Index other, Index gene) const {
    return other != gene && !roles_.barred[other] &&
           (roles_.is_regulator[other] || roles_.is_regulator[gene]);
  }

  const Correlations& correlations_;
  const FactorModel& model_;
  const GeneRoles& roles_;
  MatrixXd weights_;
  MatrixXd with_genes_;  // the covariances of the genes with the expected factors
  Fit fit_;
  double df_;
  double chance_;  // about the largest squared z that one of the genes has by chance
};

double wired_share(const Correlations& correlations, const MatrixXd& hidden, double df) {
  MatrixXd left = left_by(correlations, hidden);
  const ArrayXd variance = left.diagonal().array().max(kLeastNoise);
  left.diagonal().setZero();
  const double clear = (2 * std::log(static_cast<double>(left.cols())) + kPartnerMargin) / df;
  double wired = 0;
  for (Index j = 0; j < left.cols(); ++j)
    wired += (left.col(j).array().square() / variance > clear * variance[j]).count() > 1 ? 1 : 0;
  return wired / static_cast<double>(left.cols());
}

}  // namespace

// Narrow factors are judged from the largest down, each beside the hidden ones before it.
Wiring find_wiring(const Correlations& correlations, const FactorModel& model, double df,
                   const GeneRoles& roles) {
  const ArrayXd sizes = model.loadings.colwise().squaredNorm();
  const ArrayXd breadths = model.breadths();
  std::vector<FactorKind> kinds(sizes.size(), FactorKind::kHidden);
  Positions hidden;
  Positions narrow;
  for (Index f = 0; f < sizes.size(); ++f)
    (breadths[f] > kMostLocalGenes ? hidden : narrow).push_back(f);
  std::stable_sort(narrow.begin(), narrow.end(),
                   [&](Index a, Index b) { return sizes[a] > sizes[b]; });
  const FactorJudge judge(correlations, model, df, roles);
  for (const Index factor : narrow) {
    throw_if_cancelled();
    hidden.push_back(factor);
    kinds[factor] = judge.kind_of(hidden);
    if (kinds[factor] != FactorKind::kHidden) hidden.pop_back();
  }
  return {kinds, wired_share(correlations, some_factors(model.loadings, hidden),
                             std::min(df, residual_df(correlations, model)))};
}

}  // namespace copulanet
