#include "core/evidence/dependence/features.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "core/math/arrays.h"
#include "core/prepare/ranks.h"

namespace copulanet::cdd {

namespace {

// Makes column j a unit vector at right angles to those before it, or 0 if too little is left of
// its sum of squares `whole` to rise above rounding.
void orthonormalise(MatrixView<float> columns, std::size_t j, float whole) {
  float* const column = columns.column(j);
  for (std::size_t k = 0; k < j; ++k) {
    add_scaled(column, -dot(column, columns.column(k), columns.rows), columns.column(k),
               columns.rows);
  }
  const float left = dot(column, column, columns.rows);
  rescale(column, left > kAliased * whole ? 1 / std::sqrt(left) : 0, columns.rows);
}

const float* or_null(const std::vector<float>& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace

ScoredGene::ScoredGene(const Expression& scores, std::size_t gene, const Samples& samples,
                       std::size_t n_features)
    : n_observed_(scores.n_samples) {
  read(scores, gene);
  std::vector<float> buffer(samples.n * n_features);
  const MatrixView<float> features{buffer.data(), samples.n, n_features};
  const std::vector<float> observed = write_raw(features);
  for (std::size_t j = 0; j < n_features; ++j)
    squares_[j] = std::max(kLeastSquares, dot(features.column(j), features.column(j), samples.n));
  fit_ = samples.adjustment.fit(features, or_null(observed));
  if (!samples.whitened) return;
  for (std::size_t j = 0; j < n_features; ++j) {
    pasts_[j] = OwnPast(features.column(j), samples.n, samples.order);
    pasts_[j].remove(features.column(j), samples.n, samples.order);
  }
  whitened_fit_ = samples.whitened->fit(features, or_null(observed));
}

void ScoredGene::read(const Expression& scores, std::size_t gene) {
  const auto both = [](double normal) {
    return Scores{static_cast<float>(normal), static_cast<float>(std::erf(normal * M_SQRT1_2))};
  };
  std::vector<double> buffer;
  const double* const values = scores.gene(gene, buffer);
  if (scores.is_sparse()) {
    rows_ = scores.rows + scores.starts[gene];
    batches_ = scores.batches;
    std::transform(scores.zeros.column(gene), scores.zeros.column(gene + 1),
                   std::back_inserter(zeros_), both);
  }
  stored_.resize(scores.is_sparse() ? scores.starts[gene + 1] - scores.starts[gene] : n_observed_);
  for (std::size_t k = 0; k < stored_.size(); ++k) {
    const std::size_t i = rows_ == nullptr ? k : rows_[k];
    stored_[k] = both(std::isnan(values[i]) ? 0 : values[i]);
    if (!std::isnan(values[i])) continue;
    if (observed_.empty()) {
      observed_.assign((scores.n_samples + 63) / 64, ~0ULL);
      observed_.back() >>= (64 - scores.n_samples % 64) % 64;
    }
    observed_[i / 64] ^= 1ULL << (i % 64);
    --n_observed_;
  }
}

// Returns 1 or 0 for each sample as it is observed or missing; nothing if none is missing.
std::vector<float> ScoredGene::write_raw(MatrixView<float> out) const {
  // The second column holds the centred ranks until its own turn comes.
  const auto place = [&](std::size_t i, Scores scores) {
    if (out.cols > 1) out.column(1)[i] = scores.centred;
    out.column(0)[i] = scores.normal;
  };
  for (std::size_t i = 0; !zeros_.empty() && i < out.rows; ++i) place(i, zeros_[batches_[i] - 1]);
  for (std::size_t k = 0; k < stored_.size(); ++k) place(zeros_.empty() ? k : rows_[k], stored_[k]);
  if (out.cols == kFeatures) legendre_2_to_4(out.columns(1, 3));
  for (std::size_t i = 0; out.cols == 2 && i < out.rows; ++i)
    out.column(1)[i] = 1.5F * out.column(1)[i] * out.column(1)[i] - 0.5F;
  std::vector<float> observed(observed_.empty() ? 0 : out.rows);
  for (std::size_t i = 0; i < observed.size(); ++i) observed[i] = has(i) ? 1 : 0;
  for (std::size_t j = 0; j < out.cols; ++j)
    multiply(out.column(j), observed.data(), observed.size());
  return observed;
}

void ScoredGene::write(const Samples& samples, bool whiten, MatrixView<float> out) const {
  const std::vector<float> observed = write_raw(out);
  samples.adjustment.remove(fit_, out, or_null(observed));
  if (whiten && samples.whitened) {
    for (std::size_t j = 0; j < out.cols; ++j)
      pasts_[j].remove(out.column(j), out.rows, samples.order);
    samples.whitened->remove(whitened_fit_, out, or_null(observed));
  }
  for (std::size_t j = 0; j < out.cols; ++j) orthonormalise(out, j, squares_[j]);
}

void ScoredGene::write_features(const Samples& samples, MatrixView<float> out) const {
  write(samples, true, out);
}

void ScoredGene::write_unwhitened(const Samples& samples, MatrixView<float> out) const {
  write(samples, false, out);
}

std::size_t ScoredGene::overlap(const ScoredGene& other) const {
  if (observed_.empty() || other.observed_.empty()) return std::min(n_observed_, other.n_observed_);
  std::size_t count = 0;
  for (std::size_t word = 0; word < observed_.size(); ++word) {
    count += std::bitset<64>(observed_[word] & other.observed_[word]).count();
  }
  return count;
}

// Columns are an odd number of cache lines apart, so that they do not evict each other.
FeatureTable::FeatureTable(const Samples& samples, std::size_t capacity)
    : samples_(samples),
      stride_(((samples.n + 15) / 16 | 1U) * 16),
      values_(stride_ * kFeatures * capacity) {}

void FeatureTable::set(std::size_t slot, const ScoredGene& gene) {
  float* const start = values_.data() + slot * kFeatures * stride_;
  gene.write_features(samples_, {start, samples_.n, kFeatures, stride_});
}

const float* FeatureTable::feature(std::size_t slot, std::size_t j) const {
  return values_.data() + (slot * kFeatures + j) * stride_;
}

MatrixView<const float> FeatureTable::first(std::size_t n_genes) const {
  return {values_.data(), samples_.n, n_genes * kFeatures, stride_};
}

std::vector<double> without_covariates(const Expression& scores, std::size_t gene,
                                       const Samples& samples) {
  std::vector<double> values = scores.stored(gene);
  if (samples.adjustment.rank() == samples.adjustment.shared().intercept_rows().size())
    return values;
  const Strata batches(scores.batches, samples.n);
  const Indices sizes = RankedGene(values, batches).sizes();
  double tied_pairs = 0;
  for (std::size_t b = 1; b < sizes.size(); ++b) tied_pairs += sizes[b] * (sizes[b] - 1.0);
  const auto n = static_cast<double>(values.size() - sizes[0]);
  if (tied_pairs > kMostTiedPairs * n * n / static_cast<double>(batches.members.size()))
    return values;
  std::vector<float> residuals(samples.n);
  ScoredGene(scores, gene, samples, 1).write_unwhitened(samples, {residuals.data(), samples.n, 1});
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) values[i] = residuals[i];
  }
  return values;
}

}  // namespace copulanet::cdd
