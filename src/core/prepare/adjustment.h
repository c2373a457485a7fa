// Removes from functions of a gene's ranks what is known of the samples.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

#include "core/math/crossprod.h"
#include "core/math/matrix_view.h"
#include "core/prepare/nuisance.h"

namespace copulanet {

// Labels count from 1. Everything here must outlive the Adjustment.
struct SampleDesign {
  const int* batches;
  std::vector<const int*> groups;  // further factors whose means are removed
  MatrixView<const double> terms;
  std::size_t n_linear;  // how many of the first terms are straight lines in the covariates
};

// One gene's regression, small enough to keep: removing it again costs one product.
struct GeneFit {
  Eigen::MatrixXf slopes;  // terms x columns, and a last column that gives the index
  Eigen::MatrixXf curves;  // the powers of each curve x columns
};

// Ranking bends the sum of the covariates' effects on a gene, which no additive model can follow.
// So beside the terms that all genes share, each gene is regressed on a curve in its own index:
// its fitted straight-line response to the covariates. Every batch has its own curve, since genes
// are ranked within batches. Time and memory are linear in the number of batches and groups.
//
// In both methods, `observed` is 1 or 0 for each sample, or null if none is missing. Missing rows
// of `columns` become 0.
class Adjustment {
 public:
  explicit Adjustment(const SampleDesign& design);

  // Replaces `columns` by their residuals. The first one decides the index.
  GeneFit fit(MatrixView<float> columns, const float* observed) const;

  // The same residuals, from the fit that these columns gave.
  void remove(const GeneFit& fit, MatrixView<float> columns, const float* observed) const;

  // How many degrees of freedom that takes.
  std::size_t rank() const { return rank_; }

  // The batches and the shared terms.
  const Nuisance<float>& shared() const { return shared_; }

 private:
  struct Curve {
    std::vector<Run> rows;
    Eigen::Index degree;
    Eigen::Index first;  // row of GeneFit::curves
  };
  class Centring;
  class Backfit;

  void add_curves();
  Eigen::MatrixXf powers_of(const Eigen::VectorXf& index) const;
  Eigen::MatrixXf times_terms(const Eigen::MatrixXf& slopes) const;
  void subtract_curves(const Eigen::MatrixXf& powers, const Eigen::MatrixXf& curves,
                       MatrixView<float> columns) const;

  Nuisance<float> shared_;
  std::vector<Nuisance<float>> means_;  // of the batches, then of each group
  Eigen::MatrixXf terms_;               // orthonormal
  PackedColumns<float> by_term_;
  PackedColumns<float> by_sample_;
  Eigen::Index n_linear_;
  std::vector<Curve> curves_;
  Eigen::Index n_powers_ = 0;  // of all curves together
  Eigen::Index most_degree_ = 0;
  std::size_t rank_;
};

}  // namespace copulanet
