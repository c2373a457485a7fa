// The predictors that many targets share.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>
#include <vector>

#include "core/math/column_source.h"
#include "core/math/columns.h"
#include "core/math/crossprod.h"
#include "core/regression/constants.h"
#include "core/tasks.h"

namespace copulanet {

// Columns of length 1 (or 0), called terms. They are held in single precision, which doubles the
// speed and errs by about 1e-7, far below the solver's tolerance.
class Design {
 public:
  using ColumnSource = std::function<Eigen::VectorXd(Eigen::Index term)>;

  Design(Eigen::Index n_rows, Eigen::Index n_terms, const ColumnSource& source,
         const ForEach& for_each);

  static bool gram_fits(double n_rows, double n_terms);

  // Forms X'X if that is cheaper than working from X for `n_paths` paths of about `df` terms.
  void share_gram_if_cheaper(double n_paths, double df, const ForEach& for_each);

  Eigen::Index n_rows() const { return n_rows_; }
  Eigen::Index n_terms() const { return columns_.cols(); }
  bool fits_cache() const { return static_cast<double>(columns_.size()) <= kCachedDesign; }
  bool has_gram() const { return gram_.size() > 0; }

  // Columns of X and of X'X are padded with zeros to whole vectors.
  const Eigen::MatrixXf& columns() const { return columns_; }
  const Eigen::MatrixXf& gram() const { return gram_; }

  auto unit_column(Eigen::Index term) const {
    return columns_.col(term).head(n_rows_).cast<double>();
  }

  // The length that a term had at its source.
  double length(Eigen::Index term) const { return lengths_[term]; }

  // X'b. The second form writes to the top of `out`, and ignores any padding of `b`.
  Eigen::MatrixXf products(const Eigen::MatrixXd& b) const;
  void products(const Eigen::Ref<const Eigen::MatrixXf>& b, Eigen::Ref<Eigen::MatrixXf> out) const;

  // The same for a few terms and one padded column.
  void products_of(const int* terms, std::size_t count, const float* b, float* out) const;

  // Each term's squared length without `rows`.
  Eigen::ArrayXf squares_without(const std::vector<int>& rows) const;

  // The product of two terms over `rows` only.
  double product_over(const std::vector<int>& rows, Eigen::Index first, Eigen::Index second) const;

 private:
  Eigen::Index n_rows_;
  Eigen::MatrixXf columns_;
  Eigen::VectorXd lengths_;
  PackedColumns<float> packed_;
  Eigen::MatrixXf gram_;
};

// From each of `left`, takes the product of the matching rows of two blocks of one matrix.
inline void subtract_products(Eigen::Ref<Eigen::ArrayXf> left,
                              const Eigen::Ref<const Eigen::MatrixXf>& first,
                              const Eigen::Ref<const Eigen::MatrixXf>& second) {
  subtract_row_products(left.data(), view_into(first), second.data());
}

// `n` floats, rounded up to whole vectors of the widest instruction set.
constexpr Eigen::Index padded(Eigen::Index n) { return (n + 15) / 16 * 16; }

}  // namespace copulanet
