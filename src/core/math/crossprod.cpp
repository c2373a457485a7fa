#include "core/math/crossprod.h"

#include <algorithm>

#include "core/memory.h"
#include "core/tasks.h"

#define COPULANET_KERNELS "core/math/crossprod_kernels.h"
#include "core/math/for_each_isa.h"

namespace copulanet {

namespace {
// A block of a panel stays in the first-level cache, and a block of B in the second.
constexpr std::size_t kRowBlock = 256;
constexpr std::size_t kColumnBlock = 96;
}  // namespace

template <class T>
PackedColumns<T>::PackedColumns(MatrixView<const double> a) {
  pack(a);
}

template <class T>
PackedColumns<T>::PackedColumns(MatrixView<const float> a) {
  pack(a);
}

template <class T>
template <class Source>
void PackedColumns<T>::pack(MatrixView<const Source> a) {
  const std::size_t width = COPULANET_DISPATCH(panel_width<T>)();
  rows_ = a.rows;
  cols_ = a.cols;
  const std::size_t size = (cols_ + width - 1) / width * width * rows_;
  panels_.reserve(size);
  prefer_huge_pages(panels_.data(), size);
  panels_.resize(size);
  for (std::size_t j = 0; j < cols_; ++j) {
    T* to = panels_.data() + j / width * width * rows_ + j % width;
    for (std::size_t row = 0; row < rows_; ++row)
      to[row * width] = static_cast<T>(a.column(j)[row]);
  }
}

template <class T>
void PackedColumns<T>::crossprod(MatrixView<const T> b, MatrixView<T> out) const {
  const std::size_t cols = std::min(cols_, out.rows);
  const std::size_t width = COPULANET_DISPATCH(panel_width<T>)();
  const auto multiply = COPULANET_DISPATCH(multiply_panel<T>);
  for (std::size_t j = 0, count = 0; j < b.cols; j += count) {
    // A few last columns are not worth a pass of their own over A.
    count = b.cols - j <= kColumnBlock + kColumnBlock / 2 ? b.cols - j : kColumnBlock;
    for (std::size_t row = 0; row == 0 || row < rows_; row += kRowBlock) {
      throw_if_cancelled();
      const MatrixView<const T> block{b.column(j) + row, std::min(kRowBlock, rows_ - row), count,
                                      b.stride};
      for (std::size_t i = 0; i < cols; i += width) {
        const T* const panel = panels_.data() + i * rows_ + row * width;
        multiply(panel, i + width < cols ? panel + width * rows_ : panel, block,
                 {out.column(j) + i, std::min(width, cols - i), count, out.stride}, row > 0);
      }
    }
  }
}

template class PackedColumns<float>;
template class PackedColumns<double>;

void gram(MatrixView<const double> a, MatrixView<double> out) {
  for (std::size_t j = 0; j < a.cols; ++j) std::fill_n(out.column(j), a.cols, 0.0);
  for (std::size_t row = 0; row < a.rows; row += 2 * kRowBlock) {
    throw_if_cancelled();
    const std::size_t count = std::min(2 * kRowBlock, a.rows - row);
    COPULANET_DISPATCH(add_gram)({a.data + row, count, a.cols, a.stride}, out);
  }
  for (std::size_t j = 0; j < a.cols; ++j) {
    for (std::size_t i = 0; i < j; ++i) out.column(j)[i] = out.column(i)[j];
  }
}

}  // namespace copulanet
