// The steps that touch every row of a large edge table.
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/decide/hubs.h"
#include "core/math/order.h"

using namespace copulanet;

namespace {

// The positions of `values` from the greatest to the least, then those of the missing ones.
std::vector<std::uint32_t> falling_order(const Rcpp::NumericVector& values) {
  std::vector<double> keys(values.size());
  std::transform(values.begin(), values.end(), keys.begin(),
                 [](double value) { return std::isnan(value) ? INFINITY : -value; });
  return sorted_order(keys.data(), keys.size());
}

}  // namespace

// Benjamini-Hochberg over `n_tests` tests, of which `p` need hold only some. A q-value is exact
// when every p-value at or below it is in `p`, and an upper bound otherwise.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector step_up_cpp(const Rcpp::NumericVector& p, double n_tests) {
  Rcpp::NumericVector q(p.size(), NA_REAL);
  auto rank = std::count_if(p.begin(), p.end(), [](double value) { return !std::isnan(value); });
  const double* from = p.begin();
  double* to = q.begin();
  double least = 1;
  for (const std::uint32_t row : falling_order(p)) {
    if (rank == 0) break;
    least = std::min(least, from[row] * n_tests / static_cast<double>(rank--));
    to[row] = least;
  }
  return q;
}

// NA where `strength` is. `weight` has an entry an edge, or one for all.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector edge_scores_cpp(const Rcpp::IntegerVector& from,
                                    const Rcpp::NumericVector& strength,
                                    const Rcpp::NumericVector& weight,
                                    const Rcpp::NumericMatrix& hub_sums) {
  const Hubs hubs(Eigen::Map<const HubSums>(hub_sums.begin(), hub_sums.nrow(), 3));
  const R_xlen_t n_edges = strength.size();
  const R_xlen_t stride = weight.size() == n_edges ? 1 : 0;
  Rcpp::NumericVector scores(n_edges, NA_REAL);
  for (R_xlen_t k = 0; k < n_edges; ++k) {
    if (std::isnan(strength[k])) continue;
    scores[k] = edge_score(strength[k], hubs.odds(from[k] - 1, strength[k]) * weight[k * stride]);
  }
  return scores;
}

// Row numbers: the selected edges first, each part by falling score.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector edge_order(const Rcpp::LogicalVector& selected,
                               const Rcpp::NumericVector& score) {
  const std::vector<bool> first(selected.begin(), selected.end());
  Rcpp::IntegerVector rows = Rcpp::no_init(score.size());
  int* chosen = rows.begin();
  int* other = chosen + std::count(first.begin(), first.end(), true);
  for (const std::uint32_t row : falling_order(score))
    *(first[row] ? chosen : other)++ = static_cast<int>(row) + 1;
  return rows;
}
