#include "core/regression/design.h"

#include <algorithm>

#include "core/memory.h"
#include "core/regression/constants.h"
#include "core/regression/descent.h"

namespace copulanet {

namespace {

constexpr std::size_t kTermsPerTask = 48;

template <class Matrix>
auto top_rows(Matrix& matrix, Eigen::Index n_rows) {
  using Scalar = std::remove_pointer_t<decltype(matrix.data())>;
  return MatrixView<Scalar>{matrix.data(), static_cast<std::size_t>(n_rows),
                            static_cast<std::size_t>(matrix.cols()),
                            static_cast<std::size_t>(matrix.outerStride())};
}

}  // namespace

Design::Design(Eigen::Index n_rows, Eigen::Index n_terms, const ColumnSource& source,
               const ForEach& for_each)
    : n_rows_(n_rows), columns_(padded(n_rows), n_terms), lengths_(n_terms) {
  prefer_huge_pages(columns_.data(), columns_.size());
  for_each_block(n_terms, kTermsPerTask, for_each, [&](Eigen::Index first, Eigen::Index count) {
    for (Eigen::Index term = first; term < first + count; ++term) {
      Eigen::VectorXd column = source(term);
      lengths_[term] = normalise(column);
      columns_.col(term).head(n_rows) = column.cast<float>();
      columns_.col(term).tail(columns_.rows() - n_rows).setZero();
    }
  });
  packed_ = PackedColumns<float>(top_rows(columns(), n_rows));
}

bool Design::gram_fits(double n_rows, double n_terms) {
  return n_terms <= std::min(kMostGramTerms, kMostGramTermsPerRow * n_rows);
}

void Design::share_gram_if_cheaper(double n_paths, double df, const ForEach& for_each) {
  const auto terms = static_cast<double>(n_terms());
  if (!gram_fits(static_cast<double>(n_rows_), terms)) return;
  if (terms * terms > kPackedGain * n_paths * df * df) return;
  gram_.resize(padded(n_terms()), n_terms());
  prefer_huge_pages(gram_.data(), gram_.size());
  // Each block is formed down to the diagonal, and mirrored.
  for_each_block(n_terms(), kTermsPerTask, for_each, [&](Eigen::Index first, Eigen::Index count) {
    auto block = gram_.middleCols(first, count);
    packed_.crossprod(top_rows(columns(), n_rows_).columns(first, count),
                      top_rows(block, first + count));
    block.bottomRows(gram_.rows() - n_terms()).setZero();
    gram_.block(first, 0, count, first) = block.topRows(first).transpose();
  });
}

void Design::products(const Eigen::Ref<const Eigen::MatrixXf>& b,
                      Eigen::Ref<Eigen::MatrixXf> out) const {
  packed_.crossprod(top_rows(b, n_rows_), top_rows(out, n_terms()));
}

Eigen::MatrixXf Design::products(const Eigen::MatrixXd& b) const {
  Eigen::MatrixXf out(n_terms(), b.cols());
  prefer_huge_pages(out.data(), out.size());
  products(b.cast<float>(), out);
  return out;
}

void Design::products_of(const int* terms, std::size_t count, const float* b, float* out) const {
  column_products(top_rows(columns_, columns_.rows()), b, terms, count, out);
}

Eigen::ArrayXf Design::squares_without(const std::vector<int>& rows) const {
  Eigen::ArrayXf squares = Eigen::ArrayXf::Ones(n_terms());
  for (Eigen::Index term = 0; !rows.empty() && term < n_terms(); ++term) {
    squares[term] -= static_cast<float>(product_over(rows, term, term));
  }
  return squares;
}

double Design::product_over(const std::vector<int>& rows, Eigen::Index first,
                            Eigen::Index second) const {
  double total = 0;
  for (const int row : rows) total += columns_(row, first) * columns_(row, second);
  return total;
}

}  // namespace copulanet
