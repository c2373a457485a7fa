// Matrices that are never held whole, and their products.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#include "core/math/crossprod.h"
#include "core/tasks.h"

namespace copulanet {

using Positions = std::vector<Eigen::Index>;

// Runs run(first, count) over 0 .. n - 1, in spans of `size`.
inline void for_each_span(Eigen::Index n, Eigen::Index size, const ForEach& for_each,
                          const std::function<void(Eigen::Index, Eigen::Index)>& run) {
  for_each_block(n, size, for_each, [&](std::size_t first, std::size_t count) {
    run(static_cast<Eigen::Index>(first), static_cast<Eigen::Index>(count));
  });
}

// Runs run(j) over 0 .. n - 1, for tasks too short to hand out one by one.
inline void for_each_column(Eigen::Index n, const ForEach& for_each,
                            const std::function<void(Eigen::Index)>& run) {
  constexpr Eigen::Index kSpan = 64;
  for_each_span(n, kSpan, for_each, [&](Eigen::Index first, Eigen::Index count) {
    for (Eigen::Index j = first; j < first + count; ++j) run(j);
  });
}

// Makes each column when it is asked for. Threads may call `write` at once.
struct ColumnSource {
  Eigen::Index rows;
  Eigen::Index cols;
  std::function<void(Eigen::Index j, float* column)> write;

  // `matrix` must outlive the source.
  static ColumnSource of(const Eigen::MatrixXf& matrix) {
    return {matrix.rows(), matrix.cols(), [&matrix](Eigen::Index j, float* column) {
              std::copy_n(matrix.col(j).data(), matrix.rows(), column);
            }};
  }

  ColumnSource take(const Positions& columns) const {
    return {rows, static_cast<Eigen::Index>(columns.size()),
            [columns, all = write](Eigen::Index j, float* column) { all(columns[j], column); }};
  }

  Eigen::MatrixXf block(Eigen::Index first, Eigen::Index count,
                        const ForEach& for_each = in_sequence) const {
    Eigen::MatrixXf out(rows, count);
    for_each_column(count, for_each, [&](Eigen::Index j) { write(first + j, out.col(j).data()); });
    return out;
  }

  // How many columns to hold at once in each thread.
  Eigen::Index block_width() const {
    constexpr Eigen::Index kValues = Eigen::Index{1} << 21;
    return std::clamp<Eigen::Index>(kValues / std::max<Eigen::Index>(rows, 1), 12, 96);
  }
};

template <class Matrix>
auto float_view(Matrix&& matrix) {
  return MatrixView<std::remove_pointer_t<decltype(matrix.data())>>{
      matrix.data(), static_cast<std::size_t>(matrix.rows()),
      static_cast<std::size_t>(matrix.cols()), static_cast<std::size_t>(matrix.outerStride())};
}

inline PackedColumns<float> packed(const Eigen::MatrixXf& matrix) {
  return PackedColumns<float>(float_view(matrix));
}

// left' right. No more of `left` is held at once than fits in 64 MB.
inline Eigen::MatrixXf cross_products(const ColumnSource& left, const ColumnSource& right,
                                      const ForEach& for_each) {
  constexpr Eigen::Index kHeldValues = Eigen::Index{1} << 24;
  const Eigen::Index held =
      std::max(left.block_width(), kHeldValues / std::max<Eigen::Index>(left.rows, 1));
  Eigen::MatrixXf out(left.cols, right.cols);
  for_each_span(left.cols, held, in_sequence, [&](Eigen::Index top, Eigen::Index height) {
    const PackedColumns<float> part = packed(left.block(top, height, for_each));
    for_each_span(right.cols, right.block_width(), for_each, [&](Eigen::Index at, Eigen::Index n) {
      part.crossprod(float_view(right.block(at, n)), float_view(out.block(top, at, height, n)));
    });
  });
  return out;
}

}  // namespace copulanet
