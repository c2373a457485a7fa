// The score of independent samples, and what known edges add to it, for R.
#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "cdd_input.h"
#include "convert_eigen.h"
#include "core/decide/strengths.h"
#include "core/evidence/dependence/features.h"
#include "core/math/components.h"
#include "core/prepare/activity.h"

using namespace copulanet;
using Eigen::Index;
using Rcpp::Named;

namespace {

// A feature of some genes, scaled down where few samples carry it.
ColumnSource trusted_feature(const CddInput& data, const Positions& genes, std::size_t feature,
                             int threads, const Progress& progress = unreported) {
  return cdd::feature_source({data.scores, data.samples, genes, feature, support_weight},
                             on_threads(threads, R_NilValue), progress);
}

Regulon regulon_of(const Rcpp::List& set) {
  const auto genes = from_zero<std::size_t>(set["gene"]);
  const auto weights = Rcpp::as<std::vector<double>>(set["weight"]);
  const auto signs = Rcpp::as<std::vector<int>>(set["sign"]);
  Regulon regulon;
  for (std::size_t k = 0; k < genes.size(); ++k)
    regulon.members.push_back({genes[k], weights[k], signs[k]});
  if (const int own = set["transcript"]; own != NA_INTEGER) regulon.transcript = own - 1;
  return regulon;
}

}  // namespace

// `input$regulators` and `input$targets` count within its genes.
// [[Rcpp::export(rng = false)]]
Rcpp::List edge_strengths_cpp(const Rcpp::List& input, int threads, SEXP progress) {
  const CddInput data(input);
  const Progress report = reporter(progress);
  const Positions ranked = first_positions(data.scores.n_genes);
  const Positions regulators = from_zero<Index>(input["regulators"]);
  const RankedGenes genes{
      trusted_feature(data, ranked, 0, threads, part_of(report, 0, kFittingShare)),
      trusted_feature(data, regulators, 1, threads), regulators,
      from_zero<Index>(input["targets"])};
  const Strengths strengths =
      edge_strengths(genes, on_threads(threads, R_NilValue), part_of(report, kFittingShare, 1));
  return Rcpp::List::create(Named("values") = as_r_matrix(strengths.values),
                            Named("direct") = as_r_matrix(strengths.direct),
                            Named("direct_share") = as_r_vector(strengths.direct_share));
}

// For each column, the rows of its `count` largest values above 0.
// [[Rcpp::export(rng = false)]]
Rcpp::List largest_rows_cpp(const Rcpp::NumericMatrix& values, int count) {
  Rcpp::List rows(values.ncol());
  for (int j = 0; j < values.ncol(); ++j) {
    const double* const column = view_of(values).column(j);
    const Positions best = largest(values.nrow(), count, [&](Index i) { return column[i]; });
    rows[j] = column_of<Rcpp::IntegerVector>(best, [](Index i) { return static_cast<int>(i) + 1; });
  }
  return rows;
}

// The genes are the targets. The known edges count within those and `n_regulators`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix resemblance_cpp(const Rcpp::List& input, const Rcpp::List& edges,
                                    int n_regulators, int threads) {
  const CddInput data(input);
  const ColumnSource targets =
      trusted_feature(data, first_positions(data.scores.n_genes), 0, threads);
  const Positions from = from_zero<Index>(edges["from"]);
  const Positions to = from_zero<Index>(edges["to"]);
  const auto weights = Rcpp::as<std::vector<float>>(edges["weight"]);
  std::vector<std::vector<KnownEdge>> known(targets.cols);
  for (std::size_t k = 0; k < from.size(); ++k) known[to[k]].push_back({from[k], weights[k]});
  return as_r_matrix(resemblance(targets, known, n_regulators, on_threads(threads, R_NilValue)));
}

// Samples x `regulons`, free of the batches of `scores` and of `terms`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix activities_cpp(const Rcpp::List& scores, const Rcpp::List& regulons,
                                   const Rcpp::NumericMatrix& terms, int threads) {
  const Expression expression = scores_of(scores);
  const std::vector<double> weights(expression.n_samples, 1);
  const Nuisance<double> nuisance(expression.batches, view_of(terms), weights.data());
  std::vector<Regulon> sets;
  for (SEXP set : regulons) sets.push_back(regulon_of(set));
  Rcpp::NumericMatrix values = Rcpp::no_init(terms.nrow(), static_cast<int>(sets.size()));
  const MatrixView<double> out = view_of(values);
  run_tasks(sets.size(), threads, R_NilValue, [&](std::size_t j) {
    const std::vector<double> activity = regulon_activity(expression, sets[j], nuisance);
    std::copy(activity.begin(), activity.end(), out.column(j));
  });
  return values;
}
