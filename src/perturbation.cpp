// The steps of the perturbation engine that touch every value, or every candidate.
#include <Rcpp.h>

#include <vector>

#include "core/evidence/perturbation/moments.h"
#include "evidence.h"
#include "parallel.h"

using namespace copulanet;

// `design` has a column a sample, and `coefficients` a column a gene. No score may be missing.
// [[Rcpp::export(rng = false)]]
Rcpp::List residual_moments_cpp(const Rcpp::List& scores, SEXP design,
                                const Rcpp::NumericMatrix& coefficients,
                                const Rcpp::IntegerVector& groups, int n_groups, int threads) {
  const Expression genes = scores_of(scores);
  const SparseDesign regression{expression_of(design), groups.begin(), n_groups};
  Rcpp::NumericMatrix squares(n_groups, coefficients.ncol());
  Rcpp::NumericVector cubes(coefficients.ncol());
  const MatrixView<double> slopes = view_of(coefficients);
  Eigen::Map<Eigen::ArrayXXd> all_squares(squares.begin(), n_groups, coefficients.ncol());
  Eigen::Map<Eigen::ArrayXd> all_cubes(cubes.begin(), coefficients.ncol());
  for_each_block(genes.n_genes, kGenesPerPass, on_threads(threads, R_NilValue),
                 [&](std::size_t first, std::size_t count) {
                   const ResidualMoments moments =
                       residual_moments(genes, first, slopes.columns(first, count), regression);
                   const auto at = static_cast<Eigen::Index>(first);
                   const auto n = static_cast<Eigen::Index>(count);
                   all_squares.middleCols(at, n) = moments.squares.topRows(n).transpose();
                   all_cubes.segment(at, n) = moments.cubes.head(n);
                 });
  return Rcpp::List::create(Rcpp::_["squares"] = squares, Rcpp::_["cubes"] = cubes);
}

// The evidence table of `tests`, which holds regulators x targets matrices.
// [[Rcpp::export(rng = false)]]
Rcpp::List tabulate_tests_cpp(const Rcpp::List& input, const Rcpp::List& tests) {
  const std::vector<Target> targets = targets_of(input);
  const int n_regulators = input["n_regulators"];
  const MatrixView<double> p_value = view_of(tests["p_value"]);
  const MatrixView<double> estimate = view_of(tests["estimate"]);
  const MatrixView<double> std_error = view_of(tests["std_error"]);
  const MatrixView<double> z = view_of(tests["z"]);
  const MatrixView<double> strength = view_of(tests["strength"]);
  const MatrixView<double> n = view_of(tests["n"]);
  Shortlist shortlist(keep_rule_of(input["keep"]), n_regulators);
  std::vector<std::vector<Evidence>> rows(targets.size());
  for (std::size_t k = 0; k < targets.size(); ++k) {
    const Eigen::VectorXd weights = targets[k].weights(n_regulators);
    for (int from = 0; from < n_regulators; ++from) {
      if (weights[from] == 0) continue;
      const auto at = [&](const MatrixView<double>& x) {
        return static_cast<float>(x.column(k)[from]);
      };
      Evidence& row = rows[k].emplace_back();
      row.from = from;
      row.weight = static_cast<float>(weights[from]);
      row.p_value = p_value.column(k)[from];
      row.strength = strength.column(k)[from];
      row.estimate = at(estimate);
      row.std_error = at(std_error);
      row.z = at(z);
      row.n = static_cast<int>(at(n));
    }
    shortlist.add(rows[k]);
  }
  return EvidenceTable<Evidence>(rows, targets).with(shortlist, Rcpp::List::create());
}
