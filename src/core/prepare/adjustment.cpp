#include "core/prepare/adjustment.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/math/arrays.h"
#include "core/prepare/constants.h"

namespace copulanet {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;

namespace {

template <class Matrix>
auto view(Matrix& matrix) {
  return MatrixView<std::remove_pointer_t<decltype(matrix.data())>>{
      matrix.data(), static_cast<std::size_t>(matrix.rows()),
      static_cast<std::size_t>(matrix.cols())};
}

std::size_t count_rows(const std::vector<Run>& runs) {
  std::size_t count = 0;
  for (const Run& run : runs) count += run.count;
  return count;
}

// a' b over some rows.
MatrixXd products(MatrixView<const float> a, MatrixView<const float> b,
                  const std::vector<Run>& rows) {
  MatrixXd out = MatrixXd::Zero(static_cast<Index>(a.cols), static_cast<Index>(b.cols));
  for (Index i = 0; i < out.rows(); ++i) {
    for (Index j = 0; j < out.cols(); ++j) {
      for (const auto& [first, count] : rows)
        out(i, j) += dot(a.column(i) + first, b.column(j) + first, count);
    }
  }
  return out;
}

// Columns that repeat each other, to rounding, share their slope.
MatrixXd safe_inverse(MatrixXd gram) {
  gram.diagonal().array() += kAliased * std::max(1.0, gram.trace());
  return gram.llt().solve(MatrixXd::Identity(gram.rows(), gram.cols()));
}

void subtract(const MatrixXf& fitted, MatrixView<float> columns) {
  for (std::size_t j = 0; j < columns.cols; ++j)
    add_scaled(columns.column(j), -1.0, view(fitted).column(j), columns.rows);
}

}  // namespace

// Removes the means of the batches and groups, over the samples that one gene has.
class Adjustment::Centring {
 public:
  Centring(const std::vector<Nuisance<float>>& means, const float* observed)
      : observed_(observed), means_(observed == nullptr ? means : own_) {
    if (observed == nullptr) return;
    for (const Nuisance<float>& factor : means) own_.push_back(factor.with_scale(observed));
  }

  void operator()(MatrixView<float> columns) const {
    for (std::size_t j = 0; j < columns.cols; ++j) {
      if (observed_ != nullptr) multiply(columns.column(j), observed_, columns.rows);
      centre(columns.column(j), columns.rows);
    }
  }

 private:
  // Crossed factors are removed in turn until nothing changes.
  void centre(float* column, std::size_t n) const {
    float before = HUGE_VALF;
    for (int round = 0; round < kMostCentringRounds; ++round) {
      for (const Nuisance<float>& factor : means_) factor.remove(column);
      if (means_.size() == 1) return;
      const float after = dot(column, column, n);
      if (after >= (1 - kAliased) * before) return;
      before = after;
    }
  }

  const float* observed_;
  std::vector<Nuisance<float>> own_;
  const std::vector<Nuisance<float>>& means_;
};

// Fits the shared terms and a gene's curves in turn, each to what the other leaves.
class Adjustment::Backfit {
 public:
  Backfit(const Adjustment& adjustment, MatrixView<float> columns, const float* observed)
      : adjustment_(adjustment),
        centre_(adjustment.means_, observed),
        columns_(columns),
        width_(static_cast<Index>(columns.cols)),
        fit_{MatrixXf::Zero(adjustment.terms_.cols(), width_ + 1),
             MatrixXf::Zero(adjustment.n_powers_, width_)} {
    centre_(columns_);
    if (observed == nullptr || adjustment.terms_.cols() == 0) return;
    MatrixXf terms = adjustment.terms_;
    centre_(view(terms));
    inverse_ = safe_inverse(with_terms(view(terms)).cast<double>()).cast<float>();
  }

  GeneFit run() {
    if (adjustment_.terms_.cols() == 0) return fit_;
    fit_terms();
    if (adjustment_.curves_.empty()) return fit_;
    set_index();
    for (int round = 0; round < kBackfitRounds; ++round) {
      fit_curves();
      fit_terms();
    }
    return fit_;
  }

 private:
  MatrixXf with_terms(MatrixView<const float> columns) const {
    MatrixXf out(adjustment_.terms_.cols(), static_cast<Index>(columns.cols));
    adjustment_.by_term_.crossprod(columns, view(out));
    return out;
  }

  void fit_terms() {
    MatrixXf slopes = with_terms(columns_);
    if (inverse_.size() > 0) slopes = inverse_.lazyProduct(slopes).eval();
    fit_.slopes.leftCols(width_) += slopes;
    subtract(adjustment_.times_terms(slopes), columns_);
    centre_(columns_);
  }

  // The index has variance 1.
  void set_index() {
    auto index = fit_.slopes.col(width_).head(adjustment_.n_linear_);
    index = fit_.slopes.col(0).head(adjustment_.n_linear_).normalized();
    index *= std::sqrt(static_cast<float>(columns_.rows));
    powers_ = adjustment_.powers_of(adjustment_.times_terms(fit_.slopes.col(width_)));
    centre_(view(powers_));
    for (const Curve& curve : adjustment_.curves_) {
      const auto own = view(powers_).columns(0, curve.degree);
      curve_inverses_.push_back(safe_inverse(products(own, own, curve.rows)));
    }
  }

  void fit_curves() {
    MatrixXf curves(adjustment_.n_powers_, width_);
    auto inverse = curve_inverses_.begin();
    for (const Curve& curve : adjustment_.curves_) {
      const MatrixXd sums = products(view(powers_).columns(0, curve.degree), columns_, curve.rows);
      curves.middleRows(curve.first, curve.degree) = inverse++->lazyProduct(sums).cast<float>();
    }
    fit_.curves += curves;
    adjustment_.subtract_curves(powers_, curves, columns_);
    centre_(columns_);
  }

  const Adjustment& adjustment_;
  Centring centre_;
  MatrixView<float> columns_;
  Index width_;
  GeneFit fit_;
  MatrixXf inverse_;  // of the terms' products over the observed samples; empty if all are
  MatrixXf powers_;
  std::vector<MatrixXd> curve_inverses_;
};

Adjustment::Adjustment(const SampleDesign& design)
    : shared_(design.batches, design.terms, std::vector<float>(design.terms.rows, 1).data()),
      terms_(design.terms.rows, shared_.basis().size()),
      n_linear_(std::min(static_cast<Index>(design.n_linear), terms_.cols())),
      rank_(shared_.rank()) {
  const std::vector<float> ones(design.terms.rows, 1);
  means_.emplace_back(design.batches, design.terms.columns(0, 0), ones.data());
  for (const int* const group : design.groups)
    rank_ += means_.emplace_back(group, design.terms.columns(0, 0), ones.data()).rank() - 1;
  for (std::size_t j = 0; j < shared_.basis().size(); ++j)
    std::copy(shared_.basis()[j].begin(), shared_.basis()[j].end(), view(terms_).column(j));
  const MatrixXf transposed = terms_.transpose();
  by_term_ = PackedColumns<float>(MatrixView<const float>(view(terms_)));
  by_sample_ = PackedColumns<float>(view(transposed));
  if (n_linear_ > 0) add_curves();
}

// Small batches share one curve. A curve bends more as the cube root of its samples grows.
void Adjustment::add_curves() {
  std::vector<std::vector<Run>> parts(1);
  for (const std::vector<Run>& batch : shared_.intercept_rows()) {
    auto& part = count_rows(batch) < kLeastOwnCurve ? parts.front() : parts.emplace_back();
    part.insert(part.end(), batch.begin(), batch.end());
  }
  for (const std::vector<Run>& rows : parts) {
    const double root = std::cbrt(static_cast<double>(count_rows(rows)));
    const Index degree = std::min<Index>(kMostCurveDegree, std::lround(root / kRootRowsPerDegree));
    if (degree == 0) continue;
    curves_.push_back({rows, degree, n_powers_});
    n_powers_ += degree;
    most_degree_ = std::max(most_degree_, degree);
  }
  // The line that the curves have in common is among the terms.
  if (n_powers_ > 0) rank_ += n_powers_ - 1;
}

// The index, and then Chebyshev polynomials from degree 2 of the index squashed into (-1, 1).
// Like a natural spline, they cannot swing widely where samples are few.
MatrixXf Adjustment::powers_of(const Eigen::VectorXf& index) const {
  const Eigen::ArrayXf squashed = index.array() / (index.array().square() + kSquashSquared).sqrt();
  Eigen::ArrayXXf powers(index.size(), std::max<Index>(most_degree_, 2));
  powers.col(0) = squashed;
  powers.col(1) = 2 * squashed.square() - 1;
  for (Index k = 2; k < most_degree_; ++k)
    powers.col(k) = 2 * squashed * powers.col(k - 1) - powers.col(k - 2);
  powers.col(0) = index;
  return powers.matrix();
}

MatrixXf Adjustment::times_terms(const MatrixXf& slopes) const {
  MatrixXf out(terms_.rows(), slopes.cols());
  by_sample_.crossprod(view(slopes), view(out));
  return out;
}

void Adjustment::subtract_curves(const MatrixXf& powers, const MatrixXf& curves,
                                 MatrixView<float> columns) const {
  for (const Curve& curve : curves_) {
    for (const auto& [first, count] : curve.rows) {
      for (Index k = 0; k < curve.degree * curves.cols(); ++k) {
        const Index power = k % curve.degree;
        const Index j = k / curve.degree;
        add_scaled(columns.column(j) + first, -curves(curve.first + power, j),
                   view(powers).column(power) + first, count);
      }
    }
  }
}

GeneFit Adjustment::fit(MatrixView<float> columns, const float* observed) const {
  return Backfit(*this, columns, observed).run();
}

void Adjustment::remove(const GeneFit& fit, MatrixView<float> columns,
                        const float* observed) const {
  const Centring centre(means_, observed);
  if (terms_.cols() > 0) {
    const MatrixXf fitted = times_terms(fit.slopes);
    subtract(fitted, columns);
    if (!curves_.empty()) {
      MatrixXf powers = powers_of(fitted.rightCols(1));
      // Centring commutes with a curve of one batch, but a group may span several curves.
      if (means_.size() > 1) centre(view(powers));
      subtract_curves(powers, fit.curves, columns);
    }
  }
  centre(columns);
}

}  // namespace copulanet
