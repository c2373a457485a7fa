#include "core/decide/strengths.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/decide/constants.h"
#include "core/math/arrays.h"
#include "core/math/components.h"
#include "core/regression/ridge.h"

namespace copulanet {

using Eigen::ArrayXd;
using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;

namespace {

double ratio_or_one(double above, double below) { return below > 0 ? above / below : 1; }

MatrixXf columns_of(const MatrixXf& matrix, const Positions& columns) {
  return ColumnSource::of(matrix).take(columns).whole();
}

// The steps of the score, each of which rewrites the regulators x targets table.
class StrengthTable {
 public:
  StrengthTable(const RankedGenes& genes, const ForEach& for_each, const Progress& progress)
      : genes_(genes),
        for_each_(for_each),
        progress_(progress),
        regulators_(genes.scores.take(genes.regulators)),
        targets_(genes.scores.take(genes.targets)),
        components_(leading_components(genes.scores, kComponents, for_each)),
        target_loadings_(columns_of(components_.loadings, genes.targets)),
        table_(cross_products(regulators_, targets_, for_each, part_of(progress, 0.1, 0.5))) {
    Positions row_of(genes.scores.cols, kNowhere);
    for (Index r = 0; r < regulators_.cols; ++r) row_of[genes.regulators[r]] = r;
    for (const Index gene : genes.targets) own_.push_back(row_of[gene]);
    const auto both = static_cast<double>(
        std::count_if(own_.begin(), own_.end(), [](Index row) { return row != kNowhere; }));
    unnamed_ = std::pow(both * both / static_cast<double>(table_.size()), 2);
  }

  Strengths run() && {
    MatrixXf ridge;
    if (std::min(regulators_.rows, regulators_.cols) <= kMostRidgeRank)
      ridge = ridge_correlations({regulators_, targets_, table_, own_, kRidgePenalty}, for_each_);
    update([](Index, auto) {});
    const ArrayXd marginal = column_squares(table_);
    MatrixXf direct = table_;
    shrink_components();
    if (ridge.size() > 0) take_stronger(std::move(ridge));
    direct = direct.array().sign() * table_.array().abs();
    drop_signs();
    borrow_from_neighbours();
    const ArrayXf direct_share =
        column_squares(table_).binaryExpr(marginal, &ratio_or_one).min(1).cast<float>();
    add_curves(direct_share);
    weigh_regulators();
    return {std::move(table_), std::move(direct), direct_share};
  }

 private:
  // change(t, column) for each target, which is never its own regulator.
  template <class Change>
  void update(Change change) {
    for_each_column(table_.cols(), for_each_, [&](Index t) {
      change(t, table_.col(t).array());
      if (own_[t] != kNowhere) table_(own_[t], t) = 0;
    });
  }

  static ArrayXd column_squares(const MatrixXf& table) {
    return table.colwise().squaredNorm().transpose().cast<double>();
  }

  // Correlations become partial covariances among all genes, under a correlation matrix C that is
  // shrunk to C + level I: a component with variance d keeps level / (d + level) of its part.
  void shrink_components() {
    const double genes_a_sample =
        static_cast<double>(genes_.scores.cols) / static_cast<double>(genes_.scores.rows);
    const auto level = static_cast<float>(kNoiseEdges * std::pow(1 + std::sqrt(genes_a_sample), 2));
    const ArrayXf removed = components_.variances.array() / (components_.variances.array() + level);
    const MatrixXf parts =
        removed.matrix().asDiagonal() * columns_of(components_.loadings, genes_.regulators);
    table_ -=
        cross_products(ColumnSource::of(parts), ColumnSource::of(target_loadings_), for_each_);
    update([](Index, auto) {});
  }

  // Either is evidence, once both have the same spread.
  void take_stronger(MatrixXf ridge) {
    const auto scale = static_cast<float>(
        std::sqrt(ratio_or_one(column_squares(ridge).sum(), column_squares(table_).sum())));
    update([&](Index t, auto column) {
      const auto other = ridge.col(t).array();
      column = (scale * column.abs() > other.abs()).select(scale * column, other);
    });
  }

  // Negative entries of named regulators count for less by as much as their tail is the lighter.
  void drop_signs() {
    ArrayXd rising(table_.cols());
    ArrayXd falling(table_.cols());
    update([&](Index t, auto column) {
      rising[t] = column.max(0).square().square().sum();
      falling[t] = column.min(0).square().square().sum();
    });
    const double tail = std::pow(ratio_or_one(falling.sum(), rising.sum()), 0.25);
    const auto weight =
        static_cast<float>(std::pow(std::clamp(tail, kLeastNegativeWeight, 1.0), 1 - unnamed_));
    update([&](Index, auto column) { column = column.max(-weight * column); });
  }

  // Genes that are expressed together tend to share regulators. Together a target's neighbours
  // weigh as much as their mean correlation with it; a regulator among them has no say on itself.
  void borrow_from_neighbours() {
    const Positions all = first_positions(table_.cols());
    const auto nearest =
        nearest_columns(unit_columns(target_loadings_), all, kNeighbours, for_each_);
    const MatrixXf alone = table_;
    const float share = std::min(1.0F, static_cast<float>(table_.cols()) / kAmpleTargets) /
                        static_cast<float>(kNeighbours);
    update([&](Index t, auto column) {
      ArrayXf total = ArrayXf::Ones(column.size());
      for (const Index other : nearest[t]) {
        const float weight =
            share * std::abs(target_loadings_.col(t).dot(target_loadings_.col(other)));
        column += weight * alone.col(other).array();
        total += weight;
        if (own_[other] != kNowhere) total[own_[other]] -= weight;
      }
      column /= total;
    });
  }

  // A response that falls and rises is taken to be as direct as the target's monotone ones are.
  void add_curves(const ArrayXf& direct_share) {
    const MatrixXf curves =
        cross_products(genes_.parabolas, targets_, for_each_, part_of(progress_, 0.6, 1));
    const float chance = kChanceCurve / static_cast<float>(targets_.rows);
    update([&](Index t, auto column) {
      const auto excess = (curves.col(t).array().square() - chance).max(0);
      column = (column.square() + direct_share[t] * excess).sqrt();
    });
  }

  // For each regulator, the mean of term(column) over its targets.
  template <class Term>
  ArrayXd row_means(Term term) const {
    ArrayXd sums = ArrayXd::Zero(table_.rows());
    ArrayXd counts = ArrayXd::Constant(table_.rows(), static_cast<double>(table_.cols()));
    for (Index t = 0; t < table_.cols(); ++t) {
      sums += term(table_.col(t).array()).template cast<double>();
      if (own_[t] != kNowhere) --counts[own_[t]];
    }
    return sums / counts.max(1);
  }

  ArrayXd peaks() const {
    return row_means([](auto column) { return column.square().square(); });
  }

  // A regulator whose evidence lies in one tight group of genes is often a member of that group
  // and not its cause. The mean over the fourth root of the mean fourth power says how broad it is.
  ArrayXd breadths(const ArrayXd& peaks) const {
    const ArrayXd means = row_means([](auto column) { return column; });
    return (means.binaryExpr(peaks.pow(0.25), &ratio_or_one) / kNoiseBreadth).min(1);
  }

  // Where genes may regulate each other, nothing says which are regulators, but that a regulator
  // has many targets and a target few regulators.
  void favour_hubs() {
    const auto over_mean = [](const ArrayXd& squares) {
      return squares.unaryExpr([mean = squares.mean()](double x) { return x > 0 ? x / mean : 1; })
          .eval();
    };
    const ArrayXf crowding =
        over_mean(column_squares(table_)).pow(unnamed_ * kCrowdingPower).cast<float>();
    update([&](Index t, auto column) { column /= crowding[t]; });
    const ArrayXd reach = over_mean(row_means([](auto column) { return column.square(); }));
    const ArrayXf hubs = reach.pow(unnamed_ * kHubPower).cast<float>();
    update([&](Index, auto column) { column *= hubs; });
  }

  // The strongest entries keep their size, so that a score still reads as a correlation.
  void weigh_regulators() {
    const ArrayXd before = peaks();
    const ArrayXd narrowness = breadths(before).pow((1 - unnamed_) * kBreadthPower);
    favour_hubs();
    const double scale = std::pow(ratio_or_one(before.sum(), peaks().sum()), 0.25);
    const ArrayXf weights = (scale * narrowness).cast<float>();
    update([&](Index, auto column) { column = (column * weights).tanh(); });
  }

  const RankedGenes& genes_;
  const ForEach& for_each_;
  const Progress& progress_;
  ColumnSource regulators_;
  ColumnSource targets_;
  Components components_;
  MatrixXf target_loadings_;
  MatrixXf table_;
  Positions own_;   // each target's row, or kNowhere
  double unnamed_;  // 1 if any gene may regulate any other, and near 0 with a list of regulators
};

// The weights of a ridge regression of target `t` on `others`, under a kernel that is an even power
// of the cosine: a repressed target resembles an activated one.
Eigen::VectorXf kernel_weights(const MatrixXf& directions, Index t, const Positions& others) {
  const MatrixXf near = columns_of(directions, others);
  const MatrixXf among = near.transpose().lazyProduct(near).array().square().square();
  const Eigen::VectorXf with =
      near.transpose().lazyProduct(directions.col(t)).array().square().square();
  return ridge_inverse(among, kRidgePenalty).lazyProduct(with);
}

}  // namespace

Strengths edge_strengths(const RankedGenes& genes, const ForEach& for_each,
                         const Progress& progress) {
  return StrengthTable(genes, for_each, progress).run();
}

// A unit column rests on 1 / sum(x^4) samples, which is a third of them for normal scores.
float support_weight(const std::vector<float>& column) {
  const std::size_t n = column.size();
  const double share = 1 + kHalfTrustedSupport * dot_of_squares(column.data(), column.data(), n);
  const double usual = 1 + kHalfTrustedSupport * 3 / static_cast<double>(n);
  return static_cast<float>(std::sqrt(std::min(1.0, usual / share)));
}

// Kriging from the nearest known targets, about each regulator's share of all targets.
MatrixXf resemblance(const ColumnSource& targets, const std::vector<std::vector<KnownEdge>>& known,
                     Index n_regulators, const ForEach& for_each) {
  Positions annotated;
  ArrayXf counts = ArrayXf::Zero(n_regulators);
  for (Index t = 0; t < targets.cols; ++t) {
    if (!known[t].empty()) annotated.push_back(t);
    for (const KnownEdge& edge : known[t]) counts[edge.regulator] += edge.weight;
  }
  const MatrixXf directions =
      unit_columns(leading_components(targets, kComponents, for_each).loadings);
  const auto nearest = nearest_columns(directions, annotated, kKnownNeighbours, for_each);
  MatrixXf out(n_regulators, targets.cols);
  for_each_column(targets.cols, for_each, [&](Index t) {
    const Eigen::VectorXf weights = kernel_weights(directions, t, nearest[t]);
    ArrayXf column = counts;
    for (const KnownEdge& edge : known[t]) column[edge.regulator] -= edge.weight;
    column *= (1 - weights.sum()) / static_cast<float>(targets.cols);
    for (Index k = 0; k < weights.size(); ++k) {
      for (const KnownEdge& edge : known[nearest[t][k]])
        column[edge.regulator] += weights[k] * edge.weight;
    }
    out.col(t) = column.max(0).min(1);
  });
  return out;
}

}  // namespace copulanet
