#include "core/prepare/factors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/math/columns.h"
#include "core/math/eigenpairs.h"
#include "core/math/products.h"
#include "core/prepare/constants.h"
#include "core/prepare/links.h"

namespace copulanet {

using Eigen::ArrayXd;
using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;

namespace {

// Johnstone 2001, Ann Stat 29:295. Scaling each gene to variance 1 takes about one gene's worth.
double edge_at(double quantile, double n_genes, double df) {
  const double genes = std::sqrt(std::max(n_genes - 1, 1.0));
  const double root = genes + std::sqrt(df);
  return (root * root + quantile * root * std::cbrt(1 / genes + 1 / std::sqrt(df))) / df;
}

// The eigenvectors whose values pass `edge`, but at most `most`.
MatrixXd vectors_above(const MatrixXd& scaled, double edge, Index most, Index likely) {
  for (Index width = likely + kSpareVectors;; width *= 2) {
    const Eigenpairs pairs = leading_eigenpairs(scaled, width);
    const Index count = (pairs.values.array() > edge).count();
    if (count >= most || count + kSpareVectors / 2 <= width)
      return pairs.vectors.leftCols(std::min(count, most));
  }
}

// Turns each pair of factors by angle(x, y) of their loadings.
template <class Angle>
void turn_pairs(Eigen::ArrayXXf& loadings, Angle angle) {
  throw_if_cancelled();
  for (Index a = 0; a < loadings.cols(); ++a) {
    for (Index b = 0; b < a; ++b) {
      const ArrayXf x = loadings.col(b);
      const ArrayXf y = loadings.col(a);
      const float turn = angle(x, y);
      loadings.col(b) = std::cos(turn) * x + std::sin(turn) * y;
      loadings.col(a) = std::cos(turn) * y - std::sin(turn) * x;
    }
  }
}

// Turns the factors so that each leaves many genes unmoved. A hub that follows a hidden factor then
// gets a factor of its own, because most genes are not its targets. Quartimax gives the start. From
// there the sum of log(small + loading^2) is lowered (Jennrich 2004, Psychometrika 69:257), as
// `small` shrinks to a loading's sampling variance.
MatrixXd sparsest_turn(const MatrixXd& start, double df) {
  Eigen::ArrayXXf loadings = start.cast<float>();
  for (int sweep = 0; sweep < kQuartimaxSweeps; ++sweep) {
    turn_pairs(loadings, [](const ArrayXf& x, const ArrayXf& y) {
      const auto u = x.square() - y.square();
      return std::atan2(4 * (u * x * y).sum(), (u.square() - 4 * (x * y).square()).sum()) / 4;
    });
  }
  for (int sweep = 0; sweep < kSparseSweeps; ++sweep) {
    const auto small = static_cast<float>(2 / df + kFirstSmall * std::pow(kSmallDecay, sweep));
    turn_pairs(loadings, [small](const ArrayXf& x, const ArrayXf& y) {
      const auto u = x.square() - y.square();
      const ArrayXf weight = u / ((small + x.square()) * (small + y.square()));
      return std::atan2(2 * (weight * x * y).sum(), (weight * u).sum()) / 2;
    });
  }
  return loadings.cast<double>();
}

// A strong factor hides weaker ones until the genes are scaled by what it leaves of them.
FactorModel counted_factors(const Correlations& correlations, double df, Index most,
                            FactorModel model) {
  const auto genes = static_cast<double>(correlations.cols());
  const bool are_few = genes <= kMostLocalGenes;
  for (int round = 0; round < kFactorCounts; ++round) {
    const Index known = model.loadings.cols();
    const MatrixXd scaled = model.over_noise(correlations);
    const double edge =
        are_few
            ? edge_at(kFewGenesQuantile, genes, df)
            : noise_edge(genes, known == 0 ? df : std::min(df, residual_df(correlations, model)));
    MatrixXd space = vectors_above(scaled, edge, most, known);
    if (space.cols() == 0 && known == 0 && are_few)
      space = vectors_above(scaled, edge_at(kFirstOfFewQuantile, genes, df),
                            std::min<Index>(most, 1), 0);
    if (space.cols() == known || space.cols() == 0) break;
    model = refit(correlations, std::move(model), space);
  }
  return model;
}

}  // namespace

double noise_edge(double n_genes, double df) { return edge_at(kEdgeQuantile, n_genes, df); }

// Factors and links are found in turn, since each can hide the other. Among more genes a pair
// hardly bends a factor, and is often two markers of a rare kind of cell, which the factors should
// take.
FactorModel fit_factors(const Correlations& correlations, double df, std::optional<Index> count,
                        Index most) {
  const auto with_factors = [&](const FactorModel& start) {
    return count ? refit(correlations, start,
                         leading_eigenpairs(start.over_noise(correlations), *count).vectors)
                 : counted_factors(correlations, df, most, start);
  };
  const Index p = correlations.cols();
  const bool has_links = static_cast<double>(p) <= kMostLocalGenes;
  FactorModel model =
      with_factors({MatrixXd(p, 0), Eigen::VectorXd::Ones(p),
                    has_links ? likely_links(correlations, df) : std::vector<Link>()});
  for (int round = 0; has_links && round < kFactorCounts; ++round) {
    model = with_better_links(correlations, df, std::move(model));
    const Index before = model.loadings.cols();
    if (!count) model = with_factors(model);
    if (model.loadings.cols() == before) break;
  }
  model.loadings = sparsest_turn(model.loadings, df);
  return model;
}

// The other genes are regressed on the factors that the first ones expect. Dividing by the factors'
// reliability adds error, so such a gene keeps some of the noise that it shows.
MeasuredFactors measure_factors(const ColumnSource& genes, const FactorModel& model,
                                const ForEach& for_each) {
  const Positions first = first_positions(model.loadings.rows());
  Positions rest(genes.cols - model.loadings.rows());
  std::iota(rest.begin(), rest.end(), model.loadings.rows());
  const MatrixXf expected = product(genes.take(first), model.weights().cast<float>(), for_each);
  const MatrixXd covariances =
      cross_products(ColumnSource::of(expected), genes.take(rest), for_each).cast<double>();
  const MatrixXd loadings =
      dense_crossprod(covariances, inverse_beside(gram_of(expected.cast<double>()), kLeastNoise));
  const ArrayXd shown = 1 - loadings.cwiseProduct(covariances.transpose()).array().rowwise().sum();
  const ArrayXd noise =
      (1 - loadings.array().square().rowwise().sum()).max(kLeastNoiseKept * shown);
  FactorModel whole{
      side_by_side(model.loadings.transpose(), loadings.transpose()).transpose(),
      side_by_side(model.noise.transpose(), noise.max(kLeastNoise).transpose()).transpose(),
      model.links};
  return {whole, product(genes, whole.evidence().cast<float>(), for_each)};
}

}  // namespace copulanet
