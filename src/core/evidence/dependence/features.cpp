#include "core/evidence/dependence/features.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <memory>
#include <utility>

#include "core/math/arrays.h"

namespace copulanet::cdd {

namespace {

template <class Write>
std::vector<float> whole_column(std::size_t n, Write write) {
  std::vector<float> column(n);
  for (std::size_t k = 0; k < count_chunks(n); ++k)
    write(k, MatrixView<float>{&column[k * kChunkRows], rows_in_chunk(n, k), 1});
  return column;
}

}  // namespace

ScoredGene::ScoredGene(const Expression& scores, std::size_t gene, const Samples& samples,
                       Chunked& features)
    : scores_(&scores), samples_(&samples), gene_(gene), n_observed_(samples.n) {
  find_missing();
  if (scores.is_sparse()) index_sparse(features.cols());
  Chunked observed(observed_.empty() ? 0 : samples.n, 1);
  for (std::size_t i = 0; i < observed.rows(); ++i)
    observed[i / kChunkRows].data[i % kChunkRows] = has(i) ? 1 : 0;
  const Chunked* const mask = observed_.empty() ? nullptr : &observed;
  for (std::size_t k = 0; k < features.n_chunks(); ++k) write_raw(k, features[k]);
  std::array<float, kFeatures> whole{};
  for (std::size_t j = 0; j < features.cols(); ++j)
    whole[j] = std::max(kLeastSquares, features.sum_of_squares(j));
  fit_ = samples.adjustment.fit(features, mask);
  if (samples.whitened) {
    past_ = OwnPast(features, samples.order);
    for (std::size_t k = 0; k < features.n_chunks(); ++k)
      past_.remove(k, features[k], samples.order);
    whitened_fit_ = samples.whitened->fit(features, mask);
  }
  orthonormalise(features, whole);
}

void ScoredGene::find_missing() {
  const Entries entries = scores_->entries(gene_);
  const std::size_t n = scores_->n_samples;
  for (std::size_t k = 0; k < entries.count; ++k) {
    if (!std::isnan(entries.values[k])) continue;
    if (observed_.empty()) {
      observed_.assign((n + 63) / 64, ~0ULL);
      observed_.back() >>= (64 - n % 64) % 64;
    }
    const std::size_t i = entries.sample(k);
    observed_[i / 64] ^= 1ULL << (i % 64);
    --n_observed_;
  }
}

void ScoredGene::index_sparse(std::size_t n_features) {
  const Expression& scores = *scores_;
  zeros_.resize(static_cast<Eigen::Index>(scores.zeros.rows),
                static_cast<Eigen::Index>(n_features));
  std::copy_n(scores.zeros_of(gene_), zeros_.rows(), zeros_.data());
  write_rank_polynomials(view_into(zeros_));
  zeros_ = -zeros_;
  const Entries entries = scores.entries(gene_);
  for (std::size_t k = 0; k <= count_chunks(scores.n_samples); ++k)
    starts_.push_back(
        static_cast<int>(entries.rows - scores.rows + entries.first_from(k * kChunkRows)));
}

// Only the stored entries need their polynomials worked out.
void ScoredGene::write_sparse(std::size_t chunk, MatrixView<float> out) const {
  const int* const rows = scores_->rows + starts_[chunk];
  const double* const values = scores_->values + starts_[chunk];
  const double* const zeros = scores_->zeros_of(gene_);
  const auto count = static_cast<std::size_t>(starts_[chunk + 1] - starts_[chunk]);
  float buffer[kFeatures * kChunkRows];
  const MatrixView<float> stored{buffer, count, out.cols, kChunkRows};
  for (std::size_t k = 0; k < count; ++k)
    buffer[k] = static_cast<float>(values[k] + zeros[scores_->batches[rows[k]] - 1]);
  write_rank_polynomials(stored);
  for (std::size_t j = 0; j < out.cols; ++j) std::fill_n(out.column(j), out.rows, 0.0F);
  samples_->adjustment.batches().subtract(chunk, view_into(zeros_), out);
  for (std::size_t j = 0; j < out.cols; ++j) {
    for (std::size_t k = 0; k < count; ++k)
      out.column(j)[static_cast<std::size_t>(rows[k]) % kChunkRows] = stored.column(j)[k];
  }
}

void ScoredGene::write_raw(std::size_t chunk, MatrixView<float> out) const {
  if (scores_->is_sparse()) {
    write_sparse(chunk, out);
  } else {
    const auto n = static_cast<Eigen::Index>(out.rows);
    const double* const values = scores_->entries(gene_).values + chunk * kChunkRows;
    Eigen::ArrayXf::Map(out.data, n) = Eigen::ArrayXd::Map(values, n).cast<float>();
    write_rank_polynomials(out);
  }
  clear_missing(chunk, out);
}

void ScoredGene::clear_missing(std::size_t chunk, MatrixView<float> out) const {
  for (std::size_t first = 0; !observed_.empty() && first < out.rows; first += 64) {
    std::uint64_t missing = ~observed_[(chunk * kChunkRows + first) / 64];
    for (; missing != 0; missing &= missing - 1) {
      const std::size_t i = first + __builtin_ctzll(missing);
      for (std::size_t j = 0; i < out.rows && j < out.cols; ++j) out.column(j)[i] = 0;
    }
  }
}

// A feature becomes 0 if too little is left of its sum of squares `whole` to rise above rounding.
void ScoredGene::orthonormalise(Chunked& features, const std::array<float, kFeatures>& whole) {
  for (std::size_t j = 0; j < features.cols(); ++j) {
    const float left = features.sum_of_squares(j);
    scales_[j] = left > kAliased * whole[j] ? 1 / std::sqrt(left) : 0;
    for (std::size_t later = j + 1; later < features.cols(); ++later) {
      double sum = 0;
      for (std::size_t k = 0; k < features.n_chunks(); ++k)
        sum += dot(features[k].column(j), features[k].column(later), features[k].rows);
      shares_[j][later] = static_cast<float>(sum * scales_[j]);
    }
    for (std::size_t k = 0; k < features.n_chunks(); ++k) take_out(j, features[k]);
  }
}

void ScoredGene::take_out(std::size_t j, MatrixView<float> features) const {
  const std::size_t n_later = features.cols - j - 1;
  rescale(features.column(j), scales_[j], features.rows);
  subtract_product(features.columns(j, 1), {shares_[j].data() + j + 1, 1, n_later},
                   features.columns(j + 1, n_later));
}

void ScoredGene::write_unwhitened(std::size_t chunk, MatrixView<float> out) const {
  write_raw(chunk, out);
  samples_->adjustment.remove(fit_, chunk, out);
  clear_missing(chunk, out);
}

void ScoredGene::write(std::size_t chunk, MatrixView<float> out) const {
  write_unwhitened(chunk, out);
  if (samples_->whitened) {
    past_.remove(chunk, out, samples_->order);
    samples_->whitened->remove(whitened_fit_, chunk, out);
    clear_missing(chunk, out);
  }
  for (std::size_t j = 0; j < out.cols; ++j) take_out(j, out);
}

std::vector<float> ScoredGene::normal_score() const {
  return whole_column(samples_->n, [this](std::size_t k, auto out) { write(k, out); });
}

std::vector<float> ScoredGene::unwhitened_score() const {
  std::vector<float> column =
      whole_column(samples_->n, [this](std::size_t k, auto out) { write_unwhitened(k, out); });
  const float squares = dot(column.data(), column.data(), column.size());
  rescale(column.data(), has_feature(0) ? 1 / std::sqrt(squares) : 0, column.size());
  return column;
}

float ScoredGene::observed_squares(std::size_t chunk, const float* values) const {
  const std::size_t rows = rows_in_chunk(samples_->n, chunk);
  if (observed_.empty()) return dot(values, values, rows);
  float kept[kChunkRows];
  std::copy_n(values, rows, kept);
  clear_missing(chunk, {kept, rows, 1});
  return dot(kept, kept, rows);
}

std::size_t ScoredGene::overlap(const ScoredGene& other) const {
  if (observed_.empty() || other.observed_.empty()) return std::min(n_observed_, other.n_observed_);
  std::size_t count = 0;
  for (std::size_t word = 0; word < observed_.size(); ++word) {
    count += std::bitset<64>(observed_[word] & other.observed_[word]).count();
  }
  return count;
}

Slabs feature_slabs(std::size_t n_samples, std::vector<const ScoredGene*> genes) {
  const std::size_t n_genes = genes.size();
  return {n_samples, n_genes, kFeatures,
          [genes = std::move(genes)](std::size_t j, std::size_t chunk, MatrixView<float> out) {
            genes[j]->write(chunk, out);
          }};
}

ColumnSource feature_source(const FeatureRequest& request, const ForEach& for_each,
                            const Progress& progress) {
  const std::size_t feature = request.feature;
  const auto fits =
      std::make_shared<std::vector<std::pair<ScoredGene, float>>>(request.genes.size());
  for_each_reported(fits->size(), for_each, progress, [&](std::size_t j) {
    Chunked features(request.samples.n, feature + 1);
    auto& [gene, weight] = (*fits)[j];
    gene = ScoredGene(request.scores, request.genes[j], request.samples, features);
    weight = request.weight == nullptr ? 1 : request.weight(features.column(feature));
  });
  return {static_cast<Eigen::Index>(request.samples.n), static_cast<Eigen::Index>(fits->size()),
          [fits, feature](std::size_t j, std::size_t chunk, MatrixView<float> out) {
            const auto& [gene, weight] = (*fits)[j];
            alignas(64) float buffer[kFeatures * kChunkRows];
            gene.write(chunk, {buffer, out.rows, feature + 1, kChunkRows});
            const auto n = static_cast<Eigen::Index>(out.rows);
            Eigen::ArrayXf::Map(out.data, n) =
                weight * Eigen::ArrayXf::Map(buffer + feature * kChunkRows, n);
          }};
}

}  // namespace copulanet::cdd
