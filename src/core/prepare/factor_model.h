// A correlation matrix of genes as loadings loadings' + noise, and its fit by maximum likelihood.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace copulanet {

using Correlations = Eigen::Ref<const Eigen::MatrixXd>;

// Two genes whose noise correlates, as with a direct edge. No gene is in two links.
struct Link {
  Eigen::Index a;
  Eigen::Index b;
  double correlation;
};

struct FactorModel {
  Eigen::MatrixXd loadings;  // genes x factors
  Eigen::VectorXd noise;     // its variances
  std::vector<Link> links;

  // Mixes the rows of `by_gene` as it takes to make the noise independent, with variance 1.
  Eigen::MatrixXd whitened(const Eigen::MatrixXd& by_gene) const;

  // The same on both sides.
  Eigen::MatrixXd over_noise(const Eigen::MatrixXd& among_genes) const;

  // The inverse of the noise's covariance, times the loadings.
  Eigen::MatrixXd evidence() const;

  // The covariance of the factors that is left once a sample's genes are known.
  Eigen::MatrixXd uncertainty() const;

  // Scores times these (genes x factors) are the expected factors.
  Eigen::MatrixXd weights() const;

  // How many genes each factor would move if it moved them equally.
  Eigen::ArrayXd breadths() const;
};

// (gram + diagonal I)^-1
Eigen::MatrixXd inverse_beside(Eigen::MatrixXd gram, double diagonal);

// What `loadings` leave of the correlations.
Eigen::MatrixXd left_by(const Correlations& correlations, const Eigen::MatrixXd& loadings);

// Starts from the noise and links of `model`, and from as many factors as `space` has columns,
// which are whitened loadings.
FactorModel refit(const Correlations& correlations, FactorModel model, Eigen::MatrixXd space);

// Minus twice the log likelihood of one sample, up to a constant.
double deviance(const Correlations& correlations, const FactorModel& model);

// How many independent samples would scatter the correlations as widely about the model.
double residual_df(const Correlations& correlations, const FactorModel& model);

}  // namespace copulanet
