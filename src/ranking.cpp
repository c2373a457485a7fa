// The score of independent samples, and what known edges add to it, for R.
#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "core/decide/strengths.h"
#include "core/evidence/dependence/features.h"
#include "core/math/components.h"
#include "core/prepare/activity.h"
#include "evidence.h"

using namespace copulanet;
using Eigen::Index;
using Rcpp::Named;

namespace {

// The features of the genes in `input$ranked`, made when they are asked for.
class RankedFeatures {
 public:
  RankedFeatures(const Rcpp::List& input, int threads)
      : data_(input), ranked_(from_zero<Index>(input["ranked"])), genes_(ranked_.size()) {
    run_tasks(genes_.size(), threads, R_NilValue, [&](std::size_t j) {
      genes_[j] = cdd::ScoredGene(data_.scores, ranked_[j], data_.samples, 1);
    });
  }

  ColumnSource scores() const {
    return source([this](Index j, float* column) {
      genes_[j].write_features(data_.samples, {column, data_.samples.n, 1});
    });
  }

  // Each is asked for once, so its fit is not kept.
  ColumnSource parabolas() const {
    return source([this](Index j, float* column) {
      cdd::FeatureTable table(data_.samples, 1);
      table.set(0, cdd::ScoredGene(data_.scores, ranked_[j], data_.samples));
      std::copy_n(table.feature(0, 1), data_.samples.n, column);
    });
  }

 private:
  template <class Write>
  ColumnSource source(Write write) const {
    const auto n = static_cast<Index>(data_.samples.n);
    return {n, static_cast<Index>(genes_.size()), [write, n](Index j, float* column) {
              write(j, column);
              weigh_by_support(column, n);
            }};
  }

  CddInput data_;
  Positions ranked_;
  std::vector<cdd::ScoredGene> genes_;
};

Rcpp::NumericMatrix as_r_matrix(const Eigen::MatrixXf& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.data()};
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

// `input$regulators` and `input$targets` count within `input$ranked`.
// [[Rcpp::export(rng = false)]]
Rcpp::List edge_strengths_cpp(const Rcpp::List& input, int threads) {
  const RankedFeatures features(input, threads);
  const Strengths strengths =
      edge_strengths({features.scores(), features.parabolas(),
                      from_zero<Index>(input["regulators"]), from_zero<Index>(input["targets"])},
                     on_threads(threads, R_NilValue));
  const Eigen::ArrayXf& share = strengths.direct_share;
  return Rcpp::List::create(
      Named("values") = as_r_matrix(strengths.values),
      Named("direct") = as_r_matrix(strengths.direct),
      Named("direct_share") = Rcpp::NumericVector(share.data(), share.data() + share.size()));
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

// The targets are `input$ranked`. The known edges count within those and `n_regulators`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix resemblance_cpp(const Rcpp::List& input, const Rcpp::List& edges,
                                    int n_regulators, int threads) {
  const RankedFeatures features(input, threads);
  const ColumnSource targets = features.scores();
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
