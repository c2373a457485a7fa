// What the methods of a Granger fit compute from the frame that it keeps.
#include <Rcpp.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "convert_eigen.h"
#include "core/evidence/granger/common_model.h"
#include "core/evidence/granger/effects.h"
#include "evidence.h"
#include "parallel.h"

using namespace copulanet;
using Rcpp::Named, Rcpp::List, Rcpp::NumericMatrix, Rcpp::NumericVector;

namespace {

// summarise(regression) for each of `targets`, on the matching element of `regulators`.
template <class Summarise>
auto each_regression(const Frame& frame, const Rcpp::IntegerVector& targets, const List& regulators,
                     int threads, Summarise summarise) {
  const std::vector<int> to = from_zero(targets);
  const std::vector<std::vector<int>> from = each_from_zero(regulators);
  std::vector<std::invoke_result_t<Summarise, const LagRegression&>> results(to.size());
  run_tasks(to.size(), threads, R_NilValue,
            [&](std::size_t k) { results[k] = summarise(LagRegression(frame, to[k], from[k])); });
  return results;
}

std::vector<double> coefficients_of(const LagRegression& fit, int first) {
  std::vector<double> coefficients;
  for (int term = first; term < fit.n_terms(); ++term)
    coefficients.push_back(fit.coefficient(term));
  return coefficients;
}

}  // namespace

// `estimate` and `std_error` with a row for each lag of each regulator and a column for each
// target, whose regression holds its element of `given`.
// [[Rcpp::export(rng = false)]]
Rcpp::List common_effects_cpp(const Rcpp::List& frame, const Rcpp::IntegerVector& regulators,
                              const Rcpp::IntegerVector& targets, const Rcpp::List& given,
                              int threads) {
  const Frame rows = frame_of(frame);
  const CommonModel model(rows, from_zero(regulators), on_threads(threads, R_NilValue));
  const std::vector<int> to = from_zero(targets);
  const std::vector<std::vector<int>> held = each_from_zero(given);
  NumericMatrix estimate(static_cast<int>(regulators.size()) * rows.lags,
                         static_cast<int>(to.size()));
  NumericMatrix std_error(estimate.nrow(), estimate.ncol());
  const MatrixView<double> estimates = view_of(estimate);
  const MatrixView<double> std_errors = view_of(std_error);
  run_tasks(to.size(), threads, R_NilValue, [&](std::size_t k) {
    const CommonModel::Table table = model.effects(to[k], held[k]);
    std::copy_n(table.estimates.data(), estimates.rows, estimates.column(k));
    std::copy_n(table.std_errors.data(), estimates.rows, std_errors.column(k));
  });
  return List::create(Named("estimate") = estimate, Named("std_error") = std_error);
}

// For each regression: the regulators' `coefficients`, the weighted `residual`, and `loadings`
// (rows x coefficients), whose products with the weighted response are the coefficients.
// [[Rcpp::export(rng = false)]]
Rcpp::List granger_loadings_cpp(const Rcpp::List& frame, const Rcpp::IntegerVector& targets,
                                const Rcpp::List& regulators, int threads) {
  struct Parts {
    std::vector<double> coefficients;
    Eigen::MatrixXd residual, loadings;
  };
  const auto parts =
      each_regression(frame_of(frame), targets, regulators, threads, [](const LagRegression& fit) {
        const int first = fit.term(0, 1);
        Eigen::MatrixXd loadings(fit.unit_residual().size(), fit.n_terms() - first);
        for (int j = 0; j < loadings.cols(); ++j) loadings.col(j) = fit.loading(first + j);
        return Parts{coefficients_of(fit, first), fit.residual_length() * fit.unit_residual(),
                     loadings};
      });
  return column_of<List>(parts, [](const Parts& one) {
    return List::create(Named("coefficients") = one.coefficients,
                        Named("residual") = as_r_matrix(one.residual),
                        Named("loadings") = as_r_matrix(one.loadings));
  });
}

// For each regression: its `coefficients`, own past first; its rows `n` and terms; its sums of
// squares; and in a column of `memory` its residual's autocorrelations within each run of `runs`.
// [[Rcpp::export(rng = false)]]
Rcpp::List granger_summaries_cpp(const Rcpp::List& frame, const Rcpp::IntegerVector& targets,
                                 const Rcpp::List& regulators, const Rcpp::IntegerVector& runs,
                                 int threads) {
  struct Summary {
    std::vector<double> coefficients;
    double n, df, null_df, rss, unexplained;
    ShortMemory memory;
  };
  const SerialOrder<double> order(runs.begin(), runs.size());
  const auto fits =
      each_regression(frame_of(frame), targets, regulators, threads, [&](const LagRegression& fit) {
        const Frame& rows = fit.own().frame;
        return Summary{coefficients_of(fit, 0),
                       static_cast<double>(rows.n_used()),
                       fit.df(),
                       rows.df(),
                       fit.residual_length() * fit.residual_length(),
                       fit.unexplained(),
                       order.short_memory(fit.unit_residual().data())};
      });
  Eigen::MatrixXd memory(kShortLags, fits.size());
  for (Eigen::Index k = 0; k < memory.cols(); ++k) memory.col(k) = fits[k].memory.cast<double>();
  const auto column = [&](double Summary::*field) {
    return column_of<NumericVector>(fits, [&](const Summary& one) { return one.*field; });
  };
  return List::create(
      Named("coefficients") =
          column_of<List>(fits, [](const Summary& one) { return Rcpp::wrap(one.coefficients); }),
      Named("n") = column(&Summary::n), Named("df") = column(&Summary::df),
      Named("null_df") = column(&Summary::null_df), Named("rss") = column(&Summary::rss),
      Named("unexplained") = column(&Summary::unexplained), Named("memory") = as_r_matrix(memory));
}

// Rows x `targets`: the unweighted residuals of the same regressions, not finite in a row that was
// left out.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix granger_residuals_cpp(const Rcpp::List& frame,
                                          const Rcpp::IntegerVector& targets,
                                          const Rcpp::List& regulators, int threads) {
  const Frame rows = frame_of(frame);
  const auto columns =
      each_regression(rows, targets, regulators, threads, [](const LagRegression& fit) {
        return (fit.residual_length() * fit.unit_residual().cwiseQuotient(fit.own().frame.scale))
            .eval();
      });
  const NumericMatrix residuals =
      Rcpp::no_init(static_cast<int>(rows.n_rows()), static_cast<int>(columns.size()));
  for (int k = 0; k < residuals.ncol(); ++k) matrix_of(residuals).col(k) = columns[k];
  return residuals;
}
