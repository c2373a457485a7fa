// A samples x genes matrix, in memory that follows its non-zero values.
#pragma once

#include <cstddef>
#include <vector>

#include "core/math/matrix_view.h"

namespace copulanet {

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

  bool is_sparse() const { return starts != nullptr; }

  // Gene j as it is stored. Within a batch that has the order of its values.
  std::vector<double> stored(std::size_t j) const {
    if (!is_sparse()) return {values + j * n_samples, values + (j + 1) * n_samples};
    std::vector<double> dense(n_samples);
    for (int entry = starts[j]; entry < starts[j + 1]; ++entry) dense[rows[entry]] = values[entry];
    return dense;
  }

  // The values of gene j. They lie in `buffer` if they had to be expanded.
  const double* gene(std::size_t j, std::vector<double>& buffer) const {
    if (!is_sparse()) return values + j * n_samples;
    buffer = stored(j);
    for (std::size_t i = 0; i < n_samples; ++i) buffer[i] += zeros.column(j)[batches[i] - 1];
    return buffer.data();
  }
};

}  // namespace copulanet
