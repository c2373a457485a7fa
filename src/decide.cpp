// The steps that touch every row of a large edge table.
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "convert.h"
#include "convert_eigen.h"
#include "core/decide/hubs.h"
#include "core/math/order.h"
#include "parallel.h"

using namespace copulanet;

namespace {

constexpr std::size_t kRowsPerTask = 1U << 16U;

template <class Run>
void for_each_row(R_xlen_t n_rows, int threads, Run run) {
  for_each_block(n_rows, kRowsPerTask, for_values(static_cast<double>(n_rows), threads),
                 [&](std::size_t first, std::size_t count) {
                   for (std::size_t row = first; row < first + count; ++row) run(row);
                 });
}

// A level above which every q-value is 1, found from a histogram. Most p-values lie there, and need
// no sorting.
double level_of_no_evidence(const Rcpp::NumericVector& p, double n_tests) {
  constexpr int kBins = 1024;
  std::vector<double> ranks(kBins + 1);
  for (const double value : p) {
    if (!std::isnan(value)) ++ranks[static_cast<int>(std::clamp(value, 0.0, 1.0) * kBins)];
  }
  std::partial_sum(ranks.begin(), ranks.end(), ranks.begin());
  int bin = kBins;
  while (bin >= 0 && bin * n_tests >= kBins * ranks[bin]) --bin;
  return bin == kBins ? INFINITY : (bin + 1.0) / kBins;
}

}  // namespace

// Benjamini-Hochberg over `n_tests` tests, of which `p` need hold only some. A q-value is exact
// when every p-value at or below it is in `p`, and an upper bound otherwise.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector step_up_cpp(const Rcpp::NumericVector& p, double n_tests, int threads) {
  const double level = level_of_no_evidence(p, n_tests);
  auto q = unset_vector<Rcpp::NumericVector>(p.size());
  const double* from = p.begin();
  double* to = q.begin();
  for_each_row(p.size(), threads, [&](auto row) { to[row] = std::isnan(from[row]) ? NA_REAL : 1; });
  std::vector<double> small;
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0, n_rows = p.size(); row < n_rows; ++row) {
    if (!(from[row] < level)) continue;
    small.push_back(from[row]);
    rows.push_back(row);
  }
  const auto order = sorted_order(small.data(), small.size(), on_threads(threads, R_NilValue));
  double least = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    least = std::min(least, small[order[rank - 1]] * n_tests / static_cast<double>(rank));
    to[rows[order[rank - 1]]] = least;
  }
  return q;
}

// NA where `strength` is. `weight` has an entry an edge, or one for all.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector edge_scores_cpp(const Rcpp::IntegerVector& from,
                                    const Rcpp::NumericVector& strength,
                                    const Rcpp::NumericVector& weight,
                                    const Rcpp::NumericMatrix& hub_sums, int threads) {
  const Hubs hubs(matrix_of(hub_sums));
  const std::size_t stride = weight.size() == strength.size() ? 1 : 0;
  auto scores = unset_vector<Rcpp::NumericVector>(strength.size());
  for_each_row(strength.size(), threads,
               [&, regulators = from.begin(), strengths = strength.begin(),
                weights = weight.begin(), out = scores.begin()](std::size_t k) {
                 out[k] = NA_REAL;
                 if (std::isnan(strengths[k])) return;
                 const double odds = hubs.odds(regulators[k] - 1, strengths[k]);
                 out[k] = edge_score(strengths[k], odds * weights[k * stride]);
               });
  return scores;
}

// Row numbers: the selected edges first, each part by falling score, and missing scores last.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector edge_order(const Rcpp::LogicalVector& selected,
                               const Rcpp::NumericVector& score, int threads) {
  Eigen::VectorXd keys(score.size());
  prefer_huge_pages(keys.data(), keys.size());
  for_each_row(keys.size(), threads, [to = keys.data(), from = score.begin()](std::size_t row) {
    to[row] = std::isnan(from[row]) ? INFINITY : -from[row];
  });
  const std::vector<bool> first(selected.begin(), selected.end());
  auto rows = unset_vector<Rcpp::IntegerVector>(score.size());
  int* chosen = rows.begin();
  int* other =
      chosen + std::count_if(selected.begin(), selected.end(), [](int x) { return x != 0; });
  for (const auto row : sorted_order(keys.data(), keys.size(), on_threads(threads, R_NilValue)))
    *(first[row] ? chosen : other)++ = static_cast<int>(row) + 1;
  return rows;
}

// The `rows` of each of `columns`, which are bare double, integer or logical vectors.
// [[Rcpp::export(rng = false)]]
Rcpp::List take_rows_cpp(const Rcpp::List& columns, const Rcpp::IntegerVector& rows, int threads) {
  Rcpp::List out(columns.size());
  std::vector<std::function<void()>> copies;
  const auto plan = [&, first = rows.begin(), last = rows.end()](const auto* from, auto* to) {
    prefer_huge_pages(to, last - first);
    copies.emplace_back(
        [=] { std::transform(first, last, to, [=](int k) { return from[k - 1]; }); });
  };
  for (R_xlen_t k = 0; k < columns.size(); ++k) {
    SEXP column = columns[k];
    out[k] = Rf_allocVector(TYPEOF(column), rows.size());
    if (TYPEOF(column) == REALSXP) {
      plan(REAL(column), REAL(out[k]));
    } else {
      plan(INTEGER(column), INTEGER(out[k]));
    }
  }
  for_values(static_cast<double>(rows.size()), threads)(copies.size(),
                                                        [&](std::size_t k) { copies[k](); });
  return out;
}
