// Matrices that are never held whole, and their products.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>
#include <numeric>
#include <type_traits>
#include <vector>

#include "core/math/chunks.h"
#include "core/tasks.h"

namespace copulanet {

using Positions = std::vector<Eigen::Index>;

inline Positions first_positions(std::size_t n) {
  Positions positions(n);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

template <class Matrix>
auto view_into(Matrix&& matrix) {
  return MatrixView<std::remove_pointer_t<decltype(matrix.data())>>{
      matrix.data(), static_cast<std::size_t>(matrix.rows()),
      static_cast<std::size_t>(matrix.cols()), static_cast<std::size_t>(matrix.outerStride())};
}

// Runs run(first, count) over 0 .. n - 1, in spans of `size`.
void for_each_span(Eigen::Index n, Eigen::Index size, const ForEach& for_each,
                   const std::function<void(Eigen::Index, Eigen::Index)>& run);

// Runs run(j) over 0 .. n - 1, for tasks too short to hand out one by one.
void for_each_column(Eigen::Index n, const ForEach& for_each,
                     const std::function<void(Eigen::Index)>& run);

// Takes the share of a job that is done. Only the thread that hands out the tasks calls it.
using Progress = std::function<void(double)>;

inline void unreported(double /*share*/) {}

// For the part of a job that starts at the share `from` and ends at `to`.
inline Progress part_of(const Progress& whole, double from, double to) {
  return [=](double share) { whole(from + share * (to - from)); };
}

// Runs task(0) .. task(n - 1), and reports between batches of them.
void for_each_reported(std::size_t n, const ForEach& for_each, const Progress& progress,
                       const std::function<void(std::size_t)>& task);

// Items of `width` columns each, held a slab of rows at a time. Memory does not grow with the rows,
// and each value is made once in a pass however many products it enters.
class Slabs {
 public:
  // Threads may call it at once.
  using Write = std::function<void(std::size_t item, std::size_t chunk, MatrixView<float> out)>;

  Slabs(std::size_t rows, std::size_t n_items, std::size_t width, Write write);

  // Runs use(task, chunk) for each task and chunk. Each task takes its chunks in order.
  void pass(std::size_t n_tasks, const ForEach& for_each, const Progress& progress,
            const std::function<void(std::size_t, std::size_t)>& use);

  // During a pass: the columns of one item, and column j of `count` items.
  MatrixView<float> item(std::size_t chunk, std::size_t item) const {
    const MatrixView<float> all = held_[chunk - first_];
    return {all.column(item), rows_in_chunk(rows_, chunk), width_, all.stride * spacing_};
  }
  MatrixView<const float> across(std::size_t chunk, std::size_t j, std::size_t first,
                                 std::size_t count) const {
    return {item(chunk, first).column(j), rows_in_chunk(rows_, chunk), count, held_[0].stride};
  }

 private:
  std::size_t rows_;
  std::size_t n_items_;
  std::size_t spacing_;  // of an item's columns; odd, so that they do not evict each other
  std::size_t width_;
  Write write_;
  Chunked held_;
  std::size_t first_ = SIZE_MAX;  // the first chunk held
};

// Makes a chunk of a column when it is asked for. Threads may call `write` at once.
struct ColumnSource {
  Eigen::Index rows;
  Eigen::Index cols;
  Slabs::Write write;

  // `matrix` must outlive the source.
  static ColumnSource of(const Eigen::MatrixXf& matrix);

  ColumnSource take(const Positions& columns) const;
  Eigen::MatrixXf whole(const ForEach& for_each = in_sequence) const;
};

// left' right
Eigen::MatrixXf cross_products(const ColumnSource& left, const ColumnSource& right,
                               const ForEach& for_each, const Progress& progress = unreported);

// columns' columns
Eigen::MatrixXf own_products(const ColumnSource& columns, const ForEach& for_each);

// left right
Eigen::MatrixXf product(const ColumnSource& left, const Eigen::MatrixXf& right,
                        const ForEach& for_each);

}  // namespace copulanet
