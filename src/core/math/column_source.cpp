#include "core/math/column_source.h"

#include <algorithm>
#include <utility>

namespace copulanet {

using Eigen::Index;
using Eigen::MatrixXf;

namespace {

// A slab holds about this many values, and at least one chunk.
constexpr std::size_t kSlabValues = std::size_t{1} << 22U;

// Items are written this many at a time, so that what they share is read once for them all.
constexpr std::size_t kItemsAtOnce = 32;

std::size_t slab_rows(std::size_t rows, std::size_t cols) {
  return std::min(rows, (1 + kSlabValues / kChunkRows / cols) * kChunkRows);
}

}  // namespace

void for_each_span(Index n, Index size, const ForEach& for_each,
                   const std::function<void(Index, Index)>& run) {
  for_each_block(n, size, for_each, [&](std::size_t first, std::size_t count) {
    run(static_cast<Index>(first), static_cast<Index>(count));
  });
}

void for_each_column(Index n, const ForEach& for_each, const std::function<void(Index)>& run) {
  constexpr Index kSpan = 64;
  for_each_span(n, kSpan, for_each, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) run(j);
  });
}

void for_each_reported(std::size_t n, const ForEach& for_each, const Progress& progress,
                       const std::function<void(std::size_t)>& task) {
  constexpr std::size_t kBatch = 1024;
  for_each_block(n, kBatch, in_sequence, [&](std::size_t first, std::size_t count) {
    for_each(count, [&](std::size_t k) { task(first + k); });
    progress(static_cast<double>(first + count) / static_cast<double>(n));
  });
}

Slabs::Slabs(std::size_t rows, std::size_t n_items, std::size_t width, Write write)
    : rows_(rows),
      n_items_(n_items),
      spacing_(n_items | 1U),
      width_(width),
      write_(std::move(write)),
      held_(slab_rows(rows, spacing_ * width), spacing_ * width) {}

void Slabs::pass(std::size_t n_tasks, const ForEach& for_each, const Progress& progress,
                 const std::function<void(std::size_t, std::size_t)>& use) {
  const std::size_t n_chunks = count_chunks(rows_);
  for_each_block(n_chunks, held_.n_chunks(), in_sequence, [&](std::size_t first, std::size_t n) {
    const auto write_items = [&](std::size_t from, std::size_t count) {
      for (std::size_t chunk = first; chunk < first + n; ++chunk) {
        for (std::size_t i = from; i < from + count; ++i) write_(i, chunk, item(chunk, i));
      }
    };
    if (std::exchange(first_, first) != first)
      for_each_block(n_items_, kItemsAtOnce, for_each, write_items);
    for_each(n_tasks, [&](std::size_t task) {
      for (std::size_t chunk = first; chunk < first + n; ++chunk) use(task, chunk);
    });
    progress(static_cast<double>(first + n) / static_cast<double>(n_chunks));
  });
}

ColumnSource ColumnSource::of(const MatrixXf& matrix) {
  return {matrix.rows(), matrix.cols(),
          [all = view_into(matrix)](std::size_t j, std::size_t chunk, MatrixView<float> out) {
            std::copy_n(all.column(j) + chunk * kChunkRows, out.rows, out.data);
          }};
}

ColumnSource ColumnSource::take(const Positions& columns) const {
  return {rows, static_cast<Index>(columns.size()),
          [columns, all = write](std::size_t j, std::size_t chunk, MatrixView<float> out) {
            all(columns[j], chunk, out);
          }};
}

MatrixXf ColumnSource::whole(const ForEach& for_each) const {
  MatrixXf out(rows, cols);
  for_each_column(cols, for_each, [&](Index j) {
    for (std::size_t k = 0; k < count_chunks(rows); ++k)
      write(j, k, view_into(out.col(j)).row_range(k * kChunkRows, rows_in_chunk(rows, k)));
  });
  return out;
}

MatrixXf cross_products(const ColumnSource& left, const ColumnSource& right,
                        const ForEach& for_each, const Progress& progress) {
  constexpr std::size_t kBlock = 256;
  const auto n_left = static_cast<std::size_t>(left.cols);
  const auto n_right = static_cast<std::size_t>(right.cols);
  Slabs slabs(left.rows, n_left + n_right, 1, [&](std::size_t j, std::size_t k, auto out) {
    j < n_left ? left.write(j, k, out) : right.write(j - n_left, k, out);
  });
  MatrixXf out = MatrixXf::Zero(left.cols, right.cols);
  const std::size_t n_tasks = (n_right + kBlock - 1) / kBlock;
  slabs.pass(n_tasks, for_each, progress, [&](std::size_t task, std::size_t chunk) {
    const std::size_t first = task * kBlock;
    const std::size_t count = std::min(kBlock, n_right - first);
    add_products(slabs.across(chunk, 0, 0, n_left), slabs.across(chunk, 0, n_left + first, count),
                 view_into(out).columns(first, count));
  });
  return out;
}

MatrixXf own_products(const ColumnSource& columns, const ForEach& for_each) {
  constexpr std::size_t kBlock = 48;
  const auto n = static_cast<std::size_t>(columns.cols);
  Slabs slabs(columns.rows, n, 1, columns.write);
  MatrixXf out = MatrixXf::Zero(columns.cols, columns.cols);
  const std::size_t n_tasks = (n + kBlock - 1) / kBlock;
  slabs.pass(n_tasks, for_each, unreported, [&](std::size_t task, std::size_t chunk) {
    const std::size_t first = task * kBlock;
    const std::size_t count = std::min(kBlock, n - first);
    add_products(slabs.across(chunk, 0, first, count), slabs.across(chunk, 0, first, n - first),
                 view_into(out).row_range(first, count).columns(first, n - first));
  });
  return out.selfadjointView<Eigen::Upper>();
}

MatrixXf product(const ColumnSource& left, const MatrixXf& right, const ForEach& for_each) {
  const MatrixXf negated = -right;
  MatrixXf out = MatrixXf::Zero(left.rows, right.cols());
  for_each(count_chunks(left.rows), [&](std::size_t chunk) {
    const Chunked held(rows_in_chunk(left.rows, chunk), kItemsAtOnce);
    for_each_block(left.cols, kItemsAtOnce, in_sequence, [&](std::size_t first, std::size_t n) {
      for (std::size_t j = 0; j < n; ++j) left.write(first + j, chunk, held[0].columns(j, 1));
      subtract_product(held[0].columns(0, n), view_into(negated).row_range(first, n),
                       view_into(out).row_range(chunk * kChunkRows, held.rows()));
    });
  });
  return out;
}

}  // namespace copulanet
