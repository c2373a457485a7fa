// Depth, for R.
#include <Rcpp.h>

#include <cmath>
#include <vector>

#include "convert.h"
#include "convert_eigen.h"
#include "parallel.h"

using namespace copulanet;
using Eigen::Index;
using Rcpp::Named;

namespace {

double undo_scale(double value, double rate) {
  return rate == 0 ? value : std::expm1(rate * value);
}

}  // namespace

// The mean and variance of each gene, once its scale is undone, as a part of `totals`, by which the
// samples are weighted.
// [[Rcpp::export(rng = false)]]
Rcpp::List part_moments_cpp(SEXP values, double rate, const std::vector<double>& totals) {
  const Expression raw = expression_of(values);
  const auto all = Eigen::ArrayXd::Map(totals.data(), static_cast<Index>(totals.size()));
  const Eigen::ArrayXd inverse = all.inverse();
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(static_cast<Index>(raw.n_genes));
  Eigen::ArrayXd squares = sums;
  for_values(raw.n_cells(), 1)(raw.n_genes, [&](std::size_t j) {
    const Entries entries = raw.entries(j);
    double sum = 0;
    double sum_of_squares = 0;
    for (std::size_t k = 0; k < entries.count; ++k) {
      const double part = undo_scale(entries.values[k], rate);
      if (std::isnan(part)) continue;
      sum += part;
      sum_of_squares += part * part * inverse.data()[entries.sample(k)];
    }
    sums.data()[j] = sum;
    squares.data()[j] = sum_of_squares;
  });
  const Eigen::ArrayXd means = sums / all.sum();
  const Eigen::ArrayXd variances = squares / all.sum() - means.square();
  return Rcpp::List::create(
      Named("mean") = as_r_vector(means),
      Named("variance") = as_r_vector((variances < 0).select(0, variances).eval()));
}

// The stored entries of `values` as counts: with their scale undone, times the sample's `units`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector recount_cpp(SEXP values, double rate, const std::vector<double>& units,
                                int threads) {
  const Expression raw = expression_of(values);
  const auto start = [&](std::size_t j) {
    return raw.is_sparse() ? raw.starts[j] : j * raw.n_samples;
  };
  auto counts = unset_vector<Rcpp::NumericVector>(static_cast<R_xlen_t>(start(raw.n_genes)));
  double* const out = counts.begin();
  run_tasks(raw.n_genes, threads, R_NilValue, [&](std::size_t j) {
    for (std::size_t k = start(j); k < start(j + 1); ++k) {
      const double unit = units[raw.is_sparse() ? raw.rows[k] : k - start(j)];
      out[k] = std::round(unit * undo_scale(raw.values[k], rate));
    }
  });
  return counts;
}
