// Functions of a gene's ranks, whose correlations with another gene's measure dependence.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/evidence/dependence/constants.h"
#include "core/math/matrix_view.h"
#include "core/prepare/adjustment.h"
#include "core/prepare/expression.h"
#include "core/prepare/own_past.h"
#include "core/prepare/serial.h"

namespace copulanet::cdd {

struct Samples {
  // `series` labels runs of ordered samples, and is null if the samples are independent.
  Samples(const SampleDesign& design, const int* series)
      : n(design.terms.rows), adjustment(design), order(series, n) {}

  // How many degrees of freedom a feature has lost.
  std::size_t rank() const {
    return adjustment.rank() + (whitened ? OwnPast::kTerms + whitened->shared().basis().size() : 0);
  }

  std::size_t n;
  Adjustment adjustment;
  SerialOrder<float> order;
  // If present, features are next freed of their own past, and then of this.
  std::optional<Adjustment> whitened;
};

class ScoredGene {
 public:
  ScoredGene() = default;
  // `scores` are normal scores, and must outlive this. `n_features` is 1, 2 or `kFeatures`, and is
  // how many columns are written.
  ScoredGene(const Expression& scores, std::size_t gene, const Samples& samples,
             std::size_t n_features = kFeatures);

  // Writes the features, free of the nuisance and orthonormal. They are 0 for a missing
  // value, and so is a whole column that adds nothing to those before it.
  void write_features(const Samples& samples, MatrixView<float> out) const;

  // The same, but with their own past left in.
  void write_unwhitened(const Samples& samples, MatrixView<float> out) const;

  std::size_t n_observed() const { return n_observed_; }

  bool has(std::size_t sample) const {
    return observed_.empty() || (observed_[sample / 64] >> (sample % 64) & 1U) != 0;
  }

  // How many samples have a value in both genes.
  std::size_t overlap(const ScoredGene& other) const;

 private:
  struct Scores {
    float normal;
    float centred;  // in (-1, 1)
  };

  void read(const Expression& scores, std::size_t gene);
  std::vector<float> write_raw(MatrixView<float> out) const;
  void write(const Samples& samples, bool whiten, MatrixView<float> out) const;

  std::vector<Scores> stored_;
  std::vector<Scores> zeros_;  // by batch; empty if the gene is dense
  const int* rows_ = nullptr;
  const int* batches_ = nullptr;
  std::vector<std::uint64_t> observed_;  // a bit for each sample; empty if none is missing
  std::size_t n_observed_ = 0;
  std::array<float, kFeatures> squares_{};  // of each feature before anything is removed
  GeneFit fit_;
  std::array<OwnPast, kFeatures> pasts_;
  GeneFit whitened_fit_;
};

// The features of some genes, side by side.
class FeatureTable {
 public:
  FeatureTable(const Samples& samples, std::size_t capacity);

  void set(std::size_t slot, const ScoredGene& gene);
  const float* feature(std::size_t slot, std::size_t j) const;
  MatrixView<const float> first(std::size_t n_genes) const;

 private:
  const Samples& samples_;
  std::size_t stride_;
  std::vector<float> values_;
};

// A gene with the covariates regressed out, in order within each batch. A gene with many ties keeps
// its values: its residuals would spread each tie along the covariates.
std::vector<double> without_covariates(const Expression& scores, std::size_t gene,
                                       const Samples& samples);

}  // namespace copulanet::cdd
