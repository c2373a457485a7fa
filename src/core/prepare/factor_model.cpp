#include "core/prepare/factor_model.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/columns.h"
#include "core/math/eigenpairs.h"
#include "core/math/products.h"
#include "core/prepare/constants.h"

namespace copulanet {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;

namespace {

// The noise's correlation matrix to this `power`, times `by_gene`.
MatrixXd mixed(MatrixXd by_gene, const std::vector<Link>& links, double power) {
  for (const auto& [a, b, correlation] : links) {
    const double of_sum = std::pow(1 + correlation, power) / 2;
    const double of_difference = std::pow(1 - correlation, power) / 2;
    for (Index j = 0; j < by_gene.cols(); ++j) {
      const double sum = of_sum * (by_gene(a, j) + by_gene(b, j));
      const double difference = of_difference * (by_gene(a, j) - by_gene(b, j));
      by_gene(a, j) = sum + difference;
      by_gene(b, j) = sum - difference;
    }
  }
  return by_gene;
}

// The transpose of whitening.
MatrixXd as_gene_weights(const FactorModel& model, const MatrixXd& whitened) {
  return model.noise.array().rsqrt().matrix().asDiagonal() * mixed(whitened, model.links, -0.5);
}

// Each link takes what the loadings leave of its pair. Returns the largest change.
double update_links(const Correlations& correlations, FactorModel& model) {
  const ArrayXd left = (1 - model.loadings.array().square().rowwise().sum()).max(kLeastNoise);
  double change = 0;
  for (auto& [a, b, correlation] : model.links) {
    const double excess = correlations(a, b) - model.loadings.row(a).dot(model.loadings.row(b));
    const double last = std::exchange(correlation, std::clamp(excess / std::sqrt(left[a] * left[b]),
                                                              kLeastNoise - 1, 1 - kLeastNoise));
    change = std::max(change, std::abs(correlation - last));
  }
  return change;
}

}  // namespace

MatrixXd FactorModel::whitened(const MatrixXd& by_gene) const {
  return mixed(noise.array().rsqrt().matrix().asDiagonal() * by_gene, links, -0.5);
}

MatrixXd FactorModel::over_noise(const MatrixXd& among_genes) const {
  const MatrixXd half = whitened(among_genes);
  return links.empty() ? half * noise.array().rsqrt().matrix().asDiagonal()
                       : whitened(half.transpose());
}

MatrixXd FactorModel::evidence() const { return as_gene_weights(*this, whitened(loadings)); }

MatrixXd FactorModel::uncertainty() const {
  const MatrixXd scaled = whitened(loadings);
  return inverse_beside(dense_crossprod(scaled, scaled), 1);
}

MatrixXd FactorModel::weights() const {
  return dense_crossprod(evidence().transpose(), uncertainty());
}

ArrayXd FactorModel::breadths() const {
  const Eigen::ArrayXXd squares = loadings.array().square();
  return (squares.colwise().sum().square() / squares.square().colwise().sum()).transpose();
}

MatrixXd inverse_beside(MatrixXd gram, double diagonal) {
  gram.diagonal().array() += diagonal;
  return gram.llt().solve(MatrixXd::Identity(gram.rows(), gram.cols()));
}

MatrixXd left_by(const Correlations& correlations, const MatrixXd& loadings) {
  const MatrixXd by_gene = loadings.transpose();
  return correlations - dense_crossprod(by_gene, by_gene);
}

// Lawley (1940): the loadings are eigenvectors given the noise, and the noise is what they leave.
// Each step moves both, the vectors by subspace iteration.
FactorModel refit(const Correlations& correlations, FactorModel model, MatrixXd space) {
  if (space.cols() == 0) {
    model = {space, Eigen::VectorXd::Ones(space.rows()), std::move(model.links)};
    update_links(correlations, model);
    return model;
  }
  const PackedColumns<double> matrix{view_into(correlations)};
  for (int step = 0; step < kMostFactorSteps; ++step) {
    throw_if_cancelled();
    const MatrixXd basis = orthonormal_basis(space);
    const MatrixXd weights = as_gene_weights(model, basis);
    MatrixXd images(basis.rows(), basis.cols());
    matrix.crossprod(view_into(weights), view_into(images));
    const Eigenpairs ritz = all_eigenpairs(dense_crossprod(weights, images));
    const MatrixXd vectors = dense_crossprod(basis.transpose(), ritz.vectors);
    const ArrayXd excess = (ritz.values.array() - 1).max(kAliased);
    // Taken from the images, the loadings never hold more than the correlations do.
    model.loadings = dense_crossprod(images.transpose(), ritz.vectors) *
                     (excess.sqrt() / (1 + excess)).matrix().asDiagonal();
    // A gene that weighs much in its own factor takes a longer step.
    const ArrayXd own = vectors.cwiseAbs2().lazyProduct((excess / (1 + excess)).matrix());
    const ArrayXd last = model.noise;
    const ArrayXd misfit = 1 - model.loadings.rowwise().squaredNorm().array() - last;
    const ArrayXd noise =
        (last + misfit / (1 - own.min(kMostOwnWeight))).max(last / 2).max(kLeastNoise).min(1);
    model.noise = noise;
    if (update_links(correlations, model) < kLinkTolerance &&
        ((noise - last).abs() < kNoiseTolerance * last.max(kSmallNoise)).all())
      break;
    space = model.whitened(model.loadings);
  }
  return model;
}

// The determinant and the inverse of the model's matrix come from Woodbury's identity.
double deviance(const Correlations& correlations, const FactorModel& model) {
  double sum = model.noise.array().log().sum() + model.over_noise(correlations).trace();
  for (const Link& link : model.links) sum += std::log1p(-link.correlation * link.correlation);
  const MatrixXd root = model.uncertainty().llt().matrixL();
  return sum - 2 * root.diagonal().array().log().sum() -
         dense_crossprod(correlations, model.evidence()).cwiseProduct(model.weights()).sum();
}

double residual_df(const Correlations& correlations, const FactorModel& model) {
  const MatrixXd left = model.over_noise(left_by(correlations, model.loadings));
  std::vector<double> squares;
  squares.reserve(left.size() / 2);
  for (Index j = 0; j < left.cols(); ++j) {
    for (Index i = 0; i < j; ++i) squares.push_back(left(i, j) * left(i, j));
  }
  const auto middle = squares.begin() + static_cast<std::ptrdiff_t>(squares.size() / 2);
  std::nth_element(squares.begin(), middle, squares.end());
  return kMedianSquare / *middle;
}

}  // namespace copulanet
