#include "core/math/components.h"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <random>

#include "core/math/columns.h"

namespace copulanet {

using Eigen::Index;
using Eigen::MatrixXf;

namespace {

// Each round multiplies a component's share of the subspace by its variance.
constexpr int kRounds = 2;

// A sum over the columns is split into this many, whatever the threads, and added in order.
constexpr Index kPartialSums = 8;

// An orthonormal basis of the sums of the columns, under the weights that `weigh(block, first)`
// gives for each block of them, a row a sum.
MatrixXf basis_of_sums(const ColumnSource& columns, Index count,
                       const std::function<MatrixXf(const MatrixXf&, Index)>& weigh,
                       const ForEach& for_each) {
  const Index share = std::max(columns.block_width(), columns.cols / kPartialSums + 1);
  std::vector<MatrixXf> sums((columns.cols + share - 1) / share);
  for_each_span(columns.cols, share, for_each, [&](Index start, Index size) {
    MatrixXf& sum = sums[start / share] = MatrixXf::Zero(columns.rows, count);
    for_each_span(size, columns.block_width(), in_sequence, [&](Index first, Index n) {
      throw_if_cancelled();
      const MatrixXf block = columns.block(start + first, n);
      sum.noalias() += block * weigh(block, start + first).transpose();
    });
  });
  for (std::size_t k = 1; k < sums.size(); ++k) sums[0] += sums[k];
  return orthonormal_basis(sums[0].cast<double>()).cast<float>();
}

// The standard fixes this generator's output, so the start is the same everywhere.
MatrixXf random_weights(Index rows, Index cols) {
  std::mt19937 generator;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  MatrixXf weights(rows, cols);
  std::generate_n(weights.data(), weights.size(),
                  [&] { return std::ldexp(static_cast<float>(generator()), -31) - 1; });
  return weights;
}

MatrixXf leading_basis(const ColumnSource& columns, Index count, const ForEach& for_each) {
  const MatrixXf start = random_weights(count, columns.cols);
  const auto at_random = [&](const MatrixXf& block, Index first) -> MatrixXf {
    return start.middleCols(first, block.cols());
  };
  MatrixXf basis = basis_of_sums(columns, count, at_random, for_each);
  const bool spans_all = count >= std::min(columns.rows, columns.cols);
  for (int round = 0; round < kRounds && !spans_all && basis.cols() > 0; ++round) {
    const PackedColumns<float> last = packed(basis);
    const auto by_loading = [&](const MatrixXf& block, Index) {
      MatrixXf loadings(basis.cols(), block.cols());
      last.crossprod(float_view(block), float_view(loadings));
      return loadings;
    };
    basis = basis_of_sums(columns, basis.cols(), by_loading, for_each);
  }
  return basis;
}

}  // namespace

Components leading_components(const ColumnSource& columns, Index count, const ForEach& for_each) {
  const MatrixXf basis =
      leading_basis(columns, std::min({count, columns.rows, columns.cols}), for_each);
  if (basis.cols() == 0) return {MatrixXf::Zero(1, columns.cols), Eigen::VectorXf::Zero(1)};
  const MatrixXf loadings = cross_products(ColumnSource::of(basis), columns, for_each);
  const Eigen::SelfAdjointEigenSolver<MatrixXf> rotation(loadings * loadings.transpose());
  return {rotation.eigenvectors().transpose() * loadings, rotation.eigenvalues().cwiseMax(0)};
}

MatrixXf unit_columns(MatrixXf matrix) {
  for (Index j = 0; j < matrix.cols(); ++j) matrix.col(j).normalize();
  return matrix;
}

std::vector<Positions> nearest_columns(const MatrixXf& columns, const Positions& among,
                                       std::size_t count, const ForEach& for_each) {
  const ColumnSource others = ColumnSource::of(columns).take(among);
  const PackedColumns<float> table = packed(others.block(0, others.cols));
  std::vector<Positions> nearest(columns.cols());
  for_each_span(columns.cols(), others.block_width(), for_each, [&](Index first, Index n) {
    MatrixXf cosines(others.cols, n);
    table.crossprod(float_view(columns.middleCols(first, n)), float_view(cosines));
    for (Index j = first; j < first + n; ++j) {
      const float* const cosine = cosines.col(j - first).data();
      for (const Index i :
           largest(others.cols, count + 1, [&](Index k) { return std::abs(cosine[k]); })) {
        if (among[i] != j && nearest[j].size() < count) nearest[j].push_back(among[i]);
      }
    }
  });
  return nearest;
}

}  // namespace copulanet
