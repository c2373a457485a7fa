// A samples x genes matrix, in memory that follows its non-zero values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/math/matrix_view.h"

namespace copulanet {

// Some of a gene's values, in the order of the samples. The others are 0.
struct Entries {
  const double* values;
  const int* rows;  // null if every sample has an entry
  std::size_t count;

  std::size_t sample(std::size_t k) const { return rows == nullptr ? k : rows[k]; }

  // The first entry at or after `sample`.
  std::size_t first_from(std::size_t sample) const {
    if (rows == nullptr) return sample;
    return std::lower_bound(rows, rows + count, static_cast<std::int64_t>(sample)) - rows;
  }

  std::vector<double> dense(std::size_t n_samples) const {
    std::vector<double> all(n_samples);
    for (std::size_t k = 0; k < count; ++k) all[sample(k)] = values[k];
    return all;
  }
};

// Owned elsewhere: dense if `starts` is null, else compressed by column. Sparse scores stay sparse
// by being stored less the score of a zero, which `zeros` holds for each batch and gene.
struct Expression {
  std::size_t n_samples;
  std::size_t n_genes;
  const double* values;
  const int* rows = nullptr;
  const int* starts = nullptr;
  MatrixView<const double> zeros{};
  const int* batches = nullptr;  // of each sample, from 1
  const int* picks = nullptr;  // the stored column of each gene, from 1; null if they are in order

  bool is_sparse() const { return starts != nullptr; }
  double n_cells() const { return static_cast<double>(n_samples) * static_cast<double>(n_genes); }
  std::size_t column_of(std::size_t j) const { return picks == nullptr ? j : picks[j] - 1; }
  const double* zeros_of(std::size_t j) const { return zeros.column(column_of(j)); }

  // Gene j as it is stored. Within a batch that has the order of its values.
  Entries entries(std::size_t j) const {
    j = column_of(j);
    if (!is_sparse()) return {values + j * n_samples, nullptr, n_samples};
    return {values + starts[j], rows + starts[j],
            static_cast<std::size_t>(starts[j + 1] - starts[j])};
  }

  // The values of gene j. They lie in `buffer` if they had to be expanded.
  const double* gene(std::size_t j, std::vector<double>& buffer) const {
    if (!is_sparse()) return entries(j).values;
    buffer = entries(j).dense(n_samples);
    const double* const own_zeros = zeros_of(j);
    for (std::size_t i = 0; i < n_samples; ++i) buffer[i] += own_zeros[batches[i] - 1];
    return buffer.data();
  }
};

}  // namespace copulanet
