// The preparation of time series, for R.
#include <Rcpp.h>

#include <cmath>
#include <vector>

#include "convert_eigen.h"
#include "core/evidence/granger/frame.h"
#include "core/math/eigenpairs.h"
#include "core/prepare/row_weights.h"
#include "core/prepare/spline.h"
#include "evidence.h"
#include "parallel.h"

using namespace copulanet;
using Rcpp::List, Rcpp::Named, Rcpp::NumericMatrix;

namespace {

// A matrix of the columns make(0), make(1), ...
template <class Make>
NumericMatrix matrix_by_columns(Eigen::Index rows, Eigen::Index cols, int threads, Make make) {
  const NumericMatrix matrix = Rcpp::no_init(static_cast<int>(rows), static_cast<int>(cols));
  auto out = matrix_of(matrix);
  for_values(static_cast<double>(matrix.size()), threads)(cols, [&](std::size_t index) {
    const auto j = static_cast<int>(index);
    out.col(j) = make(j);
  });
  return matrix;
}

// The mean over the first half of what precedes each row's lags in its series.
Eigen::VectorXd early_means(const Frame& frame, int gene, const std::vector<int>& first_samples) {
  Eigen::VectorXd sums(frame.scores.n_samples + 1);
  const Eigen::VectorXd values = frame.series(gene);
  sums[0] = 0;
  for (Eigen::Index i = 0; i < values.size(); ++i)
    sums[i + 1] = sums[i] + (std::isnan(values[i]) ? 0 : values[i]);
  Eigen::VectorXd means(frame.n_rows());
  for (Eigen::Index row = 0; row < means.size(); ++row) {
    const int first = first_samples[row];
    const int count = (frame.samples[row] - frame.lags - first + 2) / 2;
    means[row] = (sums[first + count] - sums[first]) / count;
  }
  return means;
}

}  // namespace

// An orthonormal basis of what `terms` add to an intercept for each `group`, in their order.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix orthonormal_within_cpp(const Rcpp::NumericMatrix& terms,
                                           const Rcpp::IntegerVector& group) {
  const auto columns = matrix_of(terms);
  const int* const labels = group.begin();
  return as_r_matrix(interruptibly([&] {
    const std::vector<double> ones(columns.rows(), 1);
    const Nuisance<double> means(labels, {nullptr, ones.size(), 0}, ones.data());
    Eigen::MatrixXd centred = columns;
    for (Eigen::Index j = 0; j < centred.cols(); ++j) {
      means.remove(centred.col(j).data());
      if (squared_length(centred.col(j)) <= kLeastWithinShare * squared_length(columns.col(j)))
        centred.col(j).setZero();
    }
    return orthonormal_basis(std::move(centred));
  }));
}

// See row_weights.h. `groupings` label the rows from 1, and each has an entry of `chance`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector row_scales_cpp(const Rcpp::NumericMatrix& residuals,
                                   const Rcpp::List& groupings, const std::vector<double>& chance) {
  std::vector<RowGroups> all;
  for (std::vector<int>& labels : each_from_zero(groupings))
    all.push_back({std::move(labels), chance[all.size()]});
  return as_r_vector(row_scales(matrix_of(residuals), all));
}

// For the Fourier transforms in the columns of `waves`, see peak_heights(): the heights in `each`
// column, and in their `pooled` power.
// [[Rcpp::export(rng = false)]]
Rcpp::List spectral_peaks_cpp(const Rcpp::ComplexMatrix& waves, int n_neighbours) {
  const int n = waves.nrow() / 2;
  const NumericMatrix each = Rcpp::no_init(n, waves.ncol());
  Eigen::ArrayXd pooled = Eigen::ArrayXd::Zero(n);
  for (int j = 0; j < waves.ncol(); ++j) {
    const Rcomplex* const wave = waves.column(j).begin() + 1;
    const Eigen::ArrayXd power = Eigen::ArrayXd::NullaryExpr(
        n, [wave](Eigen::Index k) { return wave[k].r * wave[k].r + wave[k].i * wave[k].i; });
    matrix_of(each).col(j) = peak_heights(power, n_neighbours);
    pooled += power;
  }
  return List::create(Named("each") = each,
                      Named("pooled") = as_r_vector(peak_heights(pooled, n_neighbours)));
}

// The columns of `x`, one row a row of the frame, less what the frame adjusts for.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix adjusted_cpp(const Rcpp::List& frame, const Rcpp::NumericMatrix& x,
                                 int threads) {
  const Frame rows = frame_of(frame);
  const auto columns = matrix_of(x);
  return matrix_by_columns(x.nrow(), x.ncol(), threads,
                           [&](int j) { return rows.adjusted(columns.col(j)); });
}

// Rows x genes: every gene at `lag`, free of the nuisance and of length 1 or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix unit_lags_cpp(const Rcpp::List& frame, int lag, int threads) {
  const Frame rows = frame_of(frame);
  return matrix_by_columns(rows.n_rows(), static_cast<Eigen::Index>(rows.scores.n_genes), threads,
                           [&](int gene) { return rows.column(gene, lag).normalized(); });
}

// Each column at length 1 or 0, with 0 for a value that is not finite.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix unit_columns_cpp(const Rcpp::NumericMatrix& x) {
  NumericMatrix unit = Rcpp::no_init(x.nrow(), x.ncol());
  auto out = matrix_of(unit);
  out = matrix_of(x).unaryExpr([](double value) { return std::isfinite(value) ? value : 0; });
  for (Eigen::Index j = 0; j < out.cols(); ++j) normalise(out.col(j));
  unit.attr("dimnames") = x.attr("dimnames");
  return unit;
}

// Bartlett's factor over `n_lags` for two usual columns of `residuals`, which have length 1.
// [[Rcpp::export(rng = false)]]
double serial_inflation_cpp(const Rcpp::List& frame, const Rcpp::NumericMatrix& residuals,
                            int n_lags) {
  const SerialOrder<double> order = frame_of(frame).serial_order();
  const MatrixView<double> columns = view_of(residuals);
  ShortMemory memory = ShortMemory::Zero();
  for (std::size_t j = 0; j < columns.cols; ++j) memory += order.short_memory(columns.column(j));
  memory /= static_cast<float>(columns.cols);
  return bartlett_factor(memory.head(n_lags), 2 * memory);
}

// For each gene, the z with which the start of its series predicts it beyond its lags. `first` is
// the first sample of each row's series.
// [[Rcpp::export(rng = false)]]
std::vector<double> early_memory_cpp(const Rcpp::List& frame, const Rcpp::IntegerVector& first,
                                     int threads) {
  const Frame rows = frame_of(frame);
  const std::vector<int> first_samples = from_zero(first);
  std::vector<double> z(rows.scores.n_genes);
  run_tasks(z.size(), threads, R_NilValue, [&](std::size_t index) {
    const auto gene = static_cast<int>(index);
    const OwnModel own(rows, gene);
    const Eigen::VectorXd early = own.frame.adjusted(early_means(rows, gene, first_samples));
    const Eigen::VectorXd left = residual_of(early, own.basis);
    if (left.squaredNorm() > kAliased * early.squaredNorm() && own.df() > 0)
      z[index] = left.normalized().dot(own.residual.normalized()) * std::sqrt(own.df());
  });
  return z;
}

// [[Rcpp::export(rng = false)]]
double largest_eigenvalue_cpp(const Rcpp::NumericMatrix& symmetric) {
  return leading_eigenpairs(matrix_of(symmetric), 1).values[0];
}

// A smoothing spline through each gene of each series, read off at the times `grid`. The series
// have `sizes` samples and `grid_sizes` new times each.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix smooth_series_cpp(const Rcpp::NumericMatrix& values,
                                      const std::vector<double>& time,
                                      const std::vector<int>& sizes,
                                      const std::vector<double>& grid,
                                      const std::vector<int>& grid_sizes, int threads) {
  const auto genes = matrix_of(values);
  const auto n_new = static_cast<Eigen::Index>(grid.size());
  return matrix_by_columns(n_new, genes.cols(), threads, [&](int gene) {
    Eigen::VectorXd smooth(n_new);
    for (std::size_t k = 0, first = 0, start = 0; k < sizes.size(); ++k) {
      throw_if_cancelled();
      const SmoothingSpline spline(&time[first], genes.col(gene).data() + first, sizes[k]);
      for (int i = 0; i < grid_sizes[k]; ++i, ++start) smooth.data()[start] = spline(grid[start]);
      first += sizes[k];
    }
    return smooth;
  });
}
