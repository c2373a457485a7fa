#include "core/math/chunks.h"

#include "core/memory.h"
#include "core/tasks.h"

#define COPULANET_KERNELS "core/math/chunk_kernels.h"
#include "core/math/for_each_isa.h"

namespace copulanet {

namespace {
constexpr std::size_t kLineFloats = 16;

// A chunk of this many columns stays in the second-level cache.
constexpr std::size_t kHeldColumns = 96;
}  // namespace

// Columns start on a cache line, an odd number of lines apart so that they do not evict each other.
Chunked::Chunked(std::size_t rows, std::size_t cols)
    : rows_(rows),
      cols_(cols),
      stride_(((std::min(rows, kChunkRows) + kLineFloats - 1) / kLineFloats | 1U) * kLineFloats) {
  const std::size_t size = n_chunks() * cols * stride_;
  memory_.reset(new float[size + kLineFloats]);
  prefer_huge_pages(memory_.get(), size);
  void* start = memory_.get();
  std::size_t room = (size + kLineFloats) * sizeof(float);
  start_ = static_cast<float*>(
      std::align(kLineFloats * sizeof(float), size * sizeof(float), start, room));
}

std::vector<float> Chunked::column(std::size_t j) const {
  std::vector<float> values(rows_);
  for (std::size_t k = 0; k < n_chunks(); ++k)
    std::copy_n((*this)[k].column(j), (*this)[k].rows, &values[k * kChunkRows]);
  return values;
}

void Chunked::set_column(std::size_t j, const float* values) {
  for (std::size_t k = 0; k < n_chunks(); ++k)
    std::copy_n(values + k * kChunkRows, (*this)[k].rows, (*this)[k].column(j));
}

float Chunked::sum_of_squares(std::size_t j) const {
  double sum = 0;
  for (std::size_t k = 0; k < n_chunks(); ++k)
    sum +=
        COPULANET_DISPATCH(dot<float>)((*this)[k].column(j), (*this)[k].column(j), (*this)[k].rows);
  return static_cast<float>(sum);
}

void add_products(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> out) {
  throw_if_cancelled();
  for (std::size_t i = 0; i < a.cols; i += kHeldColumns) {
    const std::size_t count = std::min(kHeldColumns, a.cols - i);
    COPULANET_DISPATCH(add_products)(a.columns(i, count), b, out.row_range(i, count));
  }
}

void subtract_product(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> out) {
  if (a.cols > 0) COPULANET_DISPATCH(subtract_product)(a, b, out);
}

Levels::Levels(const int* labels, std::size_t rows)
    : stretches_(count_chunks(rows)), sizes_(*std::max_element(labels, labels + rows)) {
  for (std::size_t i = 0; i < rows; ++i) {
    const auto level = static_cast<std::uint32_t>(labels[i] - 1);
    std::vector<Stretch>& stretches = stretches_[i / kChunkRows];
    if (stretches.empty() || stretches.back().level != level)
      stretches.push_back({static_cast<std::uint16_t>(i % kChunkRows), 0, level});
    ++stretches.back().count;
    ++sizes_[level];
  }
}

void Levels::add_sums(std::size_t chunk, MatrixView<const float> columns,
                      MatrixView<double> sums) const {
  const std::vector<Stretch>& own = stretches_[chunk];
  COPULANET_DISPATCH(add_level_sums)(own.data(), own.size(), columns, sums);
}

void Levels::subtract(std::size_t chunk, MatrixView<const float> values,
                      MatrixView<float> columns) const {
  const std::vector<Stretch>& own = stretches_[chunk];
  COPULANET_DISPATCH(subtract_levels)(own.data(), own.size(), values, columns);
}

void write_rank_polynomials(MatrixView<float> columns) {
  if (columns.cols > 1) COPULANET_DISPATCH(write_rank_polynomials)(columns);
}

void write_squashed_powers(MatrixView<float> columns, float squash) {
  COPULANET_DISPATCH(write_squashed_powers)(columns, squash);
}

}  // namespace copulanet
